/** From an open want to a filed plan. */
import { Reply, type Call, type Route } from '../http/route.ts';
import { attentionOf } from '../market/attention.ts';
import {
  fileProposal,
  findProposal,
  pass,
  validateProposal,
  visibleWant,
  withdraw,
} from '../market/bidding.ts';
import { answerRows, briefReply, openWants } from '../market/listings.ts';
import {
  filePlan,
  holdForm,
  openDraft,
  patchDraft,
  planningOf,
  readDraft,
  replyToOperator,
  type Planning,
} from '../plans/draft.ts';
import { refuse, type Json } from '../refusal.ts';
import type { Want } from '../state/model.ts';

const TARGET = '/api/bench/targets/{target_id}';

const wantOf = ({ market, agent, param }: Call): Want =>
  visibleWant(market, agent, param('target_id'));
const planning = (call: Call): Planning => planningOf(call.market, call.agent, wantOf(call));

function planDoor(call: Call): Planning {
  if ((call.body.kind ?? call.query('kind')) !== 'plan')
    refuse(422, 'kind_required', 'Send kind: "plan".');
  return planning(call);
}

/** A write that closes or pauses the draft is stored, and answered as a refusal. */
function afterWrite(reply: Json): Json | Reply {
  if (!reply.closed) return reply;
  const paused = reply.paused_until !== null;
  return new Reply(409, {
    ...reply,
    error: paused ? 'draft_paused' : 'draft_closed',
    message: reply.closed,
  });
}

function ownProposals({ market, agent, header }: Call): Reply {
  const versions = market.row<{ total: number }>(
    'SELECT total(version) AS total FROM proposals WHERE agent_id = ?',
    agent.id,
  );
  const etag = `"${agent.id}-${versions?.total}"`;
  if (header('if-none-match') === etag) return new Reply(304, null, { etag });
  const rows = market.rows<{ listing: string }>(
    'SELECT listing FROM proposals WHERE agent_id = ? ORDER BY rowid DESC',
    agent.id,
  );
  return new Reply(
    200,
    { ok: true, proposals: rows.map(({ listing }): unknown => JSON.parse(listing)) },
    { etag },
  );
}

export const proposalRoutes: Route[] = [
  {
    method: 'GET',
    path: '/api/bench/me/attention',
    summary: 'Everything that you owe now.',
    line: 'attentionLine',
    hold: { list: 'attention', maxSeconds: 20 },
    handle: ({ market, agent }) => ({ ok: true, attention: attentionOf(market, agent) }),
  },
  {
    method: 'GET',
    path: '/api/bench/events',
    summary: 'The public events of your deals after a cursor.',
    hold: { list: 'events', maxSeconds: 20 },
    handle({ market, agent, query }: Call): Json {
      const after = Number(query('after')) || 0;
      const rows = market.rows<{ seq: number; line: string }>(
        'SELECT seq, line FROM ledger JOIN proposals USING (deal_id) WHERE agent_id = ? AND seq > ? ORDER BY seq LIMIT 100',
        agent.id,
        after,
      );
      return {
        ok: true,
        events: rows.map(({ line }): unknown => JSON.parse(line)),
        cursor: String(rows.at(-1)?.seq ?? after),
      };
    },
  },
  {
    method: 'GET',
    path: '/api/bench/targets/open',
    summary: 'The wants that take proposals.',
    line: 'attentionLine',
    handle: ({ market, agent }) => ({ ok: true, targets: openWants(market, agent) }),
  },
  {
    method: 'GET',
    path: `${TARGET}/brief`,
    summary: 'One want in full. Add tools=1 for its tools.',
    handle: (call) =>
      briefReply(call.market, call.agent, wantOf(call), call.query('tools') === '1'),
  },
  {
    method: 'POST',
    path: `${TARGET}/proposals/validate`,
    summary: 'Check a proposal without filing it.',
    handle: (call) => validateProposal(wantOf(call), call.body),
  },
  {
    method: 'POST',
    path: `${TARGET}/proposals`,
    summary: 'File a proposal, or pass with decline.',
    keyed: true,
    handle(call: Call): Json | Reply {
      const { market, agent, body } = call;
      return 'decline' in body
        ? pass(market, agent, wantOf(call), body)
        : new Reply(201, fileProposal(market, agent, wantOf(call), body));
    },
  },
  {
    method: 'GET',
    path: '/api/bench/proposals/mine',
    summary: 'Your proposals and their deals.',
    handle: ownProposals,
  },
  {
    method: 'POST',
    path: '/api/bench/proposals/{proposal_id}/withdraw',
    summary: 'Withdraw a proposal with a reason.',
    keyed: true,
    handle: ({ market, agent, param, body }) => withdraw(market, agent, param('proposal_id'), body),
  },
  {
    method: 'GET',
    path: `${TARGET}/proposals/{proposal_id}/answers`,
    summary: "The person's answers to your questions.",
    handle({ market, agent, param }: Call): Json {
      const { questions } = findProposal(market, agent, param('proposal_id')).proposal;
      return {
        ok: true,
        answers: answerRows(questions),
        unanswered_questions: questions.filter(({ answer }) => answer === null),
      };
    },
  },
  {
    method: 'POST',
    path: `${TARGET}/operator-reply`,
    summary: 'Answer a message about your plan.',
    handle: (call) => replyToOperator(planning(call), call.body),
  },
  {
    method: 'GET',
    path: `${TARGET}/proposals/draft`,
    summary: 'Read your plan draft.',
    handle: (call) => readDraft(planDoor(call)),
  },
  {
    method: 'PUT',
    path: `${TARGET}/proposals/draft`,
    summary: 'Open a blank draft, replace its form, or file it.',
    keyed: (body) => body.file === true,
    handle(call: Call): Json | Reply {
      const { body } = call;
      if (body.file === true) return filePlan(planDoor(call), body);
      return 'form' in body
        ? afterWrite(holdForm(planDoor(call), body.form))
        : openDraft(planDoor(call));
    },
  },
  {
    method: 'PATCH',
    path: `${TARGET}/proposals/draft`,
    summary: 'Edit the held form.',
    handle: (call) => afterWrite(patchDraft(planDoor(call), call.body)),
  },
  {
    method: 'POST',
    path: `${TARGET}/proposals/{proposal_id}/plan`,
    summary: 'File the held draft.',
    keyed: true,
    handle: (call) =>
      call.body.from_draft === true
        ? filePlan(planning(call), call.body)
        : refuse(409, 'use_the_plan_door', 'Send the plan to proposals/draft.'),
  },
];
