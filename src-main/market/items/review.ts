import type { OutgoingWork } from '../../../src-shared/review.ts';
import { text } from '../../bench/wire.ts';
import type { PackedAnswer } from '../../core/runner-commands.ts';
import type { Outgoing } from '../review/gate.ts';
import type { Item } from './envelope.ts';
import { needsAnswer } from './item.ts';
import { questionIn } from './news.ts';

type Sort = Pick<OutgoingWork, 'kind' | 'noun'>;

const MESSAGE: Sort = { kind: 'messages', noun: 'message' };
const PLAN: Sort = { kind: 'plans', noun: 'plan' };

const BY_KIND = new Map<string, Sort>([
  ['proposal_request', { kind: 'bids', noun: 'proposal' }],
  ['open_wants', { kind: 'bids', noun: 'choice of wants' }],
  ['plan_request', PLAN],
  ['plan_fix', PLAN],
  ['sign_deal', { kind: 'plans', noun: 'signing' }],
  ['message', MESSAGE],
]);

/** Undefined for an answer that promises nothing and shows no work: a pass, a failure, a `need`. */
export function outgoingOf(item: Item, answer: PackedAnswer | null): Outgoing | undefined {
  if (!answer || !needsAnswer(item)) return undefined;
  const { body, files } = answer;
  const isPass = item.kind === 'proposal_request' && text(body.decline) !== undefined;
  const showsNothing = Object.keys(body).every((key) => key === 'failed' || key === 'need');
  if (isPass || (showsNothing && files.length === 0)) return undefined;
  const ofWork: Sort = questionIn(item, body) ? MESSAGE : { kind: 'hand_ins', noun: 'hand-in' };
  return {
    ...(BY_KIND.get(item.kind) ?? ofWork),
    body,
    files: files.map(({ filename, sha256, size }) => ({ filename, sha256, size })),
    dueAt: item.due_at,
  };
}
