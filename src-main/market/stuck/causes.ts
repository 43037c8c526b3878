// Every reason why a deal cannot move. Each is read from how things stand now, so a failure raises
// no notice about its deal, and nothing has to take one back.
import { asSentence } from '../../../src-shared/format.ts';
import type { Problem } from '../../../src-shared/failure.ts';
import type { DealStanding, Line } from '../../../src-shared/market.ts';
import type { NewNotice } from '../../../src-shared/notice.ts';
import { REVIEW_PENDING } from '../../../src-shared/review.ts';
import type { Journal } from '../../runtime/journal.ts';
import type { DispatchRow } from '../dispatch/dispatch-rows.ts';
import type { LoopGuard } from '../dispatch/loop-guard.ts';
import { PATIENCE_MINUTES } from '../dispatch/stalls.ts';
import type { Work } from '../work.ts';
import { ownerNotice, type PollFailure } from '../worker/poll-failure.ts';
import type { Cause } from './stuck-deals.ts';

const MINUTE_MS = 60_000;
/** Longer than for an outage, since the first step may be the person's. */
const FIRST_STEP_MINUTES = 60;

export interface Situation {
  now: number;
  journal: Journal;
  guard: LoopGuard;
  line: Line | undefined;
  benchUrl: string;
  /** Why the last poll failed, if it did. */
  pollFailure: PollFailure | undefined;
  /** What the last good poll listed. */
  listed: { work: readonly Work[]; parked: readonly Work[]; notices?: readonly NewNotice[] };
  open: readonly DispatchRow[];
  /** The open dispatches that wait for the owner. */
  held: readonly DispatchRow[];
  /** By want, a sentence on each outage that has lasted. */
  longStalls: ReadonlyMap<string, string>;
}

type FindCause = (deal: DealStanding, situation: Situation) => Cause | undefined;

const isOn =
  ({ want }: DealStanding) =>
  (other: { want?: string }): boolean =>
    other.want === want;

function hasWorkInHand(deal: DealStanding, { listed, open }: Situation): boolean {
  return [...listed.work, ...open.map(({ work }) => work)].some(isOn(deal));
}

function causeOf(code: string, { kind, body, data, link }: NewNotice): Cause {
  return { code, reason: body, remedy: kind, data, link };
}

function causeOfStop(stop: Problem & { run?: string }): Cause {
  const { code, message: reason } = stop;
  const cap = /^spend_cap_(.+)/.exec(code)?.[1];
  if (cap) return { code, reason, remedy: 'limit', data: { cap } };
  // The approval has a notice of its own, which is the only place to answer it.
  if (code === 'approval_pending') return { code, reason, remedy: 'deadline' };
  if (code === REVIEW_PENDING) return { code, reason, remedy: 'review' };
  const cause = causeOf(code, ownerNotice(stop));
  return stop.run && cause.remedy === 'setup'
    ? { ...cause, remedy: 'sign-in', data: { code } }
    : cause;
}

/** A refused token or a line that is gone hides whose move it is, so it counts for every deal. */
const shutOut: FindCause = (_deal, { pollFailure }) =>
  pollFailure?.notice && causeOf(pollFailure.code, pollFailure.notice);

const parked: FindCause = (deal, { listed, guard }) => {
  for (const work of listed.parked.filter(isOn(deal))) {
    // Asked again, since the owner may have reset it after the poll.
    const why = guard.whyParked(work);
    if (!why) continue;
    const reason = `“${work.summary.replace(/: .*/s, '')}” is parked. ${asSentence(why)} Fix the cause, then reset it.`;
    return { code: 'parked', reason, remedy: 'parked', data: { workKey: work.key } };
  }
  return undefined;
};

/** A cap, a sign-in or an approval: on this deal's own work, or one that holds up all work. */
const waitsForOwner: FindCause = (deal, situation) => {
  for (const { work, stop } of situation.held) {
    if (stop?.kind !== 'needs-owner' || stop.code === 'paused') continue;
    if (isOn(deal)(work) || (stop.scope === 'agent' && hasWorkInHand(deal, situation)))
      return causeOfStop(stop);
  }
  return undefined;
};

/** Work that the line lists and cannot do, as when its tool is switched off. */
const leftToOwner: FindCause = (deal, { listed }) => {
  const notice = listed.notices?.find((each) => each.needsOwner && isOn(deal)(each));
  return notice && causeOf('left_to_owner', { ...notice, body: `${notice.title}. ${notice.body}` });
};

/** An outage, or a reply that cannot be read. */
const stalled: FindCause = ({ want }, { longStalls }) => {
  const reason = longStalls.get(want);
  return reason ? { code: 'outage', reason, remedy: 'bench' } : undefined;
};

/** The attention line lists all that is owed. On the item line the bench may just fall silent. */
const nothingArrives: FindCause = (deal, situation) => {
  const { journal, now, line, pollFailure, benchUrl: link } = situation;
  if (line !== 'items' || pollFailure || hasWorkInHand(deal, situation)) return undefined;
  const newest = { want: deal.want, round: deal.round, newestFirst: true };
  const settled = journal.read({ ...newest, kinds: ['dispatch.settled'] });
  // An answered message says nothing of the work that came before it.
  const last = settled.find(({ payload }, index) =>
    payload.reply ? index === 0 && payload.outcome !== 'done' : true,
  );
  const isOlder = (time: string, minutes: number): boolean =>
    now - Date.parse(time) >= minutes * MINUTE_MS;

  if (last && (last.payload.outcome !== 'done' || last.payload.unfinished)) {
    if (!isOlder(last.time, PATIENCE_MINUTES)) return undefined;
    const reason = `The bench has not sent this work again, so it may have parked it. The last try: ${asSentence(last.payload.summary)} Only the bench can release it: see the agent's card there, or withdraw from the deal.`;
    return { code: 'not_sent_again', reason, remedy: 'bench', link };
  }
  const [stage] = journal.read({ ...newest, kinds: ['deal.signed', 'deal.step_opened'], limit: 1 });
  const hasBegun = settled.some(({ seq }) => seq > (stage?.seq ?? 0));
  if (stage?.kind !== 'deal.signed' || hasBegun || !isOlder(stage.time, FIRST_STEP_MINUTES))
    return undefined;
  const reason =
    "The bench has sent no work in the hour since the signing. Unless the first step is the person's, see the agent's card on the bench.";
  return { code: 'no_work', reason, remedy: 'bench', link };
};

/** The first that applies is the one that the owner is told. */
const CAUSES = [shutOut, parked, waitsForOwner, leftToOwner, stalled, nothingArrives];

export function findCause(deal: DealStanding, situation: Situation): Cause | undefined {
  for (const find of CAUSES) {
    const cause = find(deal, situation);
    if (cause) return cause;
  }
  return undefined;
}
