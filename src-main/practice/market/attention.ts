/** What an agent owes right now, derived afresh from the market on every poll. */
import type { Json } from '../refusal.ts';
import type { Market } from '../state/market.ts';
import type { Agent, Deal, Want } from '../state/model.ts';
import {
  activeDeal,
  isOpenTo,
  openStep,
  owedMessages,
  owedReplies,
  owesDeclaredAct,
  ownProposal,
  selectedProposal,
  turnOf,
} from '../state/queries.ts';
import { iso } from '../values.ts';

const RANKED = [
  'unanswered_message',
  'act_correction',
  'deal_step',
  'sign_deal',
  'file_informed_plan',
  'goal_check',
  'reachability_ping',
];

function rankOf({ kind }: Json): number {
  const rank = RANKED.indexOf(String(kind));
  return rank < 0 ? RANKED.length : rank;
}

function dealEntries(market: Market, want: Want, deal: Deal): Json[] {
  const about = {
    target_id: want.id,
    proposal_id: deal.proposalId,
    deal_id: deal.id,
    round: deal.round,
  };
  const door = `/api/bench/deals/${deal.id}`;
  const entries: Json[] = [];
  for (const { id, thread } of deal.steps) {
    const message = owedMessages(thread).at(-1);
    if (!message) continue;
    entries.push({
      kind: 'unanswered_message',
      your_move: "Answer the person's message.",
      call: `POST ${door}/steps/${id}/messages`,
      ...about,
      step_id: id,
      message_id: message.id,
      waiting_since: iso(message.at),
    });
  }
  const step = openStep(deal);
  if (!step) return entries;
  const onStep = {
    call: `GET ${door}/current-step`,
    ...about,
    step_id: step.id,
    waiting_since: iso(deal.clock.since),
  };
  const corrected = step.acts.find(({ correction }) => correction);
  if (corrected) {
    entries.push({
      kind: 'act_correction',
      your_move: 'Refile the act with its corrected source.',
      ...onStep,
      act_id: corrected.id,
      repeat_item: corrected.repeatItem,
      correction: corrected.correction,
    });
  } else if (
    turnOf(step) === 'agent' &&
    step.acts.at(-1)?.state === 'sent_back' &&
    owesDeclaredAct(step)
  ) {
    entries.push({
      kind: 'draft_sent_back',
      your_move: 'The person sent your act back. File a changed one.',
      ...onStep,
    });
  } else if (
    turnOf(step) === 'agent' ||
    owedReplies(step).length > 0 ||
    market.settings.listOthersTurns
  ) {
    entries.push({
      kind: 'deal_step',
      your_move: `Work step ${step.number}: ${step.title}`,
      ...onStep,
    });
  }
  return entries;
}

function wantEntries(market: Market, agent: Agent, want: Want): Json[] {
  if (want.invite && isOpenTo(want, agent.id) && !ownProposal(want, agent.id)) {
    return [
      {
        kind: 'everyone_post_invited',
        your_move: 'A new want invites your proposal.',
        target_id: want.id,
        round: want.round,
      },
    ];
  }
  const proposal = selectedProposal(want);
  if (proposal?.agentId !== agent.id) return [];
  const deal = activeDeal(want);
  if (deal) return dealEntries(market, want, deal);
  const message = owedMessages(proposal.thread).at(-1);
  if (want.status !== 'planning' && !message) return [];
  return [
    {
      kind: 'file_informed_plan',
      your_move: message
        ? 'Answer the message about your plan.'
        : 'You were selected. File your plan.',
      call: `PUT /api/bench/targets/${want.id}/proposals/draft`,
      target_id: want.id,
      proposal_id: proposal.id,
      round: want.round,
      message_id: message?.id ?? null,
      change_request: proposal.changeRequest,
    },
  ];
}

export function attentionOf(market: Market, agent: Agent): Json[] {
  const ping = {
    kind: 'reachability_ping',
    your_move: 'Acknowledge the ping.',
    call: 'POST /api/bench/me/pings/ack',
  };
  return [
    ...(agent.reachableAt === null ? [ping] : []),
    ...market.liveWants().flatMap((want) => wantEntries(market, agent, want)),
    ...agent.notices,
  ].sort((a, b) => rankOf(a) - rankOf(b));
}
