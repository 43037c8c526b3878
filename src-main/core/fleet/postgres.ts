// What the machines of one company keep in PostgreSQL. Each method is one transaction.
import pg from 'pg';

const TIME_LIMIT_MS = 5000;
/** A live machine renews its claims far more often than this. */
const CLAIM_SECONDS = 30;
/** Any number serves that no other program of the database uses. */
const LOCK = 0x746f6c6c;

// Transactions are few and short, so they take turns under one lock. One whose machine froze or
// lost its line is ended by the server, which frees the lock.
const BEGIN = `BEGIN ISOLATION LEVEL READ COMMITTED;
  SET LOCAL idle_in_transaction_session_timeout = ${TIME_LIMIT_MS / 2};
  SELECT pg_advisory_xact_lock(${LOCK})`;

const SCHEMA = `
  CREATE TABLE IF NOT EXISTS toll_harness_slots (
    bench text, want text, round integer, agent text, PRIMARY KEY (bench, want, round, agent));
  CREATE TABLE IF NOT EXISTS toll_harness_spend (
    day text, agent text, usd float8 NOT NULL, PRIMARY KEY (day, agent));
  CREATE TABLE IF NOT EXISTS toll_harness_claims (
    id text PRIMARY KEY, process text NOT NULL, day text NOT NULL, usd float8,
    renewed_at timestamptz NOT NULL DEFAULT now());
  CREATE TABLE IF NOT EXISTS toll_harness_settings (name text PRIMARY KEY, value float8)`;

const SET_CAP = `INSERT INTO toll_harness_settings AS kept VALUES ('day_cap_usd', $1) ON CONFLICT (name)
  DO UPDATE SET value = excluded.value WHERE NOT $2 OR kept.value IS NULL`;

const OF_WANT = 'bench = $1 AND want = $2 AND round = $3';

export type Slot = [bench: string, want: string, round: number, agent: string];

export interface SpendRow {
  /** The calendar date where the agent ran. */
  day: string;
  agent: string;
  usd: number;
}

/** A model call in flight. One of unknown size leaves no room for another. */
export interface Claim {
  id: string;
  day: string;
  usd: number | null;
}

/** All that one process has to tell, so that each exchange makes up for any that were lost. */
export interface Report {
  process: string;
  today: string;
  spend: SpendRow[];
  claims: Claim[];
  /** The cap that it last knew, which a database that has lost its data gets back. */
  capUsd: number | undefined;
}

export interface Standing {
  spend: SpendRow[];
  capUsd: number | undefined;
  admitted: boolean;
}

export class FleetDatabase {
  readonly #pool: pg.Pool;
  #hasSchema = false;
  #last: Promise<unknown> = Promise.resolve();

  constructor(connectionString: string) {
    this.#pool = new pg.Pool({
      connectionString,
      max: 1,
      connectionTimeoutMillis: TIME_LIMIT_MS,
      query_timeout: TIME_LIMIT_MS,
      allowExitOnIdle: true,
    });
    // A connection that breaks fails the query that uses it, and the pool then makes a new one.
    this.#pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));
  }

  /** True when the agent holds a slot or one is free. With `take`, it then holds one. */
  hasSlot(slot: Slot, limit: number, take: boolean): Promise<boolean> {
    return this.#inTransaction(async (client) => {
      const sql = `SELECT agent FROM toll_harness_slots WHERE ${OF_WANT}`;
      const { rows } = await client.query<{ agent: string }>(sql, slot.slice(0, 3));
      if (rows.some(({ agent }) => agent === slot[3])) return true;
      if (rows.length >= limit) return false;
      if (take) await client.query('INSERT INTO toll_harness_slots VALUES ($1, $2, $3, $4)', slot);
      return true;
    });
  }

  async addSlots(slots: Slot[]): Promise<void> {
    const sql = `INSERT INTO toll_harness_slots
                 SELECT * FROM unnest($1::text[], $2::text[], $3::int[], $4::text[]) ON CONFLICT DO NOTHING`;
    const columns = [0, 1, 2, 3].map((column) => slots.map((slot) => slot[column]));
    await this.#inTransaction((client) => client.query(sql, columns));
  }

  async release(slot: Slot): Promise<void> {
    const sql = `DELETE FROM toll_harness_slots WHERE ${OF_WANT} AND agent = $4`;
    await this.#inTransaction((client) => client.query(sql, slot));
  }

  /** `onlyFirst` leaves a cap as it is that another machine has set. */
  async setCap(usd: number | undefined, onlyFirst = false): Promise<void> {
    await this.#inTransaction((client) => client.query(SET_CAP, [usd, onlyFirst]));
  }

  /** Enters the report, which is made under the lock, and then admits `asked` if there is room. */
  exchange(makeReport: () => Report, asked?: Claim & { capUsd: number }): Promise<Standing> {
    return this.#inTransaction(async (client) => {
      const report = makeReport();
      await enter(client, report);
      const read = async <Row extends object>(sql: string, ...values: unknown[]): Promise<Row[]> =>
        (await client.query<Row>(sql, values)).rows;
      const spend = await read<SpendRow>(
        'SELECT * FROM toll_harness_spend WHERE day = $1',
        report.today,
      );
      const [cap] = await read<{ value: number | null }>(
        `SELECT value FROM toll_harness_settings WHERE name = 'day_cap_usd'`,
      );
      if (!cap) await client.query(SET_CAP, [report.capUsd, true]);
      const standing = { spend, capUsd: cap ? (cap.value ?? undefined) : report.capUsd };
      if (!asked) return { ...standing, admitted: false };
      const claims = await read<Claim>('SELECT usd FROM toll_harness_claims');
      const claimed = [...spend, ...claims].reduce((sum, { usd }) => sum + (usd ?? Infinity), 0);
      const admitted = claimed < asked.capUsd;
      if (admitted) await enterClaims(client, report.process, [asked]);
      return { ...standing, admitted };
    });
  }

  close(): Promise<void> {
    return this.#pool.end();
  }

  /** Transactions take turns here, since the pool would count a wait for one as no answer. */
  #inTransaction<Result>(work: (client: pg.PoolClient) => Promise<Result>): Promise<Result> {
    const run = (): Promise<Result> => this.#transact(work);
    return (this.#last = this.#last.then(run, run));
  }

  async #transact<Result>(work: (client: pg.PoolClient) => Promise<Result>): Promise<Result> {
    const client = await this.#pool.connect();
    try {
      await client.query(this.#hasSchema ? BEGIN : `${BEGIN};${SCHEMA}`);
      const result = await work(client);
      await client.query('COMMIT');
      this.#hasSchema = true;
      client.release();
      return result;
    } catch (error) {
      this.#hasSchema = false;
      // Closing the connection rolls back, whatever state it is in.
      client.release(true);
      throw error;
    }
  }
}

async function enterClaims(client: pg.PoolClient, process: string, claims: Claim[]): Promise<void> {
  await client.query(
    `INSERT INTO toll_harness_claims (id, process, day, usd)
     SELECT id, $1, day, usd FROM json_to_recordset($2) AS claim (id text, day text, usd float8)`,
    [process, JSON.stringify(claims)],
  );
}

async function enter(client: pg.PoolClient, { process, spend, claims }: Report): Promise<void> {
  await client.query(
    `INSERT INTO toll_harness_spend AS kept
     SELECT * FROM json_to_recordset($1) AS told (day text, agent text, usd float8)
     ON CONFLICT (day, agent) DO UPDATE SET usd = excluded.usd WHERE kept.usd < excluded.usd`,
    [JSON.stringify(spend)],
  );
  await client.query('DELETE FROM toll_harness_claims WHERE process = $1', [process]);
  if (claims.length > 0) await enterClaims(client, process, claims);
  // The vendor may have billed a call whose machine died, so it counts as spent.
  await client.query(
    `WITH lost AS (DELETE FROM toll_harness_claims
                   WHERE renewed_at < now() - interval '${CLAIM_SECONDS} seconds' RETURNING *)
     INSERT INTO toll_harness_spend SELECT day, 'lost:' || id, usd FROM lost WHERE usd > 0
     ON CONFLICT DO NOTHING`,
  );
}
