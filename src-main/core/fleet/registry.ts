import { InputError } from '../../../src-shared/failure.ts';
import type { Database } from '../../runtime/database.ts';

export interface ListedAgent {
  id: string;
  /** As it was last seen, so that an agent whose folder is gone can still be named. */
  name: string;
  configPath: string;
}

/** The agents of one home. Removing one only archives its entry; its folder is never touched. */
export interface Registry {
  list(): ListedAgent[];
  archived(): ListedAgent[];
  find(id: string): ListedAgent | undefined;
  require(id: string): ListedAgent;
  add({ id, name, configPath }: ListedAgent): void;
  archive(id: string, at: string): void;
}

const SELECT = 'SELECT id, name, config_path AS configPath FROM agents';

export class SqliteRegistry implements Registry {
  readonly #database: () => Database;

  constructor(database: () => Database) {
    this.#database = database;
  }

  list(): ListedAgent[] {
    return this.#database().all(`${SELECT} WHERE archived_at IS NULL ORDER BY rowid`);
  }

  archived(): ListedAgent[] {
    return this.#database().all(
      `${SELECT} WHERE archived_at IS NOT NULL ORDER BY archived_at DESC`,
    );
  }

  find(id: string): ListedAgent | undefined {
    return this.list().find((agent) => agent.id === id);
  }

  require(id: string): ListedAgent {
    const agent = this.find(id);
    if (agent) return agent;
    throw new InputError(
      'unknown_agent',
      'That agent is no longer in the list. Import its folder to bring it back.',
    );
  }

  add({ id, name, configPath }: ListedAgent): void {
    const database = this.#database();
    database.transaction(() => {
      database.run('DELETE FROM agents WHERE config_path = ? AND id <> ?', configPath, id);
      database.run(
        `INSERT INTO agents (id, name, config_path) VALUES (?, ?, ?) ON CONFLICT (id)
         DO UPDATE SET name = excluded.name, config_path = excluded.config_path, archived_at = NULL`,
        id,
        name,
        configPath,
      );
    });
  }

  archive(id: string, at: string): void {
    this.#database().run('UPDATE agents SET archived_at = ? WHERE id = ?', at, id);
  }
}
