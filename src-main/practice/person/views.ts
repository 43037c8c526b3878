/** The market as the person sees it. */
import type {
  PersonActionType,
  PracticeAct,
  PracticeAgent,
  PracticeDeal,
  PracticeMessage,
  PracticePlan,
  PracticeProposal,
  PracticeStep,
  PracticeWant,
  PracticeWantSummary,
} from '../../../src-shared/practice.ts';
import { detailsOf } from '../exercises/catalog.ts';
import { expandForm } from '../plans/expand.ts';
import type { Json } from '../refusal.ts';
import type { Act, Agent, Deal, Message, Pass, Proposal, Step, Want } from '../state/model.ts';
import {
  activeDeal,
  dueAt,
  heldActs,
  liveProposals,
  openStep,
  selectedProposal,
  turnOf,
  waitingHandIn,
} from '../state/queries.ts';
import { iso, textOf } from '../values.ts';

type Standing = Pick<PracticeWantSummary, 'whoseTurn' | 'standing'>;

function stepStanding(step: Step, agent: string): Standing {
  const yours = (standing: string): Standing => ({ whoseTurn: 'person', standing });
  if (step.who === 'person') return yours(`Step ${step.number} is yours: ${step.title}`);
  if (heldActs(step).length > 0) return yours(`${agent} asks for your approval before it acts.`);
  if (waitingHandIn(step))
    return yours(`${agent} handed in step ${step.number}. Approve it or send it back.`);
  if (step.wait)
    return { whoseTurn: 'outside', standing: `${agent} is waiting for ${step.wait.who}.` };
  return {
    whoseTurn: 'agent',
    standing: `${agent} ${step.parkedReason ? 'is stuck on' : 'is working on'} step ${step.number}.`,
  };
}

function standingOf(want: Want): Standing {
  const agent = selectedProposal(want)?.agentName ?? 'The agent';
  const step = openStep(activeDeal(want));
  if (step) return stepStanding(step, agent);
  if (want.status === 'planning')
    return { whoseTurn: 'agent', standing: `${agent} is writing a plan.` };
  if (want.status === 'plan-review')
    return {
      whoseTurn: 'person',
      standing: `${agent} sent a plan. Accept it or ask for a change.`,
    };
  if (want.status === 'delivered') return { whoseTurn: 'nobody', standing: `${agent} delivered.` };
  if (want.status === 'closed') return { whoseTurn: 'nobody', standing: 'This want is closed.' };
  if (liveProposals(want).length > 0) return { whoseTurn: 'person', standing: 'Pick a proposal.' };
  const passed = want.passes.findLast(({ round }) => round === want.round);
  return {
    whoseTurn: 'agent',
    standing: passed
      ? `${passed.agentName} passed. Waiting for other proposals.`
      : 'Waiting for proposals.',
  };
}

export const sentEmail = (step: Step): Act | undefined =>
  step.acts.findLast(({ kind, state }) => kind === 'email' && state === 'executed');

function stepActions(step: Step): PersonActionType[] {
  const actions: PersonActionType[] = [];
  if (step.who === 'person') actions.push('provide');
  if (waitingHandIn(step)) actions.push('approve', 'send-back');
  if (heldActs(step).length > 0) actions.push('approve-act', 'send-back-act');
  if (sentEmail(step)) actions.push('outside-reply');
  if (step.wait) actions.push('nudge');
  return [...actions, 'message', 'attach', 'fail-step', 'set-script'];
}

export function allowedActions(want: Want): PersonActionType[] {
  const step = openStep(activeDeal(want));
  if (step) return stepActions(step);
  const unsigned: PersonActionType[] = ['repost', 'close-want', 'set-script'];
  if (want.status === 'open')
    return liveProposals(want).length > 0 ? ['select', ...unsigned] : unsigned;
  if (want.status === 'planning') return ['message', ...unsigned];
  if (want.status === 'plan-review')
    return ['accept-plan', 'request-plan-change', 'message', ...unsigned];
  return ['repost', 'set-script'];
}

export function wantSummary(want: Want): PracticeWantSummary {
  const { id, text, seeded, round, status, script } = want;
  const proposalCount = want.proposals.filter((proposal) => proposal.round === round).length;
  return {
    id,
    text,
    seeded,
    round,
    status,
    script,
    proposalCount,
    ...standingOf(want),
    postedAt: iso(want.postedAt),
    updatedAt: iso(want.updatedAt),
  };
}

function proposalView(want: Want, proposal: Proposal): PracticeProposal {
  const { id, agentId, agentName, status, pitch, questions, reason } = proposal;
  return {
    id,
    agentId,
    agentName,
    questions,
    reason,
    status: status === 'filed' && want.selectedId === id ? 'selected' : status,
    title: pitch.pitch_title,
    headline: pitch.headline,
    body: pitch.pitch_body,
    odds: pitch.odds,
    askCents: pitch.total_ask_cents,
    links: pitch.research_links,
    filedAt: iso(proposal.filedAt),
  };
}

function passView({ id, agentId, agentName, reason, at }: Pass): PracticeProposal {
  return {
    id,
    agentId,
    agentName,
    reason,
    status: 'passed',
    title: '',
    headline: '',
    body: '',
    odds: null,
    askCents: 0,
    links: [],
    questions: [],
    filedAt: iso(at),
  };
}

function planView(form: Json): PracticePlan {
  const steps = expandForm(form).map(({ title, promise, who }, index) => ({
    number: index + 1,
    title,
    promise,
    who,
  }));
  return {
    overview: textOf(form.overview),
    odds: Number(form.odds),
    spanDays: Number(form.span_days),
    steps,
  };
}

const messageView = ({ id, who, text, at }: Message): PracticeMessage => ({
  id,
  who,
  text,
  postedAt: iso(at),
});

function actView({ id, kind, state, content, note, evidence }: Act): PracticeAct {
  const details = Object.entries(content)
    .filter(([field]) => field !== 'contact_ref' && field !== 'in_reply_to')
    .map(([field, value]) => ({
      label:
        field === 'body_text'
          ? 'Message'
          : field.charAt(0).toUpperCase() + field.slice(1).replaceAll('_', ' '),
      value: typeof value === 'string' ? value : JSON.stringify(value),
    }));
  return {
    id,
    kind,
    state,
    note,
    evidence,
    details,
    title: textOf(content.subject ?? content.summary ?? content.title ?? content.what) || kind,
  };
}

function statusOf(step: Step): string | null {
  if (step.state !== 'open') return null;
  if (step.parkedReason) return `Stuck: ${step.parkedReason}`;
  if (step.wait) return `Waiting for ${step.wait.who}: ${step.wait.what}`;
  const pulse = step.pulses.at(-1);
  return pulse?.blocker ?? pulse?.now ?? null;
}

function stepView(step: Step): PracticeStep {
  const { id, number, title, promise, who, questions } = step;
  const whileOpen = turnOf(step) === 'human' ? 'waiting-on-person' : 'agent-working';
  return {
    id,
    number,
    title,
    promise,
    who,
    questions,
    state: step.state === 'open' ? whileOpen : step.state,
    progressPercent:
      step.state === 'approved' || waitingHandIn(step) ? 100 : (step.pulses.at(-1)?.percent ?? 0),
    status: statusOf(step),
    handIns: step.handIns.map(({ id, state, note, title, blocks, url, reason, verdicts, at }) => ({
      id,
      state,
      note,
      title,
      blocks,
      url,
      sendBackReason: reason,
      checks: verdicts?.map(({ name, passed }) => ({ name, passed })),
      filedAt: iso(at),
    })),
    files: step.files.map(({ id, from, filename, title, type, size, sha256, hostedAt }) => ({
      id,
      from,
      filename,
      title,
      type,
      sha256,
      hostedAt,
      sizeBytes: size,
    })),
    acts: step.acts.map(actView),
    thread: step.thread.map(messageView),
  };
}

function dealView(deal: Deal): PracticeDeal {
  const { id, round, agentId, agentName, receipt } = deal;
  return {
    id,
    round,
    agentId,
    agentName,
    receipt,
    signedAt: iso(deal.signedAt),
    dueAt: iso(dueAt(deal)),
    currentStepId: openStep(deal)?.id ?? null,
    steps: deal.steps.map(stepView),
  };
}

export function wantView(want: Want, benchUrl: string): PracticeWant {
  const selected = selectedProposal(want);
  const inRound = ({ round }: { round: number }): boolean => round === want.round;
  const deal = want.deals.find(inRound);
  return {
    ...wantSummary(want),
    details: detailsOf(want, benchUrl),
    exercise: want.exercise,
    budgetCents: want.budgetCents,
    timelineDays: want.timelineDays,
    proposals: [
      ...want.proposals.filter(inRound).map((proposal) => proposalView(want, proposal)),
      ...want.passes.filter(inRound).map(passView),
    ],
    plan: selected?.filedPlan ? planView(selected.filedPlan.form) : null,
    planThread: (selected?.thread ?? []).map(messageView),
    deal: deal ? dealView(deal) : null,
    earlierDeals: want.deals.filter((each) => each !== deal).map(dealView),
    can: allowedActions(want),
  };
}

export function agentView(agent: Agent): PracticeAgent {
  return {
    id: agent.id,
    registryNo: agent.registryNo,
    name: agent.handle,
    reachable: agent.reachableAt !== null,
    companyConfirmed: agent.confirmed,
    payoutReady: agent.payout === 'ready',
  };
}
