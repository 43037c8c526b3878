import { localDay } from '../../system/clock.ts';
import type { OwnProposal } from '../account/account.ts';
import { fingerprint } from '../fingerprint.ts';
import { type SourceContext, wantKey, wantLane, type Work } from '../work.ts';
import { type Item, item, type RawItem } from './envelope.ts';
import { ItemHistory } from './history.ts';
import { subjectOf } from './subject.ts';

/** One arrival of an item. The same id can arrive again, and is then another delivery. */
export interface Delivery {
  delivery: number;
  raw: RawItem;
  /** When a bid came, in epoch milliseconds. */
  bidCameAt?: number;
  /** Set on a bid that is written and not sent. */
  dryRun?: true;
}

const SLOW_KINDS = new Set(['step', 'task']);
const BID_KINDS = new Set(['proposal_request', 'open_wants']);
const PLAN_KINDS = new Set(['plan_request', 'plan_fix']);

const KIND_WORDS: Record<string, string> = {
  message: 'Answer a message',
  open_wants: 'Look at open wants',
  proposal_request: 'Write a proposal',
  plan_request: 'Write the plan',
  plan_fix: 'Fix the plan',
  sign_deal: 'Sign the deal',
  step: 'Work a step',
  task: 'Do a task',
  notice: 'Read a notice',
};

export function isBid({ kind }: Item): boolean {
  return BID_KINDS.has(kind);
}

/** True where the answer promises work that later items will ask for. */
export function promisesWork(parsed: Item): boolean {
  return isBid(parsed) || PLAN_KINDS.has(parsed.kind);
}

/** True where the answer is the work itself. */
export function asksForWork({ kind }: Item): boolean {
  return SLOW_KINDS.has(kind);
}

/** What the owner's program finds in its environment while it works an item. */
export function itemVariables({ id, kind }: Item, configPath: string): Record<string, string> {
  return {
    TOLL_ITEM_ID: id,
    TOLL_ITEM_KIND: kind.replaceAll('\0', ''),
    TOLL_AGENT_CONFIG: configPath,
  };
}

export function needsAnswer({ kind, answer }: Item): boolean {
  return kind !== 'notice' && answer?.needed !== false;
}

function laneOf({ id, lane, about }: Item): string {
  const subject = about?.want_id ?? about?.target_id ?? about?.goal_id ?? about?.deal_id;
  return lane || (subject ? wantLane(subject) : `item:${id}`);
}

/** What the loop guard counts an item's tries under, whatever its id. */
function topicOf(parsed: Item): string {
  return [laneOf(parsed), parsed.kind, parsed.about?.step_id].join(':');
}

/** What stands for the deal of an item that has none. Bids come all day, so each stands alone. */
function groupOf(parsed: Item): string {
  return parsed.lane || (isBid(parsed) ? `item:${parsed.id}` : `kind:${parsed.kind}`);
}

function isQuick({ line, kind }: Item): boolean {
  return line ? line === 'quick' : !SLOW_KINDS.has(kind);
}

export function toWork(
  delivery: Delivery,
  source: SourceContext,
  proposals: readonly OwnProposal[],
): Work<Delivery> {
  const { deals } = source;
  const parsed = item.parse(delivery.raw);
  const { id, kind, about, context, refs, answer } = parsed;
  const subject = subjectOf(parsed, source, { bidCameAt: delivery.bidCameAt, proposals });
  const title = subject && deals.standing(subject)?.title;
  const words = Object.hasOwn(KIND_WORDS, kind) ? KIND_WORDS[kind] : undefined;
  // A dry run must not use up the tries of the real bid.
  const prefix = delivery.dryRun ? 'dry-run-' : '';
  const ownDeal = subject && wantKey(subject);
  const deal = prefix + (ownDeal ?? groupOf(parsed));
  const history = new ItemHistory(source.store.state, deal);
  history.hear(parsed);
  const { news, progress, timesAccepted } = history.counts(parsed);
  // After news or an accepted answer, the same bytes are new work.
  const since = news + timesAccepted || undefined;
  // Outside a deal, a lane may last as long as the agent does, so its moves are counted by the day.
  const day = ownDeal ? undefined : localDay(source.clock.now()).start;
  return {
    ...subject,
    key: `${prefix}item:${id}`,
    state: fingerprint({ kind, do: parsed.do, about, context, refs, answer, since }),
    lane: laneOf(parsed),
    rank: isQuick(parsed) ? 0 : 1,
    isReply: kind === 'message',
    isBid: isBid(parsed),
    summary: [words ?? `Work an item (${kind.slice(0, 40)})`, title?.slice(0, 80).toWellFormed()]
      .filter(Boolean)
      .join(': '),
    step: {
      id: prefix + topicOf(parsed),
      deal,
      outsideInput: fingerprint([news, progress]),
      certainInput: fingerprint([news, day]),
    },
    data: delivery,
  };
}
