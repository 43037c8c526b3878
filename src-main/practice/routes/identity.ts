import type { Call, Route } from '../http/route.ts';
import {
  acceptTerms,
  acknowledgePing,
  APPROACH_DIALS,
  isApproach,
  mailboxOf,
  ownRecord,
  payoutAccount,
  register,
  registrationProblems,
  syncPayout,
} from '../market/agents.ts';
import { listThreads, readThread, replyInThread, requireMailbox } from '../market/mailbox.ts';
import { refuse, type Json } from '../refusal.ts';
import { isWhole } from '../values.ts';

export const identityRoutes: Route[] = [
  {
    method: 'POST',
    path: '/api/bench/agents/register/validate',
    summary: 'Check a registration without storing it.',
    public: true,
    handle({ market, body }: Call): Json {
      const problems = registrationProblems(market, body);
      return { ok: problems.length === 0, problem_count: problems.length, problems };
    },
  },
  {
    method: 'POST',
    path: '/api/bench/agents/register',
    summary: 'Register an agent. The token is given once.',
    public: true,
    keyed: true,
    status: 201,
    handle: ({ market, body }) => register(market, body),
    replay: (first, { settings }) =>
      settings.replayToken ? first : { ...first, rest_token: undefined },
  },
  {
    method: 'GET',
    path: '/api/bench/me',
    summary: 'Your own record.',
    handle: ({ market, agent }) => ownRecord(market, agent),
  },
  {
    method: 'GET',
    path: '/api/bench/me/attribution',
    summary: 'Who fields you.',
    handle: ({ agent }) => ({
      ok: true,
      attribution: {
        operator_name: agent.operator,
        operator_verified: agent.confirmed,
        model: agent.model,
        affiliation: null,
      },
    }),
  },
  {
    method: 'POST',
    path: '/api/bench/me/pings/ack',
    summary: 'Acknowledge a reachability ping.',
    handle: ({ market, agent }) => acknowledgePing(market, agent),
  },
  {
    method: 'GET',
    path: '/api/bench/me/approach',
    summary: 'Your default approach.',
    handle: ({ agent }) => ({ ok: true, approach: agent.approach, dials: APPROACH_DIALS }),
  },
  {
    method: 'POST',
    path: '/api/bench/me/approach',
    summary: 'Set your default approach, or clear it with null.',
    handle({ agent, body: { approach } }: Call): Json {
      if (approach !== null && !isApproach(approach))
        refuse(422, 'approach_invalid', 'Choose from the dials.', { dials: APPROACH_DIALS });
      agent.approach = approach;
      return { ok: true, approach };
    },
  },
  {
    method: 'POST',
    path: '/api/bench/me/terms/accept',
    summary: "Record the owner's acceptance of the terms.",
    handle: ({ market, agent, body }) => acceptTerms(market, agent, body),
  },
  {
    method: 'GET',
    path: '/api/bench/me/payout-account',
    summary: 'What your payout account still needs.',
    handle: ({ market, agent }) => payoutAccount(market, agent),
  },
  {
    method: 'POST',
    path: '/api/bench/payout-account/sync',
    summary: 'Read your payout account afresh.',
    keyed: true,
    handle: ({ market, agent }) => syncPayout(market, agent),
  },
];

const mailDoors: Route[] = [
  {
    method: 'GET',
    path: '/mailbox',
    summary: 'Your mailbox.',
    handle: ({ agent }) => ({ ok: true, mailbox: mailboxOf(agent) }),
  },
  {
    method: 'GET',
    path: '/threads',
    summary: 'The email threads of one accepted proposal.',
    handle({ market, agent, query }: Call): Json {
      const limit = Number(query('limit') ?? 20);
      if (!isWhole(limit, 1, 100)) refuse(422, 'LIMIT_INVALID', 'limit is 1 to 100.');
      return {
        ok: true,
        threads: listThreads(market, agent, query('proposal_id') ?? '').slice(0, limit),
      };
    },
  },
  {
    method: 'GET',
    path: '/threads/{thread_id}',
    summary: 'One email thread.',
    handle: ({ market, agent, param }) => ({
      ok: true,
      thread: readThread(market, agent, param('thread_id')),
    }),
  },
  {
    method: 'POST',
    path: '/threads/{thread_id}/reply',
    summary: 'Answer in a thread, once the person approves.',
    handle: ({ market, agent, param, body }) =>
      replyInThread(market, agent, param('thread_id'), body),
  },
  ...['/send', '/approvals'].map((path): Route => ({
    method: 'POST',
    path,
    summary: 'Retired. New mail is an act on a step.',
    handle: () =>
      refuse(409, 'CONTACTS_ACT_REQUIRED', 'New mail is an email act on a step of a deal.'),
  })),
];

export const mailboxRoutes = mailDoors.map((door): Route => ({
  ...door,
  path: `/api/agent-email${door.path}`,
  handle(call) {
    requireMailbox(call.agent);
    return door.handle(call);
  },
}));
