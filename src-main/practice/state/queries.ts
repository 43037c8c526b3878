/** Questions about a want that every part of the bench asks. None of them changes anything. */
import { DAY } from '../values.ts';
import type {
  Act,
  Deal,
  HandIn,
  LoopItem,
  Message,
  OutsideReply,
  Proposal,
  Step,
  Turn,
  Want,
} from './model.ts';

export const selectedProposal = (want: Want): Proposal | undefined =>
  want.proposals.find(({ id }) => id === want.selectedId);

export const activeDeal = (want: Want): Deal | undefined =>
  want.deals.find(({ receipt }) => !receipt);

export const openStep = (deal: Deal | undefined): Step | undefined =>
  deal?.steps.find(({ state }) => state === 'open');

export const liveProposals = (want: Want): Proposal[] =>
  want.proposals.filter(({ round, status }) => round === want.round && status === 'filed');

export const ownProposal = (want: Want, agentId: string): Proposal | undefined =>
  want.proposals.findLast(
    (proposal) => proposal.round === want.round && proposal.agentId === agentId,
  );

export const hasPassed = (want: Want, agentId: string): boolean =>
  want.passes.some((pass) => pass.round === want.round && pass.agentId === agentId);

export const isVisibleTo = (want: Want, agentId: string): boolean =>
  want.onlyFor?.includes(agentId) ?? true;

export const isOpenTo = (want: Want, agentId: string): boolean =>
  want.status === 'open' && isVisibleTo(want, agentId) && !hasPassed(want, agentId);

export const owedMessages = (thread: Message[]): Message[] => thread.filter(({ owed }) => owed);

export const owedReplies = (step: Step): OutsideReply[] =>
  step.replies.filter(({ answeredAt }) => answeredAt === null);

export const waitingHandIn = (step: Step): HandIn | undefined =>
  step.handIns.find(({ state }) => state === 'waiting');

export const heldActs = (step: Step): Act[] => step.acts.filter(({ state }) => state === 'held');

export const isStanding = (act: Act): boolean =>
  ['held', 'approved', 'executed'].includes(act.state);

export const openItems = (step: Step): LoopItem[] =>
  step.items.filter(({ status }) => status === 'open');

export const roundsUsed = (step: Step): number =>
  step.handIns.filter(({ state }) => state !== 'waiting').length;

export const approvedOutsideAct = (step: Step): Act | undefined =>
  step.acts.find(({ kind, state }) => kind === 'outside' && state === 'approved');

/** True while an act that the plan promised on this step has yet to run. */
export function owesDeclaredAct(step: Step): boolean {
  if (!step.declared) return false;
  if (step.items.length > 0) return openItems(step).length > 0;
  return !step.acts.some(({ kind, state }) => kind === step.declared?.kind && state === 'executed');
}

export function turnOf(step: Step): Turn {
  if (step.who === 'person' || waitingHandIn(step) || heldActs(step).length > 0) return 'human';
  return step.wait ? 'outside' : 'agent';
}

/** When the deal runs out of time if the agent's turn starts or goes on at `clock.since`. */
export const dueAt = (deal: Deal): number =>
  deal.clock.since + deal.timelineDays * DAY - deal.clock.agentMs;
