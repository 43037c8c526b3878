/** The market as items. The shapes here are stand-ins: the real bench's are not published. */
import { hasCurrentTerms } from '../market/agents.ts';
import { brief } from '../market/listings.ts';
import { draftReply, isPaused } from '../plans/draft-reply.ts';
import { blankDraft } from '../plans/draft.ts';
import type { Json } from '../refusal.ts';
import type { Market } from '../state/market.ts';
import type { Agent, Deal, Proposal, Want } from '../state/model.ts';
import {
  activeDeal,
  dueAt,
  isOpenTo,
  openStep,
  owedMessages,
  owedReplies,
  ownProposal,
  roundsUsed,
  selectedProposal,
  turnOf,
} from '../state/queries.ts';
import { currentStepReply } from '../steps/current-step.ts';
import { downloadRow, filesOf } from '../steps/files.ts';
import type { ItemKind } from '../texts/items.ts';
import { TERMS } from '../texts/guide.ts';
import { iso, MINUTE, sha256 } from '../values.ts';

/** One thing that the agent should do now. */
export interface Offer {
  /** Names the work; the item's id comes from it. */
  key: string;
  kind: ItemKind;
  /** When this changes, the item is delivered again. */
  state: string;
  about: {
    want_id?: string;
    target_id?: string;
    proposal_id?: string;
    deal_id?: string;
    step_id?: string;
    message_id?: string;
    round?: number;
  };
  dueAt?: string;
  context(): Json;
}

const SEEDED_OFFER_EVERY = 5 * MINUTE;

const aboutWant = (want: Want): Offer['about'] => ({
  want_id: want.id,
  target_id: want.id,
  round: want.round,
});

function proposalOffer(market: Market, agent: Agent, want: Want): Offer {
  return {
    key: `propose:${want.id}:${want.round}`,
    kind: 'proposal_request',
    state: '',
    about: aboutWant(want),
    context: () => ({
      brief: brief(market, agent, want, true),
      payout_ready: agent.payout === 'ready',
    }),
  };
}

function planOffers(market: Market, agent: Agent, want: Want, proposal: Proposal): Offer[] {
  const about = { ...aboutWant(want), proposal_id: proposal.id };
  const message = owedMessages(proposal.thread).at(-1);
  if (message) {
    const context = (): Json => ({
      line: message.text,
      brief: brief(market, agent, want, false),
      plan: proposal.draft?.form ?? null,
    });
    return [
      {
        key: `message:${message.id}`,
        kind: 'message',
        state: '',
        about: { ...about, message_id: message.id },
        context,
      },
    ];
  }
  const draft = proposal.draft ?? blankDraft(want.updatedAt);
  const unpaid = proposal.pitch.total_ask_cents > 0 && agent.payout !== 'ready';
  if (want.status !== 'planning' || unpaid || isPaused(draft, market.now())) return [];
  const kind = draft.fixKey ? 'plan_fix' : 'plan_request';
  return [
    {
      key: `${kind}:${proposal.id}:${proposal.thread.length}`,
      kind,
      state: '',
      about,
      context: () => ({
        brief: brief(market, agent, want, true),
        draft: draftReply(want, proposal, draft, market.now()),
        change_request: proposal.changeRequest,
      }),
    },
  ];
}

function stepContext(market: Market, want: Want, deal: Deal): Json {
  const files = deal.steps.flatMap((step) =>
    step.files.map((file) => ({
      ...downloadRow(deal, file),
      from: file.from,
      step: step.number,
      ask: null,
      asked: step.title,
    })),
  );
  return {
    ...currentStepReply({ market, want, deal }, false),
    inputs: { files, files_count: files.length },
  };
}

function dealOffers(market: Market, want: Want, deal: Deal): Offer[] {
  const about = { ...aboutWant(want), proposal_id: deal.proposalId, deal_id: deal.id };
  const messages = deal.steps.flatMap((step): Offer[] => {
    const owed = owedMessages(step.thread);
    const newest = owed.at(-1);
    if (!newest) return [];
    const context = (): Json => ({
      line: owed.map(({ text }) => text).join('\n\n'),
      want: want.text,
      step: { number: step.number, title: step.title, outcome_promise: step.promise },
    });
    return [
      {
        key: `message:${newest.id}`,
        kind: 'message',
        state: '',
        about: { ...about, step_id: step.id, message_id: newest.id },
        context,
      },
    ];
  });
  const step = openStep(deal);
  if (messages.length > 0 || !step || (turnOf(step) !== 'agent' && owedReplies(step).length === 0))
    return messages;
  return [
    {
      key: `step:${step.id}:${roundsUsed(step)}`,
      kind: 'step',
      state: JSON.stringify([
        step.acts.map(({ state }) => state),
        step.replies.length,
        filesOf(deal).length,
      ]),
      about: { ...about, step_id: step.id },
      dueAt: iso(dueAt(deal)),
      context: () => stepContext(market, want, deal),
    },
  ];
}

/** Shipped wants that nobody asked for come one at a time, at the pace of a scan, while the agent is idle. */
function seededOffer(
  market: Market,
  agent: Agent,
  candidates: Offer[],
  isOut: (key: string) => boolean,
  idle: boolean,
): Offer[] {
  const out = candidates.filter(({ key }) => isOut(key));
  const rested = market.now() - (agent.lastSeededOfferAt ?? -Infinity) >= SEEDED_OFFER_EVERY;
  const next = candidates.find(({ key }) => !isOut(key));
  if (!next || !idle || !rested) return out;
  agent.lastSeededOfferAt = market.now();
  return [...out, next];
}

export function offersFor(market: Market, agent: Agent, isOut: (key: string) => boolean): Offer[] {
  const { termsVersion } = market.settings;
  const offers: Offer[] = [];
  if (!hasCurrentTerms(market, agent))
    offers.push({
      key: `terms:${termsVersion}`,
      kind: 'terms',
      state: '',
      about: {},
      context: () => ({ version: termsVersion, ...TERMS }),
    });
  if (agent.reachableAt === null)
    return [
      ...offers,
      { key: `ping:${agent.acks}`, kind: 'ping', state: '', about: {}, context: () => ({}) },
    ];
  const wants = market.liveWants();
  for (const want of wants) {
    const proposal = selectedProposal(want);
    if (proposal?.agentId !== agent.id) continue;
    const deal = activeDeal(want);
    offers.push(
      ...(deal ? dealOffers(market, want, deal) : planOffers(market, agent, want, proposal)),
    );
  }
  const unanswered = wants.filter(
    (want) => isOpenTo(want, agent.id) && !ownProposal(want, agent.id),
  );
  const isAsked = ({ seeded, invite }: Want): boolean => !seeded || invite;
  offers.push(...unanswered.filter(isAsked).map((want) => proposalOffer(market, agent, want)));
  const shipped = unanswered
    .filter((want) => !isAsked(want))
    .map((want) => proposalOffer(market, agent, want));
  offers.push(...seededOffer(market, agent, shipped, isOut, offers.length === 0));
  for (const notice of agent.notices) {
    const kind = notice.kind === 'task' ? 'task' : 'notice';
    offers.push({
      key: `notice:${sha256(JSON.stringify(notice))}`,
      kind,
      state: '',
      about: {},
      context: () => notice,
    });
  }
  return offers;
}
