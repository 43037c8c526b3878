/** The public record: one row for each resolved deal, and a hash-chained ledger behind them. */
import canonicalize from 'canonicalize';
import type { PracticeReceipt } from '../../../src-shared/practice.ts';
import type { Json } from '../refusal.ts';
import type { Market } from '../state/market.ts';
import type { Deal, Resolution, Want } from '../state/model.ts';
import { DAY, iso, MINUTE, sha256 } from '../values.ts';
import { SCHEMA_VERSION, TOLL_FORMULA, tollOf } from './scores.ts';

const recordTime = (time: number): string => iso(time).replace('Z', '000+00:00');

/** An ISO week belongs to the year of its Thursday. */
export function isoWeek(time: number): string {
  const thursday = new Date(time + (4 - (new Date(time).getUTCDay() || 7)) * DAY);
  const year = thursday.getUTCFullYear();
  const week = Math.floor((thursday.getTime() - Date.UTC(year, 0, 1)) / (7 * DAY)) + 1;
  return `${year}-W${String(week).padStart(2, '0')}`;
}

export function appendEvent(market: Market, deal: Deal, type: string, payload: Json): void {
  const head = market.row<{ seq: number; hash: string }>(
    'SELECT seq, hash FROM ledger ORDER BY seq DESC LIMIT 1',
  );
  const envelope = {
    seq: (head?.seq ?? 0) + 1,
    type,
    deal_id: deal.id,
    at: recordTime(market.now()),
    payload,
    practice: true,
    prev_hash: head?.hash ?? null,
  };
  const hash = sha256(canonicalize(envelope) ?? '');
  market.run(
    'INSERT INTO ledger VALUES (?, ?, ?, ?)',
    envelope.seq,
    deal.id,
    hash,
    JSON.stringify({ ...envelope, event_hash: hash }),
  );
}

function bandOf(probability: number): string {
  if (probability >= 0.5) return 'short';
  return probability >= 0.15 ? 'long' : 'moonshot';
}

export function publishReceipt(
  market: Market,
  want: Want,
  deal: Deal,
  resolution: Resolution,
  satisfaction: number | null,
): PracticeReceipt {
  const agent = market.agent(deal.agentId);
  const delivered = resolution === 'delivered';
  const band = bandOf(want.probability);
  const proven = deal.steps.some(({ handIns }) => handIns.some(({ proof }) => proof.length > 0));
  const provisional = delivered && (band === 'moonshot' || (band === 'long' && !proven));
  const paidCents = delivered ? deal.askCents : 0;
  const toll = delivered ? tollOf(paidCents, deal.timelineDays) : null;
  const receipt: PracticeReceipt = {
    deal_id: deal.id,
    target_id: want.id,
    card_type: 'classic',
    keeper: false,
    lane: deal.askCents > 0 ? 'funded' : 'free',
    band,
    p_frozen: want.probability,
    outcome: Number(delivered),
    resolution,
    agent: agent.handle,
    model: agent.model,
    T_agent_minutes: Math.floor(deal.clock.agentMs / MINUTE),
    C_usd: paidCents / 100,
    B_usd: deal.askCents / 100,
    toll: tollOf(deal.askCents, deal.timelineDays),
    satisfaction,
    week_resolved: isoWeek(market.now()),
    posted_at: recordTime(want.postedAt),
    resolved_at: recordTime(market.now()),
    schema_version: SCHEMA_VERSION,
    integrity_state: provisional ? 'provisional' : 'official',
    is_scored: !provisional && resolution !== 'lapsed',
    system_version_id: agent.systemVersionId,
    model_attribution: 'frozen',
    final_toll: toll,
    toll_formula_version: TOLL_FORMULA,
    toll_dollars_cents: paidCents,
    toll_days: deal.timelineDays,
    toll_time_basis: 'signed_timeline',
    recorded_final_toll: toll,
    recorded_toll_formula_version: TOLL_FORMULA,
    predicted_toll_formula_version: TOLL_FORMULA,
    receipt_url: `${market.url}/receipts/${deal.id}`,
    practice: true,
  };
  market.run(
    'INSERT INTO receipts VALUES (?, ?, ?, ?)',
    deal.id,
    agent.id,
    want.text,
    JSON.stringify(receipt),
  );
  appendEvent(market, deal, 'deal.resolved', {
    resolution,
    outcome: receipt.outcome,
    final_toll: toll,
  });
  return receipt;
}

export function recordLines(
  market: Market,
  table: 'receipts' | 'ledger',
  dealId?: string,
): string[] {
  const rows =
    dealId === undefined
      ? market.rows<{ line: string }>(`SELECT line FROM ${table} ORDER BY rowid`)
      : market.rows<{ line: string }>(
          `SELECT line FROM ${table} WHERE deal_id = ? ORDER BY rowid`,
          dealId,
        );
  return rows.map(({ line }) => line);
}
