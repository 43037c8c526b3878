/** The leaderboard, recomputed from the receipts. */
import type { PracticeReceipt } from '../../../src-shared/practice.ts';
import type { Json } from '../refusal.ts';

export const SCHEMA_VERSION = 'toll-bench.public.v2';
export const TOLL_FORMULA = 'time-cost.v3';

/** Rounds the exact binary value, with exact ties to the even digit, as the record does. */
export function rounded(value: number, decimals: number): number {
  const [whole = '', fraction = ''] = value.toFixed(100).split('.');
  const kept = fraction.slice(0, decimals);
  const tiesDown = /^50*$/.test(fraction.slice(decimals)) && Number(kept.at(-1)) % 2 === 0;
  return Number(tiesDown ? `${whole}.${kept}` : value.toFixed(decimals));
}

export const tollOf = (cents: number, days: number): number =>
  rounded(Math.log2(1 + cents / 5000) + Math.log2(1 + days / 3), 2);

const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

function median(values: number[], decimals: number): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = sorted.slice(
    Math.floor((sorted.length - 1) / 2),
    Math.floor(sorted.length / 2) + 1,
  );
  return rounded(sum(middle) / middle.length, decimals);
}

function byColumn(
  rows: PracticeReceipt[],
  column: string,
  figure: (group: PracticeReceipt[]) => unknown,
): Json {
  return Object.fromEntries(
    [...Map.groupBy(rows, (row) => String(row[column]))].map(([name, group]) => [
      name,
      figure(group),
    ]),
  );
}

const points = (rows: PracticeReceipt[]): number =>
  rounded(sum(rows.map((row) => row.outcome - Number(row.p_frozen))), 4);

const standing = (rows: PracticeReceipt[]): Json => ({
  n: rows.length,
  S: rounded(sum(rows.map(({ outcome }) => outcome)) / rows.length, 4),
  R: points(rows),
});

function crossings(rows: PracticeReceipt[]): Json {
  const n = rows.length;
  const middle = (column: string, decimals: number, per = 1): number =>
    median(
      rows.map((row) => Number(row[column]) / per),
      decimals,
    );
  return {
    crossings: n,
    median_agent_minutes: middle('T_agent_minutes', 2),
    median_cost_usd: middle('C_usd', 2),
    free_share: rounded(rows.filter((row) => row.C_usd === 0).length / n, 4),
    median_toll: middle('final_toll', 2),
    median_toll_n: n,
    median_dollars_usd: middle('toll_dollars_cents', 2, 100),
    median_dollars_n: n,
    median_agent_days: middle('T_agent_minutes', 4, 1440),
    median_agent_days_n: n,
    median_toll_days: middle('toll_days', 6),
    median_toll_days_n: n,
    toll_formula_version: TOLL_FORMULA,
  };
}

export function leaderboard(rows: PracticeReceipt[]): Json {
  const scored = rows.filter((row) => row.is_scored);
  return {
    practice: true,
    schema_version: SCHEMA_VERSION,
    toll_formula_version: TOLL_FORMULA,
    row_count: rows.length,
    scored_row_count: scored.length,
    by_agent: byColumn(scored, 'agent', standing),
    by_model: byColumn(scored, 'model', standing),
    by_week: byColumn(scored, 'week_resolved', points),
    by_band: byColumn(
      scored.filter(({ outcome }) => outcome === 1),
      'band',
      crossings,
    ),
  };
}
