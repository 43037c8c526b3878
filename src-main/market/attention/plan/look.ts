import type { WantRound } from '../../../../src-shared/market.ts';
import { fingerprint } from '../../fingerprint.ts';
import { type SourceContext, wantLane } from '../../work.ts';
import { allowsTool } from '../allowance.ts';
import { type Entry, type Finding, type Look, subjectOf, titleOf, workKeyOf } from '../kind.ts';
import { needed } from '../list.ts';
import { noticeAbout, toolSwitchedOff } from '../notices.ts';
import { readOwnBrief, speaksContract } from '../reading.ts';
import { recordFailedPlan, recordSelection } from '../selection.ts';
import { pick } from '../../../bench/wire.ts';
import { readDraft } from './draft-client.ts';
import { type Standing, standingOf } from './draft.ts';
import { pendingMessage } from './conversation.ts';
import { type PlanTask, revisionOwed, stateOfPlan } from './task.ts';

const PLAN_FORM_CONTRACT = 4;
const PLAN_TOOL = 'toll_bench.submit_informed_plan';

async function awaitsPayout(
  { account, store }: SourceContext,
  subject: WantRound,
  id: string,
  signal: AbortSignal,
): Promise<boolean> {
  const own = store.journal
    .read({ ...subject, kinds: ['deal.proposed'] })
    .find(({ payload }) => payload.proposal_id === id);
  if (own?.payload.ask_cents === 0 || (await account.payoutReady(signal, 0))) return false;
  const asked =
    own?.payload.ask_cents ??
    (await account.proposals(signal)).find((each) => each.id === id)?.total_ask_cents;
  return (asked ?? 0) > 0;
}

/** Why nothing can be done on a draft for now. None of these costs a try or a model call. */
function heldUp(
  context: SourceContext,
  entry: Entry,
  title: string,
  standing: Standing,
): Finding<PlanTask> {
  const notice = (heading: string, body: string, needsOwner = false): Finding<PlanTask> => ({
    notice: noticeAbout(context, entry, { title: `${heading}: ${title}`, body, needsOwner }),
  });
  switch (standing.is) {
    case 'paused': {
      const until = standing.until ? ` until ${new Date(standing.until).toISOString()}` : '';
      return notice(
        'The bench paused a plan',
        `It is paused${until} (${standing.reason}). The selection stands, and the agent goes on afterwards.`,
      );
    }
    case 'closed':
      if (standing.failed) return {};
      return notice(
        'A plan cannot be finished',
        `${standing.reason} Withdraw the proposal, so that the person can pick another agent.`,
        true,
      );
    case 'others-to-fix':
      return notice(
        'A plan is waiting on someone else',
        `${standing.reason} That is not the agent's to fix.`,
      );
    default:
      return {};
  }
}

export const lookAtPlan: Look<PlanTask> = async (context, entry, signal) => {
  const want = needed(entry.want, 'target_id', 'file_informed_plan entry');
  const subject = subjectOf(context, entry, want);
  const proposal = needed(
    entry.proposal ?? context.deals.standing(subject)?.proposalId,
    'proposal_id',
    'file_informed_plan entry',
  );
  await recordSelection(context, subject, proposal, signal);
  const title = titleOf(context, subject);
  const summary = `Plan for ${title}`;

  if (!allowsTool(context.config(), PLAN_TOOL))
    return { notice: noticeAbout(context, entry, toolSwitchedOff(summary, PLAN_TOOL)) };
  if (!(await speaksContract(context, PLAN_FORM_CONTRACT, signal))) {
    const body =
      'This bench is older than the plan form, which came with contract 4. File the plan on the bench, or withdraw.';
    return {
      notice: noticeAbout(context, entry, {
        title: `${summary} cannot be filed`,
        body,
        needsOwner: true,
      }),
    };
  }
  if (await awaitsPayout(context, subject, proposal, signal)) return { awaitsPayout: true };

  const draft = await readDraft(context, want, signal);
  const standing = draft ? standingOf(draft, context.clock.now()) : ({ is: 'blank' } as const);
  if (standing.is === 'closed' && standing.failed)
    recordFailedPlan(context, subject, standing.reason);
  if (standing.is === 'paused' || standing.is === 'closed')
    return heldUp(context, entry, title, standing);

  const pending = pendingMessage(await readOwnBrief(context, want, signal));
  const asked = pick(entry.raw, ['round', 'message_id', 'change_request']);
  const data: PlanTask = { job: 'plan', ...subject, proposal, asked };
  if (standing.is === 'others-to-fix' && !pending && !revisionOwed(context, data))
    return heldUp(context, entry, title, standing);
  return {
    work: {
      key: workKeyOf(entry),
      state: stateOfPlan(data, draft, pending?.id),
      lane: wantLane(want),
      isReply: pending !== undefined,
      summary,
      ...subject,
      step: { id: `plan:${proposal}`, outsideInput: fingerprint([asked, pending?.id]) },
      data,
    },
  };
};
