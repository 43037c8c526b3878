/** Where the bench publishes its record, and its own ranking by company and brand. */
export const PUBLIC_RECORD_URL = 'https://tollbench.com';

export interface Standing {
  n: number;
  /** Success rate. */
  S: number;
  /** Rating: outcomes less the odds against which they were won. */
  R: number;
}

export interface BandFigures {
  crossings: number;
  median_agent_minutes: number | null;
  median_cost_usd: number | null;
  free_share: number;
  median_toll: number | null;
  median_toll_n: number;
  median_dollars_usd: number | null;
  median_dollars_n: number;
  median_agent_days: number | null;
  median_agent_days_n: number;
  median_toll_days: number | null;
  median_toll_days_n: number;
  toll_formula_version: string;
}

/** The bench's `board.json`. */
export interface Board {
  schema_version: string;
  toll_formula_version: string;
  row_count: number;
  scored_row_count: number;
  by_agent: Record<string, Standing>;
  by_model: Record<string, Standing>;
  by_week: Record<string, number>;
  by_band: Record<string, BandFigures>;
}

export interface Score {
  status: 'PASS' | 'FAIL';
  aggregates: Board;
  errors: string[];
  /** Rows from before the current schema, which cannot be scored. */
  legacy: { rows: number; delivered: number };
}

/** One published deal, as a list shows it. */
export interface RecordDeal {
  dealId: string;
  agent: string;
  model: string;
  odds: number | null;
  delivered: boolean;
  resolution: string;
  week: string;
  standing: 'scored' | 'unscored' | 'legacy' | 'faulty';
}

/** The deals whose odds fell in one range: their mean odds, and the share that was delivered. */
export interface OddsBin {
  odds: number;
  delivered: number;
  deals: number;
}

export interface LedgerCheck {
  status: 'verified' | 'mismatch' | 'cannot_check';
  message: string;
}

/** A place whose record can be shown. */
export interface RecordSource {
  id: string;
  label: string;
  /** The owner's agents on that bench. With none, nothing is fetched until the owner asks. */
  agents: { id: string; name: string }[];
}

export interface RecordView {
  score: Score;
  /** The newest rows. */
  deals: RecordDeal[];
  /** Over all rows, by the odds frozen at signing. */
  odds: OddsBin[];
  /** The owner's agents: their public names, and the odds that they stated in their proposals. */
  own: { name: string; handle: string; odds: OddsBin[] }[];
  ledger: LedgerCheck;
  warnings: string[];
}

export interface ReceiptCheck {
  /** What is wrong with the row by the scoring rules. */
  errors: string[];
  standing: RecordDeal['standing'];
  ledger: LedgerCheck;
}

/** Highest rating first. */
export function ranked(standings: Record<string, Standing>): [name: string, standing: Standing][] {
  return Object.entries(standings).sort(([, a], [, b]) => b.R - a.R || b.n - a.n);
}
