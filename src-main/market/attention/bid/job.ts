import { messageOf, suspends } from '../../../../src-shared/failure.ts';
import type { JsonObject } from '../../../../src-shared/json.ts';
import { ATTEMPT_LIMIT } from '../../../../src-shared/market.ts';
import { DROPPED_BID, prefixAfter, review } from '../../review/gate.ts';
import { type Dispatch, done, failed, type Settlement, type SourceContext } from '../../work.ts';
import { ask, type Ask, recordRefusal, stepMeans } from '../asking.ts';
import type { Job } from '../kind.ts';
import { PROPOSAL_REPAIR_GOAL, proposalGoal } from '../prompts/proposal.ts';
import { text } from '../../../bench/wire.ts';
import {
  closedForTheRound,
  fileProposal,
  filePass,
  unfiledKey,
  validate,
  whyTooLate,
} from './filing.ts';
import { bidInput } from './input.ts';
import { type OpenWant, wantRead } from './open-wants.ts';
import { type Decision, readDecision, toPass, usableTools } from './proposal.ts';

export interface BidTask {
  job: 'bid';
  want: OpenWant;
  brief: JsonObject;
  dryRun: boolean;
}

const RESEARCH_TOOLS = ['web.search', 'web.fetch'];
const NO_PROPOSAL = 'I could not put a proposal together for this one.';
const FLEET_FULL = 'Enough agents from my operator have proposed on this one already.';

/** Undecided, with the reason, when a later try may do better. */
async function decide(
  context: SourceContext,
  dispatch: Dispatch<BidTask>,
  label: string,
  question: Omit<Ask, 'check' | 'purpose'>,
  fallback: string,
): Promise<Decision | { undecided: string }> {
  const tools = usableTools(dispatch.work.data.brief);
  const asked = await ask(context, dispatch, label, {
    ...question,
    purpose: 'bid',
    check: (answer) =>
      readDecision(answer, tools) ? undefined : 'it is neither a proposal nor a pass',
  });
  if ('failure' in asked && !asked.unusable) return { undecided: asked.failure };
  return ('answer' in asked && readDecision(asked.answer, tools)) || { pass: toPass(fallback) };
}

/** What the model is told of a proposal that the owner returned. */
interface Returned {
  returned: JsonObject;
}

/** Validates and files. Returns a settlement, the problems that the bench found, or a return. */
async function offer(
  context: SourceContext,
  dispatch: Dispatch<BidTask>,
  label: string,
  proposal: JsonObject,
): Promise<Settlement | JsonObject[] | Returned> {
  const { want, dryRun } = dispatch.work.data;
  const verdict = await dispatch.once(`${label}:validate`, () =>
    validate(context, want, proposal, dispatch.signal),
  );
  if (verdict.is === 'closed') return closedForTheRound(context, dispatch, verdict.reason);
  if (verdict.is === 'valid') {
    if (dryRun) return done(`Dry run: would propose “${text(verdict.proposal.headline)}”.`);
    const tooLate = await whyTooLate(context, dispatch, label, verdict.proposal);
    if (tooLate) return tooLate;
    const work = { kind: 'bids', noun: 'proposal', body: verdict.proposal } as const;
    const decision = review(context, dispatch, `${label}:file`, work);
    if (decision.is === 'return') return { returned: decision.feedback };
    if (decision.is === 'drop') return filePass(context, dispatch, toPass(DROPPED_BID));
    return fileProposal(context, dispatch, label, verdict.proposal);
  }
  const { problems } = verdict;
  await recordRefusal(context, dispatch, label, {
    action: 'validate_proposal',
    code: text(problems[0]?.code) ?? 'invalid_proposal',
    message: firstSentence(problems),
    detail: { problems },
  });
  return problems;
}

function firstSentence([first = {}]: JsonObject[]): string {
  return text(first.detail) ?? text(first.message) ?? text(first.fix) ?? 'It gave no reason.';
}

async function bid(context: SourceContext, dispatch: Dispatch<BidTask>): Promise<Settlement> {
  const { want, brief, dryRun } = dispatch.work.data;
  if (!dryRun) {
    context.deals.record(
      { ...want, dispatch: dispatch.id },
      'deal.want_read',
      wantRead(brief, want.words),
    );
    // Taken before the model is paid, and given back unless a proposal is filed.
    const hasSlot = await dispatch.once('slot', () => context.fleet.reserve(want));
    if (!hasSlot) return filePass(context, dispatch, toPass(FLEET_FULL));
  }
  const input = await dispatch.once('input', () => bidInput(context, want, brief, dispatch.signal));
  const means = await stepMeans(context);
  const tools = means.tools.filter(({ name }) => RESEARCH_TOOLS.includes(name));
  const goal = proposalGoal({
    canSearch: means.has('web.search'),
    canFetch: means.has('web.fetch'),
    payoutReady: input.payout_ready === true,
  });

  const { unfiled } = await dispatch.once('unfiled', () => ({
    unfiled: context.store.state.get<JsonObject>(unfiledKey(want)),
  }));
  let returned: JsonObject | undefined;
  for (let returns = 0; ; returns += 1) {
    const given = { ...input, ...(returned && { returned_by_owner: returned }) };
    const question = { title: 'Write a proposal', goal, input: given, tools };
    const ready = returned ? undefined : unfiled;
    const result = await propose(context, dispatch, prefixAfter(returns), question, ready);
    if (!('returned' in result)) return result;
    ({ returned } = result);
  }
}

/** One proposal, and one repair if the bench finds problems in it. */
async function propose(
  context: SourceContext,
  dispatch: Dispatch<BidTask>,
  prefix: string,
  question: Omit<Ask, 'check' | 'purpose'>,
  ready: JsonObject | undefined,
): Promise<Settlement | Returned> {
  const first = ready
    ? { proposal: ready }
    : await decide(context, dispatch, `${prefix}proposal`, question, NO_PROPOSAL);
  if ('undecided' in first) return failed(first.undecided);
  if ('pass' in first) return filePass(context, dispatch, first.pass);
  const problems = await offer(context, dispatch, `${prefix}proposal`, first.proposal);
  if (!Array.isArray(problems)) return problems;

  const refused = (rows: JsonObject[]): string =>
    `The bench would not take my proposal: ${firstSentence(rows)}`;
  const repair = {
    ...question,
    title: 'Repair the proposal',
    goal: PROPOSAL_REPAIR_GOAL,
    input: { ...question.input, proposal: first.proposal, problems },
  };
  const second = await decide(context, dispatch, `${prefix}repair`, repair, refused(problems));
  if ('undecided' in second) return filePass(context, dispatch, toPass(refused(problems)));
  if ('pass' in second) return filePass(context, dispatch, second.pass);
  const left = await offer(context, dispatch, `${prefix}repair`, second.proposal);
  return Array.isArray(left) ? filePass(context, dispatch, toPass(refused(left))) : left;
}

/** The person can see that the agent is deciding, so the last try ends in a pass however it fails. */
async function perform(context: SourceContext, dispatch: Dispatch<BidTask>): Promise<Settlement> {
  const settlement = await bid(context, dispatch).catch((error: unknown) => {
    if (dispatch.signal.aborted || suspends(error)) throw error;
    return failed(messageOf(error));
  });
  if (settlement.outcome !== 'failed' || dispatch.attempt < ATTEMPT_LIMIT) return settlement;
  context.log(`Gave up the bid on want ${dispatch.work.data.want.want}: ${settlement.summary}`);
  return filePass(context, dispatch, toPass(NO_PROPOSAL));
}

export const bidJob: Job<BidTask> = {
  name: 'bid',
  perform,
  // A filed proposal has confirmed its slot, and the worker releases that of a failed try.
  settled({ fleet, reviewed, store }, { data }, { outcome }) {
    if (reviewed.has(data.want)) store.state.set(unfiledKey(data.want), undefined);
    if (outcome === 'done' && !data.dryRun) fleet.release(data.want);
  },
  // A last try that was ended by crashes never reached its own pass.
  async parked(context, work, _reason, write) {
    if (!context.reviewed.has(work.data.want))
      await filePass(context, { work, write }, toPass(NO_PROPOSAL));
  },
};
