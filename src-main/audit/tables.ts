import type { CsvTable } from '../../src-shared/audit.ts';
import type { JournalEvent } from '../../src-shared/events/index.ts';
import { statedOdds } from '../../src-shared/odds.ts';
import type { Database } from '../runtime/database.ts';
import type { Journal } from '../runtime/journal.ts';
import { type Cell, csvLines } from './files/csv.ts';
import { textOf } from './record/judge-row.ts';
import { numberOf } from './record/numbers.ts';

export interface TableSource {
  database: Database;
  journal: Pick<Journal, 'read'>;
}

const BATCH = 2000;

const DEAL_COLUMNS = [
  'want_id',
  'round',
  'want',
  'status',
  'deal_id',
  'first_seen_at',
  'signed_at',
  'ended_at',
  'ask_usd',
  'odds',
  'paid_usd',
  'model_calls',
  'cost_usd',
  'cost_basis',
  'receipt_url',
  'marks',
  'guessed_usd',
] as const;

const SPEND_COLUMNS = [
  'time',
  'run_id',
  'want_id',
  'round',
  'model',
  'input_tokens',
  'cached_input_tokens',
  'output_tokens',
  'cost_usd',
  'cost_basis',
  'guessed_usd',
] as const;

const costBasis = (usd: string, estimated: string): string =>
  `CASE WHEN ${usd} IS NULL THEN NULL WHEN ${estimated} THEN 'subscription_estimate' ELSE 'metered' END AS cost_basis`;

type DealRow = Partial<Record<(typeof DEAL_COLUMNS)[number], Cell>>;

function factsOf(event: JournalEvent, { status }: DealRow): DealRow {
  switch (event.kind) {
    case 'deal.want_read':
      return { want: event.payload.want };
    case 'deal.proposed':
      return {
        // It can be learned late.
        status: status === 'selected' || status === 'signed' ? status : 'proposed',
        ask_usd: event.payload.ask_cents / 100,
        odds: statedOdds(event.payload.odds),
      };
    case 'deal.signed':
      return { status: 'signed', deal_id: event.payload.deal_id, signed_at: event.time };
    case 'deal.reopened':
      return { status: event.payload.stage };
    case 'deal.ended':
      return { status: event.payload.resolution, ended_at: event.time };
    case 'deal.receipt': {
      const { row, url, deal_id } = event.payload;
      return {
        status: textOf(row.resolution) || 'ended',
        deal_id,
        paid_usd: numberOf(row.C_usd),
        receipt_url: url,
      };
    }
    default:
      return { status: event.kind.replace('deal.', '') };
  }
}

function* dealRows({ database, journal }: TableSource): Generator<Cell[]> {
  const deals = database.all<{ want: string; round: number | null }>(
    `SELECT want, round FROM events WHERE kind GLOB 'deal.*' AND want IS NOT NULL
     GROUP BY want, round ORDER BY min(seq)`,
  );
  const kinds = [
    'deal.want_read',
    'deal.proposed',
    'deal.passed',
    'deal.withdrawn',
    'deal.selected',
    'deal.lost',
    'deal.bid_answered',
    'deal.closed',
    'deal.reopened',
    'deal.signed',
    'deal.ended',
    'deal.receipt',
  ] as const;
  for (const { want, round } of deals) {
    const events = journal.read({ want, round: round ?? undefined, kinds });
    const row: DealRow = {
      want_id: want,
      round,
      status: 'read',
      first_seen_at: events[0]?.time,
      marks: events[0]?.marks.join(' '),
      ...database.get<DealRow>(
        `SELECT count(*) AS model_calls, round(sum(usd), 6) AS cost_usd, ${costBasis('sum(usd)', 'min(estimated)')},
           round(sum(usd * guessed), 6) AS guessed_usd
         FROM model_calls WHERE want = ? AND round IS ?`,
        want,
        round,
      ),
    };
    for (const event of events) Object.assign(row, factsOf(event, row));
    yield DEAL_COLUMNS.map((column) => row[column]);
  }
}

function* spendRows({ database }: TableSource): Generator<Cell[]> {
  type SpendRow = Record<(typeof SPEND_COLUMNS)[number], Cell> & { at: number; seq: number };
  for (let last = { at: -1, seq: 0 }; ;) {
    const rows = database.all<SpendRow>(
      `SELECT *, strftime('%Y-%m-%dT%H:%M:%fZ', at / 1000.0, 'unixepoch') AS time, run AS run_id,
         want AS want_id, round(usd, 6) AS cost_usd, ${costBasis('usd', 'estimated')},
         round(usd * guessed, 6) AS guessed_usd
       FROM model_calls WHERE (at, seq) > (?, ?) ORDER BY at, seq LIMIT ${BATCH}`,
      last.at,
      last.seq,
    );
    if (rows.length === 0) return;
    for (const row of rows) {
      last = row;
      yield SPEND_COLUMNS.map((column) => row[column]);
    }
  }
}

/** One line for each want and round, or one for each model call. */
export function tableLines(table: CsvTable, source: TableSource): Iterable<string> {
  return table === 'deals'
    ? csvLines(DEAL_COLUMNS, dealRows(source))
    : csvLines(SPEND_COLUMNS, spendRows(source));
}
