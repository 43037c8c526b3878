/** How a deal moves: signing, opening and closing steps, and resolving. */
import { randomUUID } from 'node:crypto';
import { CONTACTS } from '../market/catalog.ts';
import { repost } from '../market/wants.ts';
import { expandForm } from '../plans/expand.ts';
import { appendEvent, publishReceipt } from '../record/receipts.ts';
import type { Json } from '../refusal.ts';
import type { Market } from '../state/market.ts';
import type {
  Act,
  Deal,
  HandIn,
  LoopItem,
  Proposal,
  Resolution,
  Step,
  Want,
} from '../state/model.ts';
import { liveProposals, openItems, openStep, turnOf, waitingHandIn } from '../state/queries.ts';
import { newId } from '../values.ts';

function countTurn({ clock }: Deal, now: number): void {
  if (clock.turn === 'agent') clock.agentMs += Math.max(0, now - clock.since);
  clock.since = now;
}

export function runClock(deal: Deal, now: number): void {
  const step = openStep(deal);
  if (!step || turnOf(step) === deal.clock.turn) return;
  countTurn(deal, now);
  deal.clock.turn = turnOf(step);
}

export function pickedContacts(deal: Deal): typeof CONTACTS {
  const picks =
    deal.steps
      .flatMap(({ questions }) => questions)
      .find(({ format }) => format === 'contact')
      ?.answer?.split(',') ?? [];
  return CONTACTS.filter(({ id }) => picks.includes(id));
}

export function addAct(
  step: Step,
  kind: string,
  content: Json,
  repeatItem: string | null,
  at: number,
): Act {
  const act: Act = {
    id: newId('a'),
    kind,
    state: 'held',
    content,
    repeatItem,
    note: null,
    error: null,
    evidence: null,
    correction: null,
    at,
    executedAt: null,
  };
  step.acts.push(act);
  return act;
}

export function addHandIn(
  step: Step,
  at: number,
  work: Pick<HandIn, 'kind' | 'note' | 'blocks'> & Partial<HandIn>,
): HandIn {
  const handIn: HandIn = {
    id: newId('r'),
    state: 'waiting',
    title: null,
    url: null,
    lastRound: false,
    proof: [],
    agentCost: null,
    reason: null,
    at,
    ...work,
  };
  step.handIns.push(handIn);
  step.wait = null;
  step.parkedReason = null;
  return handIn;
}

function loopItems(deal: Deal, step: Step): LoopItem[] {
  if (step.repeats?.cadence !== 'for_each') return [];
  const source = deal.steps.findLast(({ formStep }) => formStep === step.repeats?.ofStep);
  if (!source || source.contactCount > 0)
    return pickedContacts(deal).map(({ id, label }) => ({ item: id, label, status: 'open' }));
  const labels = (source.handIns.at(-1)?.blocks ?? []).flatMap((block) => {
    if (block.type === 'cards') return block.items.map((card) => Object.values(card)[0] ?? '');
    return block.type === 'bullets' ? block.items : [];
  });
  return labels.map((label, index) => ({ item: `item-${index + 1}`, label, status: 'open' }));
}

function conditionHolds(deal: Deal, { onlyIf }: Step): boolean {
  const earlier = deal.steps.filter(({ formStep }) => formStep === onlyIf?.step);
  if (!onlyIf) return true;
  const replied = earlier.some(({ replies }) => replies.length > 0);
  const done = earlier.every(({ state }) => state === 'approved');
  const saidNo = earlier.some(({ questions }) => questions.some(({ answer }) => answer === 'no'));
  const outcomes: Record<string, boolean> = {
    replied,
    no_reply: !replied,
    done,
    not_done: !done,
    yes: done && !saidNo,
    no: saidNo,
  };
  return outcomes[onlyIf.outcome] ?? true;
}

function fileDeclaredActs(deal: Deal, step: Step, now: number): void {
  if (!step.declared?.byPlatform) return;
  const { kind, content } = step.declared;
  const contacts = pickedContacts(deal);
  for (const item of step.items.length > 0 ? step.items.map((each) => each.item) : [null]) {
    const invitee = contacts.find(({ id }) => id === item) ?? contacts[0];
    addAct(
      step,
      kind,
      kind === 'meeting' ? { ...content, with: invitee?.email } : content,
      item,
      now,
    );
  }
}

function openNextStep(market: Market, want: Want, deal: Deal, satisfaction?: number): void {
  for (const step of deal.steps.filter(({ state }) => state === 'upcoming')) {
    step.state = conditionHolds(deal, step) ? 'open' : 'skipped';
    if (step.state === 'skipped') continue;
    step.items = loopItems(deal, step);
    fileDeclaredActs(deal, step, market.now());
    countTurn(deal, market.now());
    return;
  }
  resolveDeal(market, want, deal, 'delivered', null, satisfaction);
}

export function signDeal(market: Market, want: Want, proposal: Proposal, form: Json): void {
  const steps = expandForm(form).map((spec, index): Step => ({
    ...spec,
    id: newId('s'),
    number: index + 1,
    state: 'upcoming',
    approval: null,
    items: [],
    handIns: [],
    files: [],
    acts: [],
    replies: [],
    thread: [],
    pulses: [],
    wait: null,
    parkedReason: null,
  }));
  const deal: Deal = {
    id: randomUUID(),
    proposalId: proposal.id,
    agentId: proposal.agentId,
    agentName: proposal.agentName,
    round: want.round,
    askCents: proposal.pitch.total_ask_cents,
    timelineDays: Number(form.span_days),
    signedAt: market.now(),
    steps,
    clock: { turn: 'agent', since: market.now(), agentMs: 0 },
    receipt: null,
  };
  for (const other of liveProposals(want))
    other.status = other === proposal ? 'accepted' : 'rejected';
  for (const message of proposal.thread) message.owed = false;
  want.deals.push(deal);
  want.status = 'working';
  appendEvent(market, deal, 'deal.signed', { p_frozen: want.probability, steps: steps.length });
  openNextStep(market, want, deal);
}

export interface Approval {
  cause: 'person' | 'deemed' | 'actions_complete';
  satisfaction?: number;
}

export function closeStep(
  market: Market,
  want: Want,
  deal: Deal,
  step: Step,
  { cause, satisfaction }: Approval,
): void {
  step.state = 'approved';
  step.approval = { at: market.now(), cause };
  appendEvent(market, deal, 'step.approved', { step: step.number, cause });
  openNextStep(market, want, deal, satisfaction);
}

/** A loop reopens after each approval until its items or its rounds are done. */
export function approveHandIn(
  market: Market,
  want: Want,
  deal: Deal,
  step: Step,
  approval: Approval,
): void {
  const handIn = waitingHandIn(step);
  if (!handIn) return;
  handIn.state = 'approved';
  const [item, ...later] = openItems(step);
  if (item) item.status = 'done';
  const approved = step.handIns.filter(({ state }) => state === 'approved').length;
  const moreRounds =
    step.repeats?.cadence === 'rounds' && !handIn.lastRound && approved !== step.repeats.total;
  if (later.length === 0 && !moreRounds) closeStep(market, want, deal, step, approval);
}

/** Anything but a delivery or a lapse puts the want back on the board for a new round. */
export function resolveDeal(
  market: Market,
  want: Want,
  deal: Deal,
  resolution: Resolution,
  reason: string | null,
  satisfaction?: number,
): void {
  countTurn(deal, market.now());
  const step = openStep(deal);
  if (step) step.state = 'failed';
  deal.receipt = publishReceipt(market, want, deal, resolution, satisfaction ?? null);
  want.feedback = reason;
  if (resolution === 'delivered') want.status = 'delivered';
  else if (resolution === 'lapsed') want.status = 'closed';
  else repost(market, want);
  market.effect('deal.resolved', deal.agentId, want.id, { deal_id: deal.id, resolution });
}
