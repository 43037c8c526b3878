import type { RecordDeal } from '../../../src-shared/audit-record.ts';
import type { JsonObject } from '../../../src-shared/json.ts';
import { numberOf, roundHalfEven } from './numbers.ts';

export const SCHEMA_VERSION = 'toll-bench.public.v2';
export const TOLL_FORMULA = 'time-cost.v3';

export interface Toll {
  value: number;
  cents: number;
  days: number;
}

export interface JudgedRow {
  row: JsonObject;
  standing: RecordDeal['standing'];
  errors: string[];
  /** Present when the row counts towards the board. */
  counted?: { outcome: number; odds: number; toll: Toll | undefined };
}

export function textOf(value: unknown): string {
  return typeof value === 'object' || value === undefined ? '' : String(value as string).trim();
}

export function tollOf(cents: number, days: number): number {
  return roundHalfEven(Math.log2(1 + cents / 5000) + Math.log2(1 + days / 3), 2);
}

function bandOf(odds: number): string {
  if (odds >= 0.5) return 'short';
  return odds >= 0.15 ? 'long' : 'moonshot';
}

const found = (value: unknown): string => (textOf(value) ? `"${textOf(value)}"` : 'blank');

function checkedToll(row: JsonObject, errors: string[]): Toll | undefined {
  const cents = numberOf(row.toll_dollars_cents) ?? -1;
  const days = numberOf(row.toll_days) ?? -1;
  if (textOf(row.toll_formula_version) !== TOLL_FORMULA) {
    errors.push(`toll_formula_version is ${found(row.toll_formula_version)}, not ${TOLL_FORMULA}`);
    return undefined;
  }
  if (cents < 0 || days < 0) {
    errors.push('toll_dollars_cents or toll_days is missing or negative');
    return undefined;
  }
  const value = tollOf(cents, days);
  if (!(Math.abs((numberOf(row.final_toll) ?? NaN) - value) < 1e-6))
    errors.push(`final_toll is ${found(row.final_toll)}, but its inputs give ${value}`);
  const paid = numberOf(row.C_usd);
  if (paid === undefined || roundHalfEven(paid, 2) !== roundHalfEven(cents / 100, 2))
    errors.push(`C_usd is ${found(row.C_usd)}, but toll_dollars_cents is ${cents}`);
  return { value, cents, days };
}

/** Applies the bench's checks to one row, in the bench's order. */
export function judgeRow(row: JsonObject): JudgedRow {
  const leftOut = (error: string): JudgedRow => ({ row, standing: 'faulty', errors: [error] });
  const schema = textOf(row.schema_version);
  const scored = textOf(row.is_scored).toLowerCase();
  const resolution = textOf(row.resolution);
  const outcome = numberOf(row.outcome);
  const odds = numberOf(row.p_frozen);

  if (schema === '' && outcome !== 0 && outcome !== 1)
    return leftOut('it is not a deal. If it is a total or a note, remove it');
  if (schema === '' || schema === 'toll-bench.public.v1')
    return { row, standing: 'legacy', errors: [`legacy row, from before ${SCHEMA_VERSION}`] };
  if (schema !== SCHEMA_VERSION)
    return leftOut(`schema_version is "${schema}", not ${SCHEMA_VERSION}`);
  if (scored === 'false') return { row, standing: 'unscored', errors: [] };
  if (scored !== 'true') return leftOut(`is_scored is ${found(row.is_scored)}, not true or false`);
  if (textOf(row.integrity_state) !== 'official')
    return leftOut(`it is scored, but integrity_state is ${found(row.integrity_state)}`);
  if (resolution === 'lapsed' || resolution === 'withdrawn')
    return leftOut(`it is scored, but the deal is ${resolution}`);
  if (outcome !== 0 && outcome !== 1)
    return leftOut(`outcome is ${found(row.outcome)}, not 0 or 1`);
  if (odds === undefined) return leftOut(`p_frozen is ${found(row.p_frozen)}, not a number`);

  const errors: string[] = [];
  if (odds < 0 || odds > 1) errors.push(`p_frozen is ${odds}, outside 0 to 1`);
  else if (textOf(row.band) !== bandOf(odds))
    errors.push(`band is ${found(row.band)}, but p_frozen ${odds} is ${bandOf(odds)}`);
  if (textOf(row.week_resolved) === '') errors.push('week_resolved is blank');
  if (
    textOf(row.model_attribution) === 'unavailable' &&
    !['', 'undeclared'].includes(textOf(row.model))
  )
    errors.push(`model_attribution is unavailable, but model is ${found(row.model)}`);
  const toll = outcome === 1 ? checkedToll(row, errors) : undefined;
  return { row, standing: 'scored', errors, counted: { outcome, odds, toll } };
}
