import { randomUUID } from 'node:crypto';
import { codeOf } from '../../../src-shared/failure.ts';
import type { PlannedCall, SharedSpend } from '../../controls/spend-caps.ts';
import type { Database } from '../../runtime/database.ts';

/** No call lasts this long; a row that does was left by a process whose id has been reused. */
const ABANDONED_AFTER_MS = 2 * 3_600_000;

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}

export class SqliteSharedSpend implements SharedSpend {
  readonly #database: () => Database;

  constructor(database: () => Database) {
    this.#database = database;
  }

  report(agentId: string, day: number, usd: number): void {
    this.#database().run(
      `INSERT INTO daily_spend (day, agent, usd) VALUES (?, ?, ?)
       ON CONFLICT DO UPDATE SET usd = excluded.usd WHERE usd < excluded.usd`,
      day,
      agentId,
      usd,
    );
  }

  spent(day: number): number {
    return (
      this.#database().get<{ usd: number }>(
        'SELECT total(usd) AS usd FROM daily_spend WHERE day = ?',
        day,
      )?.usd ?? 0
    );
  }

  since(day: number): { day: number; agent: string; usd: number }[] {
    return this.#database().all('SELECT day, agent, usd FROM daily_spend WHERE day >= ?', day);
  }

  admit(call: PlannedCall): (() => void) | undefined {
    const database = this.#database();
    const release = (id: string): void =>
      void database.run('DELETE FROM calls_in_flight WHERE id = ?', id);
    return database.transaction(() => {
      let claimed = this.spent(call.day);
      for (const other of database.all<{
        id: string;
        pid: number;
        usd: number | null;
        began_at: number;
      }>('SELECT * FROM calls_in_flight')) {
        if (isAlive(other.pid) && call.now - other.began_at < ABANDONED_AFTER_MS)
          claimed += other.usd ?? Infinity;
        else release(other.id);
      }
      if (claimed >= call.capUsd) return undefined;
      const id = randomUUID();
      const values = [id, process.pid, call.likelyUsd ?? null, Math.round(call.now)];
      database.run(
        'INSERT INTO calls_in_flight (id, pid, usd, began_at) VALUES (?, ?, ?, ?)',
        ...values,
      );
      return () => release(id);
    });
  }
}
