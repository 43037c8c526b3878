import type { BandFigures, Board, Score, Standing } from '../../../src-shared/audit-record.ts';
import { isObject, type JsonObject } from '../../../src-shared/json.ts';
import { type JudgedRow, SCHEMA_VERSION, textOf, TOLL_FORMULA } from './judge-row.ts';
import { median, numberOf, roundHalfEven, sum } from './numbers.ts';

type Counted = NonNullable<JudgedRow['counted']> & { row: JsonObject };

const TOLERANCE = 0.000001;
const MINUTES_A_DAY = 1440;

function grouped<Figures>(
  deals: Counted[],
  column: string,
  blank: string,
  figures: (group: Counted[]) => Figures,
): Record<string, Figures> {
  const groups = new Map<string, Counted[]>();
  for (const deal of deals) {
    const name = textOf(deal.row[column]) || blank;
    const group = groups.get(name) ?? [];
    group.push(deal);
    groups.set(name, group);
  }
  const names = [...groups.keys()].sort();
  return Object.fromEntries(names.map((name) => [name, figures(groups.get(name) ?? [])]));
}

function points(deals: Counted[]): number {
  return roundHalfEven(sum(deals.map(({ outcome, odds }) => outcome - odds)), 4);
}

function standing(deals: Counted[]): Standing {
  const delivered = sum(deals.map(({ outcome }) => outcome));
  return { n: deals.length, S: roundHalfEven(delivered / deals.length, 4), R: points(deals) };
}

function bandFigures(deals: Counted[]): BandFigures {
  const minutes = deals.flatMap(({ row }) => numberOf(row.T_agent_minutes) ?? []);
  const costs = deals.flatMap(({ row }) => numberOf(row.C_usd) ?? []);
  const tolls = deals.flatMap(({ toll }) => toll ?? []);
  return {
    crossings: deals.length,
    median_agent_minutes: median(minutes, 2),
    median_cost_usd: median(costs, 2),
    free_share: roundHalfEven(costs.filter((cost) => cost === 0).length / deals.length, 4),
    median_toll: median(
      tolls.map(({ value }) => value),
      2,
    ),
    median_toll_n: tolls.length,
    median_dollars_usd: median(
      tolls.map(({ cents }) => cents / 100),
      2,
    ),
    median_dollars_n: tolls.length,
    median_agent_days: median(
      minutes.map((each) => each / MINUTES_A_DAY),
      4,
    ),
    median_agent_days_n: minutes.length,
    median_toll_days: median(
      tolls.map(({ days }) => days),
      6,
    ),
    median_toll_days_n: tolls.length,
    toll_formula_version: TOLL_FORMULA,
  };
}

function boardOf(rows: readonly JudgedRow[]): Board {
  const deals = rows.flatMap(({ row, counted }) => (counted ? { ...counted, row } : []));
  const delivered = deals.filter(({ outcome }) => outcome === 1);
  return {
    schema_version: SCHEMA_VERSION,
    toll_formula_version: TOLL_FORMULA,
    row_count: rows.length,
    scored_row_count: deals.length,
    by_agent: grouped(deals, 'agent', '(unknown)', standing),
    by_model: grouped(deals, 'model', '(undeclared)', standing),
    by_week: grouped(deals, 'week_resolved', '(none)', points),
    by_band: grouped(delivered, 'band', '(unbanded)', bandFigures),
  };
}

const own = (map: JsonObject, key: string): unknown => (Object.hasOwn(map, key) ? map[key] : null);

function differences(path: string, rebuilt: unknown, published: unknown): string[] {
  if (isObject(rebuilt) && isObject(published)) {
    const keys = new Set([...Object.keys(rebuilt), ...Object.keys(published)]);
    return [...keys].flatMap((key) =>
      differences(`${path}.${key}`, own(rebuilt, key), own(published, key)),
    );
  }
  const matches =
    typeof rebuilt === 'number'
      ? Math.abs(rebuilt - (numberOf(published) ?? NaN)) < TOLERANCE
      : rebuilt === published;
  return matches
    ? []
    : [
        `${path}: the rows give ${JSON.stringify(rebuilt)}, the board says ${JSON.stringify(published)}`,
      ];
}

/** Rebuilds the leaderboard from rows and, given the published board, compares the two. */
export function scoreRows(rows: readonly JudgedRow[], published?: JsonObject): Score {
  const aggregates = boardOf(rows);
  const errors = rows.flatMap(({ row, errors }, index) =>
    errors.map((error) => `${textOf(row.deal_id) || `row ${index + 1}`}: ${error}`),
  );
  if (published) {
    for (const [key, value] of Object.entries(aggregates))
      errors.push(...differences(key, value, published[key] ?? (isObject(value) ? {} : null)));
  }
  const legacy = rows.filter((each) => each.standing === 'legacy');
  const delivered = legacy.filter(({ row }) => numberOf(row.outcome) === 1).length;
  return {
    status: errors.length === 0 ? 'PASS' : 'FAIL',
    aggregates,
    errors,
    legacy: { rows: legacy.length, delivered },
  };
}
