// A review is a memo of its dispatch and a notice, so it lasts exactly as long as the work does.
import { InputError } from '../../../src-shared/failure.ts';
import type { Review, Verdict } from '../../../src-shared/review.ts';
import type { Storage } from '../../runtime/storage.ts';
import { DispatchMemos } from '../dispatch/dispatch-memos.ts';

export interface ReviewMemo {
  /** When time runs short. */
  shortAt: number;
  warned?: true;
  verdict?: Verdict;
  comment?: string;
}

export const memoLabel = (label: string): string => `review:${label}`;
export const noticePrefix = (dispatch: string): string => `review:${dispatch}:`;

const SAID: Record<Verdict, string> = { send: 'sent', return: 'returned', drop: 'dropped' };

function pendingReviews({ inbox }: Storage): Review[] {
  return inbox
    .list()
    .flatMap(({ kind, data }) => (kind === 'review' ? (data as unknown as Review) : []));
}

export function requireReview(store: Storage, id: string): Review {
  const review = pendingReviews(store).find((each) => each.id === id);
  if (review) return review;
  throw new InputError(
    'unknown_review',
    `No work waits for review under the id ${id}. The inbox lists what does.`,
  );
}

/** The decision is an operator message to the run that made the work, which makes that run Supported. */
export function decideReview(store: Storage, id: string, verdict: Verdict, words = ''): void {
  const { database, journal, inbox, runs, redactor } = store;
  const comment = redactor.scrub(words.trim());
  if (verdict === 'return' && !comment)
    throw new InputError('blank_text', 'Say what should change, so that the model can act on it.');
  database.transaction(() => {
    const { dispatch, label, noun } = requireReview(store, id);
    const memos = new DispatchMemos(database, dispatch);
    memos.keep(memoLabel(label), { ...memos.kept<ReviewMemo>(memoLabel(label)), verdict, comment });
    const key = noticePrefix(dispatch) + id;
    const { want, round, runId } = inbox.list().find((notice) => notice.key === key) ?? {};
    journal.append({
      want,
      round,
      dispatch,
      run: runId,
      parentRun: runs.get(runId ?? '')?.parentRun,
      kind: 'operator.message',
      source: 'operator',
      payload: {
        message: `The operator ${SAID[verdict]} the ${noun}. ${comment}`.trim(),
        review: { id, verdict, noun, comment },
      },
    });
    inbox.clear(key);
  });
}
