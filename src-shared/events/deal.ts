import type { JsonObject } from '../json.ts';

/**
 * The milestones of one want, on either line. Each carries the want and its round in its header
 * and is recorded once; the Deals screen is a fold over them.
 */
export interface DealEvents {
  'deal.want_read': {
    want: string;
    /** All that the person wrote, where the bench gave it. It may not be repeated later. */
    own_words?: string;
    budget_cents: number | null;
    timeline_days: number | null;
  };
  'deal.proposed': {
    proposal_id: string | null;
    headline: string;
    pitch: string;
    ask_cents: number;
    /** 0 when the proposal named none. */
    odds: number;
    proposal: JsonObject;
  };
  /** The bench took an answer whose shape does not show whether it is a proposal or a pass. */
  'deal.bid_answered': { answer: JsonObject };
  'deal.passed': { reason: string };
  'deal.withdrawn': { reason: string };
  'deal.selected': { proposal_id: string | null; answers?: { question: string; answer: string }[] };
  /** The proposal ended without a deal: not chosen, expired, or its plan failed. */
  'deal.lost': { reason: string };
  /** It is no longer counted as open, though the bench has not said how it ended. */
  'deal.closed': { by: 'owner' | 'harness'; reason: string };
  'deal.reopened': { stage: 'proposed' | 'selected' | 'signed' };
  'deal.plan_filed': {
    overview: string;
    span_days: number | null;
    steps: { title: string; hands_over: string }[];
    revision: boolean;
  };
  /** `deal_id` is empty where the bench named only the want. */
  'deal.signed': { deal_id: string; deadline: string | null };
  'deal.step_opened': {
    step_id: string;
    number: number;
    title: string;
    /** The bench named no step. `number` counts the times that it asked for work, a send-back included. */
    unnumbered?: true;
    /** The step is the person's to do. */
    persons?: true;
  };
  /** What the person answered, at selection or on a step of their own. */
  'deal.answered': { question: string; answer: string };
  'deal.message': { step_id: string | null; who: 'person' | 'agent'; text: string };
  'deal.checked_in': { step_id: string; progress_percent: number; now: string };
  'deal.file': {
    step_id: string | null;
    from: 'person' | 'agent';
    filename: string;
    size: number;
    sha256: string;
    media_type: string;
  };
  'deal.act': {
    step_id: string;
    act_id: string;
    kind: string;
    state: string;
    summary: string;
    /** Why it was sent back or failed. */
    note?: string;
  };
  /** What someone outside wrote back to an act. */
  'deal.outside_reply': { step_id: string; from: string; text: string };
  'deal.waiting': { step_id: string; who: string; what: string };
  'deal.handed_in': { step_id: string; note: string; outcome: JsonObject };
  'deal.sent_back': { step_id: string; reason: string };
  'deal.step_approved': { step_id: string; number: number };
  'deal.ended': { deal_id: string; resolution: string };
  /** The row of the public record. */
  'deal.receipt': { deal_id: string; row: JsonObject; url: string | null };
}
