import type Database from 'better-sqlite3';
import { refuse, type Json } from '../refusal.ts';
import type { PracticeSettings } from '../settings.ts';
import type { Agent, Effect, Want } from './model.ts';

interface Loaded<T> {
  value: T;
  stored: string;
}

export interface Commit {
  wants: Want[];
  effects: Effect[];
}

export interface MarketOptions {
  /** @internal Left out of the declarations, since users of the SDK lack its types. */
  database: Database.Database;
  settings: PracticeSettings;
  clock: () => number;
  /** Writes a changed want with everything that is derived from it. */
  saveWant: (market: Market, want: Want) => void;
}

/**
 * The unit of work. Inside `transact`, rules load wants and agents and change them in place;
 * whatever changed is saved when the work returns, and nothing is if it throws.
 */
export class Market {
  readonly settings: PracticeSettings;
  /** The bench's own address, known once it listens. */
  url = '';
  /** Starts from the time of day so that it keeps rising across restarts. */
  revision = Date.now();
  readonly #options: MarketOptions;
  readonly #statements = new Map<string, Database.Statement>();
  readonly #listeners = new Set<(commit: Commit) => void>();
  readonly #wants = new Map<string, Loaded<Want>>();
  readonly #agents = new Map<string, Loaded<Agent>>();
  #effects: Effect[] = [];

  constructor(options: MarketOptions) {
    this.#options = options;
    this.settings = options.settings;
  }

  now(): number {
    return this.#options.clock();
  }

  run(sql: string, ...values: unknown[]): void {
    this.#statement(sql).run(...values);
  }

  row<T>(sql: string, ...values: unknown[]): T | undefined {
    return this.#statement(sql).get(...values) as T | undefined;
  }

  rows<T>(sql: string, ...values: unknown[]): T[] {
    return this.#statement(sql).all(...values) as T[];
  }

  transact<T>(work: () => T): T {
    const commit: Commit = { wants: [], effects: [] };
    let result: T;
    this.#effects = commit.effects;
    try {
      result = this.#options.database.transaction(() => {
        const value = work();
        commit.wants = this.#saveChanges();
        return value;
      })();
    } finally {
      this.#wants.clear();
      this.#agents.clear();
    }
    if (commit.wants.length > 0 || commit.effects.length > 0) this.announce(commit);
    return result;
  }

  announce(commit: Commit = { wants: [], effects: [] }): void {
    this.revision += 1;
    for (const listener of [...this.#listeners]) listener(commit);
  }

  onCommit(listener: (commit: Commit) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  effect(kind: string, agentId: string | null, wantId: string | null, detail: Json = {}): void {
    this.#effects.push({ kind, agentId, wantId, detail });
  }

  want(id: string): Want {
    return (
      this.#load(this.#wants, 'wants', id) ??
      refuse(404, 'target_not_found', 'There is no such want.')
    );
  }

  addWant(want: Want): void {
    this.#wants.set(want.id, { value: want, stored: '' });
  }

  /** Every want that is neither delivered nor closed, oldest first. */
  liveWants(): Want[] {
    return this.rows<{ id: string }>('SELECT id FROM wants WHERE live = 1 ORDER BY rowid').map(
      ({ id }) => this.want(id),
    );
  }

  agent(id: string): Agent {
    return (
      this.#load(this.#agents, 'agents', id) ??
      refuse(404, 'agent_not_found', 'There is no such agent.')
    );
  }

  agents(): Agent[] {
    return this.rows<{ id: string }>('SELECT id FROM agents ORDER BY rowid').map(({ id }) =>
      this.agent(id),
    );
  }

  #load<T>(loaded: Map<string, Loaded<T>>, table: 'wants' | 'agents', id: string): T | undefined {
    if (!loaded.has(id)) {
      const row = this.row<{ document: string }>(`SELECT document FROM ${table} WHERE id = ?`, id);
      if (row) loaded.set(id, { value: JSON.parse(row.document) as T, stored: row.document });
    }
    return loaded.get(id)?.value;
  }

  #saveChanges(): Want[] {
    for (const { value, stored } of this.#agents.values()) {
      const document = JSON.stringify(value);
      if (document !== stored)
        this.run('UPDATE agents SET document = ? WHERE id = ?', document, value.id);
    }
    const changed = [...this.#wants.values()]
      .filter(({ value, stored }) => JSON.stringify(value) !== stored)
      .map(({ value }) => value);
    for (const want of changed) this.#options.saveWant(this, want);
    return changed;
  }

  #statement(sql: string): Database.Statement {
    const statement = this.#statements.get(sql) ?? this.#options.database.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }
}
