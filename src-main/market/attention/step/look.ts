import { object } from '../../../../src-shared/json.ts';
import type { WantRound } from '../../../../src-shared/market.ts';
import { fingerprint } from '../../fingerprint.ts';
import { type SourceContext, wantLane } from '../../work.ts';
import { allowsForm, toolOfForm } from '../allowance.ts';
import { type Look, subjectOf, titleOf, workKeyOf } from '../kind.ts';
import { needed } from '../list.ts';
import { noticeAbout, toolSwitchedOff } from '../notices.ts';
import { recordSelection } from '../selection.ts';
import { number, pick, text } from '../../../bench/wire.ts';
import type { StepAddress } from './forms.ts';
import { lasts, recall } from './memory.ts';
import { recordMilestones } from './milestones.ts';
import { timesHeard } from '../../deals/conversation.ts';
import { readStep } from './read.ts';
import {
  certainInput,
  isAgentsTurn,
  outsideInput,
  owedMessages,
  owedReplies,
  owesAnswer,
  stateOfStep,
  stepOf,
  type StepView,
  submissionOf,
} from '../../deals/step-view.ts';

export interface StepTask extends StepAddress, WantRound {
  job: 'step';
  /** Set when the step takes reports on the worker: the number of its send-backs so far. */
  statusRound: number | undefined;
}

function statusRoundOf(view: StepView): number | undefined {
  return submissionOf(view).worker_status ? (number(stepOf(view).rounds_used) ?? 0) : undefined;
}

/** True while the agent has already written to the person and another run could only repeat it. */
function isLeftAlone(
  { store, clock }: SourceContext,
  at: StepAddress,
  view: StepView,
  outside: string,
): boolean {
  const { left, resting } = recall(store.state, at);
  const owed = owedMessages(view);
  if (owed.length > 0)
    return !!left && lasts(left, clock.now()) && owed.every(({ id }) => left.ids.includes(id));
  return resting?.since === outside && lasts(resting, clock.now());
}

function neededForm(view: StepView): string | undefined {
  if (owedMessages(view).length > 0) return 'post_step_message';
  return owedReplies(view).length > 0 ? 'propose_act' : text(submissionOf(view).recommended_action);
}

export const lookAtStep: Look<StepTask> = async (context, entry, signal) => {
  const known = context.deals.find(entry.proposal ?? entry.want ?? '')?.dealId;
  const deal = needed(entry.deal ?? known, 'deal_id', `${entry.kind} entry`);
  const view = await readStep(context, deal, signal);
  if (!view) return {};
  const where = `current step of deal ${deal}`;
  const wantId =
    text(object(view.deal).target_goal_id) ?? entry.want ?? context.deals.find(deal)?.want;
  const want = needed(wantId, 'deal.target_goal_id', where);
  const owes = owesAnswer(view);
  // Null says that no step is open. A reply without the key is one that we cannot use.
  if (view.current_step === null && !owes) return {};
  const step = needed(
    text(stepOf(view).id) ?? (owes ? entry.step : undefined),
    'current_step.id',
    where,
  );
  const at = { want, deal, step };
  const subject = subjectOf(context, entry, want);
  await recordSelection(
    context,
    subject,
    entry.proposal ?? text(object(view.deal).proposal_id),
    signal,
  );
  recordMilestones(context, subject, at, view);
  if (!owes && !isAgentsTurn(view)) return {};

  const heard = timesHeard(context, subject);
  const outside = fingerprint(outsideInput(view, heard));
  if (isLeftAlone(context, at, view, outside)) return {};
  const place = `${number(stepOf(view).number) ?? ''} of ${titleOf(context, subject)}`.trim();
  const summary = owes ? `Reply on step ${place}` : `Step ${place}`;
  const form = neededForm(view);
  if (form && !allowsForm(context.config(), form))
    return { notice: noticeAbout(context, entry, toolSwitchedOff(summary, toolOfForm(form))) };

  return {
    work: {
      key: workKeyOf(entry),
      state: fingerprint({
        ...pick(entry.raw, ['round', 'message_id']),
        ...stateOfStep(view, heard),
      }),
      lane: wantLane(want),
      isReply: owes,
      summary,
      ...subject,
      step: {
        id: step,
        outsideInput: outside,
        certainInput: fingerprint(certainInput(view, heard)),
      },
      data: { job: 'step', ...at, ...subject, statusRound: statusRoundOf(view) },
    },
  };
};
