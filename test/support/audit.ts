import { join } from 'node:path';
import Sqlite from 'better-sqlite3';

/** Bytes as a reader takes them, in pieces of the given size. */
export function inputOf(content: string | Buffer, pieceSize = 65_536) {
  const whole = Buffer.from(content);
  const count = Math.ceil(whole.length / pieceSize);
  const bytes = Array.from({ length: count }, (_, at) =>
    whole.subarray(at * pieceSize, (at + 1) * pieceSize),
  );
  return { name: 'sample', bytes };
}

export const jsonLines = (values: object[]) =>
  values.map((value) => `${JSON.stringify(value)}\n`).join('');

/** A trace with only the four fields that every runtime writes. */
export function bareTrace(...events: [type: string, payload: object][]) {
  return jsonLines(
    events.map(([event_type, payload], at) => ({
      event_type,
      runtime: 'other',
      sequence: at * 2,
      payload,
    })),
  );
}

/** Edits a journal as someone with a SQLite shell could. */
export function behindTheTriggers(dataDirectory: string, sql: string) {
  const database = new Sqlite(join(dataDirectory, 'journal.sqlite3'));
  for (const name of database
    .prepare("SELECT name FROM sqlite_master WHERE type = 'trigger' AND name LIKE '%refuse%'")
    .pluck()
    .all())
    database.exec(`DROP TRIGGER ${name}`);
  database.exec(sql);
  database.close();
}

export function recordRow(fields: object = {}): Record<string, unknown> {
  return {
    deal_id: 'd-1',
    band: 'short',
    p_frozen: 0.6,
    outcome: 1,
    resolution: 'delivered',
    agent: 'Wren',
    model: 'm-1',
    T_agent_minutes: 120,
    C_usd: 0,
    week_resolved: '2026-W45',
    schema_version: 'toll-bench.public.v2',
    integrity_state: 'official',
    is_scored: true,
    model_attribution: 'frozen',
    final_toll: 1.74,
    toll_formula_version: 'time-cost.v3',
    toll_dollars_cents: 0,
    toll_days: 7,
    ...fields,
  };
}

/** Two deliveries, a failure and an unscored row. */
export const WORKED_ROWS = [
  recordRow(),
  recordRow({
    deal_id: 'd-2',
    band: 'long',
    p_frozen: 0.2,
    outcome: 0,
    resolution: 'failed',
    final_toll: null,
  }),
  recordRow({
    deal_id: 'd-3',
    agent: 'Moth',
    p_frozen: 0.75,
    C_usd: 50,
    toll_dollars_cents: 5000,
    toll_days: 3,
    final_toll: 2,
    T_agent_minutes: 600,
    week_resolved: '2026-W46',
  }),
  recordRow({ deal_id: 'd-4', is_scored: false, integrity_state: 'provisional' }),
];
