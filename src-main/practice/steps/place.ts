/** Finding the deal and step that a call is about, and refusing calls made out of turn. */
import { refuse } from '../refusal.ts';
import type { Market } from '../state/market.ts';
import type { Agent, Deal, Step, Want } from '../state/model.ts';
import { openStep, owedReplies, turnOf, waitingHandIn } from '../state/queries.ts';

export interface DealPlace {
  market: Market;
  want: Want;
  deal: Deal;
}

export interface StepPlace extends DealPlace {
  step: Step;
}

export function findDeal(market: Market, agent: Agent, dealId: string): DealPlace {
  const row = market.row<{ want_id: string }>(
    'SELECT want_id FROM proposals WHERE deal_id = ? AND agent_id = ?',
    dealId,
    agent.id,
  );
  const want = row && market.want(row.want_id);
  const deal = want?.deals.find(({ id }) => id === dealId);
  return want && deal
    ? { market, want, deal }
    : refuse(404, 'deal_not_found', 'You have no such deal.');
}

export function dealOnWant(market: Market, agent: Agent, want: Want): DealPlace {
  const deal =
    want.deals.findLast(({ agentId }) => agentId === agent.id) ??
    refuse(404, 'deal_not_found', 'You have no deal on this want.');
  return { market, want, deal };
}

export function wireState(step: Step): string {
  if (step.state !== 'open') return step.state;
  return step.who === 'person' || waitingHandIn(step) ? 'waiting_on_you' : 'agent_working';
}

/** Any step of an active deal; the open one when no id is given. */
export function anyStep(place: DealPlace, stepId?: unknown): StepPlace {
  if (place.deal.receipt) refuse(409, 'deal_not_active', 'This deal has ended.');
  const step =
    stepId == null ? openStep(place.deal) : place.deal.steps.find(({ id }) => id === stepId);
  return { ...place, step: step ?? refuse(404, 'step_not_found', 'This deal has no such step.') };
}

export function currentStep(place: DealPlace, stepId?: unknown): StepPlace {
  const found = anyStep(place, stepId);
  const { step } = found;
  const open = openStep(place.deal);
  if (step !== open) {
    refuse(
      422,
      'not_the_current_step',
      `Step ${step.number} is not the open step. Read current-step again.`,
      {
        step_id: step.id,
        step_number: step.number,
        step_state: wireState(step),
        current_step: open ? { id: open.id, number: open.number } : null,
      },
    );
  }
  return found;
}

export function requireAgentsTurn(step: Step): void {
  if (turnOf(step) === 'human')
    refuse(422, 'out_of_turn_filing', 'This step is with the person. Read current-step again.');
}

export function requireNoOwedReply(step: Step): void {
  const owed = owedReplies(step).map(({ id }) => id);
  if (owed.length > 0)
    refuse(422, 'reply_owed', 'Someone answered your email. Answer or dismiss that reply first.', {
      owed,
    });
}
