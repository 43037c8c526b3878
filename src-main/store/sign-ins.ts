import { randomBytes } from 'node:crypto';
import { type DashboardSession, LINK_MINUTES, SESSION_DAYS } from '../../src-shared/dashboard.ts';
import type { Database } from '../runtime/database.ts';
import { sha256 } from '../runtime/event-hash.ts';
import type { Clock } from '../system/clock.ts';

const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;

const SESSIONS = `SELECT id, device, made_at AS signedInAt, used_at AS lastUsedAt, expires_at AS expiresAt
  FROM sign_ins WHERE device IS NOT NULL AND expires_at > ?`;

/**
 * The dashboard's one-time links, and the sessions that they became. Only a secret's hash is kept.
 * They are rows, so that any process can add or revoke one and a restart signs nobody out.
 */
export class SignIns {
  readonly #database: () => Database;
  readonly #clock: Clock;

  constructor(database: () => Database, clock: Clock) {
    this.#database = database;
    this.#clock = clock;
  }

  newLinkSecret(): string {
    return this.#add(null, LINK_MINUTES * MINUTE_MS);
  }

  /** Spends a link's secret. Returns the new session's own secret, or nothing for a bad link. */
  redeem(linkSecret: string, device: string): string | undefined {
    const database = this.#database();
    return database.transaction(
      () => {
        const spent = database.run(
          'DELETE FROM sign_ins WHERE secret_hash = ? AND device IS NULL AND expires_at > ?',
          sha256(linkSecret),
          this.#clock.now(),
        );
        return spent > 0 ? this.#add(device, SESSION_DAYS * 24 * HOUR_MS) : undefined;
      },
      { durable: true },
    );
  }

  use(sessionSecret: string): DashboardSession | undefined {
    const [database, now] = [this.#database(), this.#clock.now()];
    const query = `${SESSIONS} AND secret_hash = ?`;
    const session = database.get<DashboardSession>(query, now, sha256(sessionSecret));
    // Each commit has every screen read again.
    if (session && now - session.lastUsedAt > HOUR_MS)
      database.run('UPDATE sign_ins SET used_at = ? WHERE id = ?', now, session.id);
    return session;
  }

  list(): DashboardSession[] {
    return this.#database().all(`${SESSIONS} ORDER BY made_at`, this.#clock.now());
  }

  /** With no id, ends every session and every unused link. Returns how many ended. */
  revoke(id?: string): number {
    const database = this.#database();
    const statement = 'DELETE FROM sign_ins WHERE id = coalesce(?, id)';
    return database.transaction(() => database.run(statement, id ?? null), { durable: true });
  }

  #add(device: string | null, lifeMs: number): string {
    const [database, now] = [this.#database(), this.#clock.now()];
    const secret = randomBytes(32).toString('base64url');
    database.run('DELETE FROM sign_ins WHERE expires_at <= ?', now);
    database.run(
      'INSERT INTO sign_ins (secret_hash, id, device, made_at, used_at, expires_at) VALUES (?, ?, ?, ?, ?, ?)',
      ...[sha256(secret), randomBytes(4).toString('hex'), device, now, now, now + lifeMs],
    );
    return secret;
  }
}
