import { InputError } from '../../../src-shared/failure.ts';
import type { Database } from '../../runtime/database.ts';

export interface ListedAgent {
  id: string;
  /** As it was last seen, so that an agent whose folder is gone can still be named. */
  name: string;
  configPath: string;
}

export interface RemovedAgent extends ListedAgent {
  /** ISO time. */
  removedAt: string;
}

/** The agents of one home. Removing one only archives its entry; its folder is never touched. */
export interface Registry {
  list(): ListedAgent[];
  /** Newest first. A restored agent and the folder that it replaced have the same id. */
  archived(): RemovedAgent[];
  find(id: string): ListedAgent | undefined;
  require(id: string): ListedAgent;
  add({ id, name, configPath }: ListedAgent): void;
  archive(id: string, at: string): void;
}

const SELECT = 'SELECT id, name, config_path AS configPath';

export class SqliteRegistry implements Registry {
  readonly #database: () => Database;

  constructor(database: () => Database) {
    this.#database = database;
  }

  list(): ListedAgent[] {
    return this.#database().all(`${SELECT} FROM agents WHERE archived_at IS NULL ORDER BY rowid`);
  }

  archived(): RemovedAgent[] {
    return this.#database().all(
      `${SELECT}, archived_at AS removedAt FROM agents
       WHERE archived_at IS NOT NULL ORDER BY archived_at DESC, rowid DESC`,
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
      database.run(
        'DELETE FROM agents WHERE id = ? AND config_path <> ? AND archived_at IS NULL',
        id,
        configPath,
      );
      database.run(
        `INSERT INTO agents (id, name, config_path) VALUES (?, ?, ?) ON CONFLICT (config_path)
         DO UPDATE SET id = excluded.id, name = excluded.name, archived_at = NULL`,
        id,
        name,
        configPath,
      );
    });
  }

  archive(id: string, at: string): void {
    this.#database().run(
      'UPDATE agents SET archived_at = ? WHERE id = ? AND archived_at IS NULL',
      at,
      id,
    );
  }
}
