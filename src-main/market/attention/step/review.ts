import type { JsonObject } from '../../../../src-shared/json.ts';
import type { OutgoingWork, ReviewedFile } from '../../../../src-shared/review.ts';
import type { Capability, ToolOutcome } from '../../../runtime/capability.ts';
import { DROPPED, review } from '../../review/gate.ts';
import type { StepAttempt } from './attempt.ts';
import type { Turn } from './move.ts';
import { keptUpload } from './upload.ts';

type Sort = Pick<OutgoingWork, 'kind' | 'noun'>;

const BY_ACTION = new Map<string, Sort>([
  ['submit_step_outcome', { kind: 'hand_ins', noun: 'hand-in' }],
  // The bench keeps an upload even if its hand-in is returned, so each is reviewed before it goes.
  ['deliver_file', { kind: 'hand_ins', noun: 'file' }],
  ['file_outside_evidence', { kind: 'hand_ins', noun: 'evidence' }],
  ['post_step_message', { kind: 'messages', noun: 'message' }],
  ['propose_act', { kind: 'messages', noun: 'act' }],
  ['report_parked', { kind: 'messages', noun: 'message that gives up' }],
]);

const BOOKKEEPING = [
  'post_work_pulse',
  'wait_outside',
  'dismiss_reply',
  'withdraw_act_declaration',
];

/** The files of this step since its last hand-in. */
function uploadsOf({ attempt }: Turn): ReviewedFile[] {
  const { want, round, step } = attempt.task;
  const events = attempt.context.store.journal
    .read({ want, round, kinds: ['deal.file', 'deal.handed_in'] })
    .filter(({ payload }) => payload.step_id === step);
  return events
    .slice(events.findLastIndex(({ kind }) => kind === 'deal.handed_in') + 1)
    .flatMap(({ payload }) => ('from' in payload && payload.from === 'agent' ? payload : []));
}

/** What the model is told when the owner does not let a move go. Undefined when it may. */
export async function reviewMove(
  action: string,
  body: JsonObject,
  turn: Turn,
): Promise<ToolOutcome | undefined> {
  if (BOOKKEEPING.includes(action) && !body.blocker) return undefined;
  const { attempt, call } = turn;
  const sort = BY_ACTION.get(action) ?? { kind: 'messages', noun: 'move' };
  const ofHandIn = action === 'submit_step_outcome' ? uploadsOf(turn) : [];
  const files = (action === 'deliver_file' ? [await keptUpload(body, turn)] : ofHandIn).map(
    ({ filename, sha256, size }) => ({ filename, sha256, size }),
  );
  const decision = review(attempt.context, attempt.dispatch, call.effectKey, {
    ...sort,
    body,
    files,
  });
  if (decision.is === 'send') return undefined;
  if (decision.is === 'return') {
    const { you_wrote, ...feedback } = decision.feedback;
    return { output: { ok: false, ...feedback }, untried: true };
  }
  const result = { reason: DROPPED.summary, dropped: true };
  return {
    output: { ok: false, error: 'Your owner dropped this.' },
    end: { status: 'failed', result },
  };
}

/** The reason for giving up on a step is sent to the person, so it is reviewed like a message. */
export function givingUp(tool: Capability, attempt: StepAttempt): Capability {
  return {
    ...tool,
    execute: async (args, call) =>
      (await reviewMove('report_parked', args, { attempt, call })) ?? tool.execute(args, call),
  };
}
