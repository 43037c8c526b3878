// Where work waits for the owner on its way to the bench. Like all of a dispatch, it is replayed.
import { Failure } from '../../../src-shared/failure.ts';
import { oneLine } from '../../../src-shared/format.ts';
import type { JsonObject } from '../../../src-shared/json.ts';
import type { NewNotice } from '../../../src-shared/notice.ts';
import {
  type OutgoingWork,
  type Review,
  REVIEW_PENDING,
  type ReviewKind,
} from '../../../src-shared/review.ts';
import { sha256 } from '../../runtime/event-hash.ts';
import { whyNotBidding } from '../market-state.ts';
import { RETURNED_BY_OWNER } from '../prompts/review.ts';
import type { Dispatch, Settlement, SourceContext } from '../work.ts';
import { memoLabel, noticePrefix, type ReviewMemo } from './reviews.ts';

/** Time is short once this share of what was left has gone, so that later steps still have some. */
const PATIENT_SHARE = 0.75;
const PATIENCE_WITH_NO_DEADLINE_MS = 12 * 3_600_000;

export type Decision = { is: 'send' | 'drop' } | { is: 'return'; feedback: JsonObject };

export const DROPPED: Settlement = { outcome: 'parked', summary: 'You dropped it in review.' };
export const DROPPED_BID = 'I will pass on this one.';

export interface Outgoing extends OutgoingWork {
  /** ISO time. Without it, the deal's deadline applies. */
  dueAt?: string | null;
}

function isReviewed({ config }: SourceContext, kind: ReviewKind): boolean {
  const { runtime, controls } = config();
  return runtime.autonomy === 'supported' && controls.review[kind] === true;
}

export function wasTurnedDown(dispatch: Dispatch, label: string): boolean {
  return (dispatch.kept<ReviewMemo>(memoLabel(label))?.verdict ?? 'send') !== 'send';
}

function decisionOf({ verdict = 'send', comment }: ReviewMemo, { body }: OutgoingWork): Decision {
  if (verdict !== 'return') return { is: verdict };
  return { is: verdict, feedback: { advice: RETURNED_BY_OWNER, comment, you_wrote: body } };
}

function noticeOf(
  { store, deals, config }: SourceContext,
  { work }: Dispatch,
  review: Review,
  { isShort, deadline }: { isShort: boolean; deadline: string | undefined },
): NewNotice {
  const { want, round = 1 } = work;
  const title = want && deals.standing({ want, round })?.title;
  const what = `the ${review.noun}${title ? ` for “${oneLine(title, 80)}”` : ''}`;
  const [run] = store.journal.read({ want, kinds: ['run.started'], newestFirst: true, limit: 1 });
  return {
    key: noticePrefix(review.dispatch) + review.id,
    kind: 'review',
    title: isShort ? `Time is running short: review ${what}` : `Review ${what}`,
    body: config().controls.review.send_when_short
      ? 'It has not been sent. If you have not decided when time runs short, it goes as it is.'
      : 'It has not been sent, and waits until you decide.',
    needsOwner: true,
    deadline,
    runId: run?.dispatch === review.dispatch ? (run.run ?? undefined) : undefined,
    want,
    round: work.round,
    data: { ...review },
  };
}

/**
 * What the owner decided about the write of this label. While they have not, it throws, which
 * suspends the dispatch. Work that was once put before them waits even if reviews are switched off.
 */
export function review(
  context: SourceContext,
  dispatch: Dispatch,
  label: string,
  { dueAt, ...work }: Outgoing,
): Decision {
  const { store, clock, deals } = context;
  const kept = dispatch.kept<ReviewMemo>(memoLabel(label));
  if (kept?.verdict) return decisionOf(kept, work);
  if (!kept && (dispatch.hasWritten(label) || !isReviewed(context, work.kind)))
    return { is: 'send' };

  const { want, round = 1 } = dispatch.work;
  const now = clock.now();
  const deadline = dueAt ?? (want && deals.standing({ want, round })?.deadline) ?? undefined;
  const leftMs = Date.parse(deadline ?? '') - now;
  const patienceMs = Number.isNaN(leftMs) ? PATIENCE_WITH_NO_DEADLINE_MS : leftMs * PATIENT_SHARE;
  const memo: ReviewMemo = kept ?? { shortAt: now + patienceMs };
  const isShort = now >= memo.shortAt;
  const id = sha256(`${dispatch.id}:${label}`).slice(0, 12);
  const shown = { ...work, id, dispatch: dispatch.id, label };
  const notice = noticeOf(context, dispatch, shown, { isShort, deadline });
  const { controls, worker } = context.config();
  const isBarred = dispatch.work.isBid && whyNotBidding(store.state, deals, worker.max_open_deals);
  const goesAnyway = isShort && controls.review.send_when_short && !isBarred;

  store.database.transaction(() => {
    // Raised anew, the notice is announced again.
    if (isShort && (goesAnyway || !memo.warned)) store.inbox.clear(notice.key);
    const change = goesAnyway ? { verdict: 'send' } : isShort && { warned: true };
    dispatch.keep(memoLabel(label), { ...memo, ...change });
    if (!goesAnyway) return void store.inbox.raise(notice);
    const payload = { noun: work.noun };
    store.journal.append({ want, round, dispatch: dispatch.id, kind: 'review.skipped', payload });
  });
  if (goesAnyway) return { is: 'send' };
  const message = `The ${work.noun} waits for your review.`;
  const retryAt = isShort ? undefined : memo.shortAt;
  throw new Failure('needs-owner', REVIEW_PENDING, message, { scope: 'run', retryAt });
}

/**
 * Makes work, and makes it again after each return, until it may go. Undefined if it is dropped.
 * `make` gets a prefix for its labels, and `show` returns nothing for work that needs no review.
 */
export async function untilReviewed<Work>(
  context: SourceContext,
  dispatch: Dispatch,
  writeLabel: string,
  make: (prefix: string, returned: JsonObject | undefined) => Promise<Work>,
  show: (work: Work) => Outgoing | undefined,
): Promise<Work | undefined> {
  let returned: JsonObject | undefined;
  for (let returns = 0; ; returns += 1) {
    const prefix = prefixAfter(returns);
    const work = await make(prefix, returned);
    const outgoing = show(work);
    const decision = outgoing && review(context, dispatch, prefix + writeLabel, outgoing);
    if (decision?.is !== 'return') return decision?.is === 'drop' ? undefined : work;
    returned = decision.feedback;
  }
}

/** Keeps the labels of work that is made again apart from those before. */
export function prefixAfter(returns: number): string {
  return returns === 0 ? '' : `returned-${returns}:`;
}
