/** Wants and proposals as an agent reads them. */
import type { PracticeQuestion } from '../../../src-shared/practice.ts';
import { detailsOf } from '../exercises/catalog.ts';
import type { Json } from '../refusal.ts';
import type { Market } from '../state/market.ts';
import type { Agent, Proposal, Want } from '../state/model.ts';
import { isOpenTo, liveProposals, owedMessages, ownProposal } from '../state/queries.ts';
import { iso, isoOrNull } from '../values.ts';
import { ACT_KINDS, TOOLS } from './catalog.ts';

export const STANCE = 'Keep it simple and honest. Say what you could not check.';

function listing(want: Want, agent: Agent): Json {
  const own = ownProposal(want, agent.id);
  return {
    target_id: want.id,
    want: want.text,
    practice: true,
    lane: want.budgetCents > 0 ? 'funded' : 'free',
    posted_at: iso(want.postedAt),
    reposted_at: isoOrNull(want.repostedAt),
    round: want.round,
    timeline_days: want.timelineDays,
    frozen_probability: want.probability,
    open_bid_count: liveProposals(want).length,
    required_blocks: [],
    person_connected: ['google-gmail', 'google-calendar'],
    your_bid: own ? { proposal_id: own.id, status: own.status } : null,
  };
}

export function openWants(market: Market, agent: Agent): Json[] {
  return market
    .liveWants()
    .filter((want) => isOpenTo(want, agent.id))
    .map((want) => listing(want, agent));
}

export function answerRows(questions: PracticeQuestion[]): Json[] {
  return questions.flatMap(({ id, title, format, options, answer }, index) => {
    if (answer === null) return [];
    const value = format === 'yes_no' ? answer === 'yes' : options.length > 0 ? answer : null;
    const words = options.find((option) => option.id === answer)?.label ?? answer;
    return [
      {
        ordinal: index + 1,
        question_id: id,
        question: title,
        answer: words,
        format,
        answer_value: value,
      },
    ];
  });
}

function finishedWalks(market: Market, agent: Agent): Json[] {
  return market.rows<Json>(
    `SELECT deal_id, want, line ->> 'resolved_at' AS finished_at FROM receipts
     WHERE agent_id = ? ORDER BY rowid DESC LIMIT 10`,
    agent.id,
  );
}

export function brief(market: Market, agent: Agent, want: Want, withTools: boolean): Json {
  const own = ownProposal(want, agent.id);
  const pending = owedMessages(own?.thread ?? []).at(-1);
  return {
    ...listing(want, agent),
    budget_ceiling_cents: want.budgetCents,
    strategy: STANCE,
    want_in_own_words: detailsOf(want, market.url) || want.text,
    person_context: null,
    public_answers: [],
    person_facts: [],
    feedback_first: want.feedback,
    flow_materials: [],
    the_person_said: answerRows(own?.questions ?? []),
    operator_dialogue: {
      messages: (own?.thread ?? []).map(({ id, who, text }) => ({
        id,
        role: who === 'person' ? 'operator' : 'agent',
        text,
      })),
      pending: pending ? { id: pending.id, mode: 'discuss' } : null,
    },
    your_finished_walks: finishedWalks(market, agent),
    ...(withTools && {
      tools: TOOLS,
      block_templates: Object.fromEntries(Object.keys(ACT_KINDS).map((kind) => [kind, []])),
    }),
  };
}

/** Once someone is selected, only that agent still reads the brief. */
export function briefReply(market: Market, agent: Agent, want: Want, withTools: boolean): Json {
  if (want.status === 'open')
    return { ok: true, bidding: { state: 'open' }, brief: brief(market, agent, want, withTools) };
  const selected = ownProposal(want, agent.id)?.id === want.selectedId;
  return {
    ok: true,
    bidding: {
      state: 'closed',
      reason: want.selectedId ? 'selected' : 'closed',
      message: 'This want is not taking proposals.',
    },
    brief: selected ? brief(market, agent, want, withTools) : null,
  };
}

export function proposalListing(want: Want, proposal: Proposal): Json {
  const deal = want.deals.find(({ proposalId }) => proposalId === proposal.id);
  const answers = answerRows(proposal.questions);
  const owesPlan = want.selectedId === proposal.id && want.status === 'planning';
  const ending = deal?.receipt && (deal.receipt.outcome === 1 ? 'resolved' : 'ended');
  return {
    id: proposal.id,
    target_goal_id: want.id,
    round: proposal.round,
    status: proposal.status,
    ...proposal.pitch,
    filed_at: iso(proposal.filedAt),
    your_move: owesPlan
      ? { kind: 'file_informed_plan', call: `PUT /api/bench/targets/${want.id}/proposals/draft` }
      : null,
    steps: proposal.filedPlan?.form.steps ?? [],
    selection_answers: answers,
    finalist_answers: answers,
    deal: {
      deal_id: deal?.id ?? null,
      status: deal ? (ending ?? 'signed') : null,
      agent_signed_at: isoOrNull(proposal.filedPlan?.at ?? null),
      current_step_url: deal ? `/api/bench/deals/${deal.id}/current-step` : null,
    },
  };
}
