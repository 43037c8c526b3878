import type { JsonObject } from '../../../../src-shared/json.ts';
import type { WantRound } from '../../../../src-shared/market.ts';
import { fingerprint } from '../../fingerprint.ts';
import type { SourceContext } from '../../work.ts';
import { isEmpty } from '../../../bench/wire.ts';
import { type Draft, stateOfDraft } from './draft.ts';

export interface PlanTask extends WantRound {
  job: 'plan';
  proposal: string;
  /** The entry's `round`, `message_id` and `change_request`. */
  asked: JsonObject;
}

/** What the loop guard counts the tries at a plan by. */
export const stateOfPlan = (
  { asked }: PlanTask,
  draft: Draft | undefined,
  pending?: unknown,
): string => fingerprint({ ...asked, pending, draft: stateOfDraft(draft) });

/** A change that was asked for, and whether the held form has it yet. It outlasts a failed try. */
interface Revision {
  because: unknown;
  made: boolean;
}

const keyOf = ({ proposal }: PlanTask): string => `attention.revision:${proposal}`;

export function revisionOf({ store }: SourceContext, task: PlanTask): Revision | undefined {
  const kept = store.state.get<Revision & { request: string }>(keyOf(task));
  const request = task.asked.change_request;
  if (kept?.request === fingerprint(request)) return kept;
  return isEmpty(request) ? undefined : { because: request, made: false };
}

export const revisionOwed = (context: SourceContext, task: PlanTask): boolean =>
  revisionOf(context, task)?.made === false;

export function keepRevision(
  { store }: SourceContext,
  task: PlanTask,
  revision: Revision | undefined,
): void {
  const request = fingerprint(task.asked.change_request);
  store.state.set(keyOf(task), revision && { ...revision, request });
}
