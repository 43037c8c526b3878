/** The person's side over HTTP, for other processes, and the owner's page. */
import type { HonoRequest } from 'hono';
import type { OwnerAction, PersonAction, PracticePerson } from '../../../src-shared/practice.ts';
import { ownerPage } from '../record/pages.ts';
import { refuse } from '../refusal.ts';
import type { Market } from '../state/market.ts';
import { sha256, textOf } from '../values.ts';
import { readJson } from './dispatch.ts';
import { nextCommit } from './next-commit.ts';
import { Reply, typed } from './route.ts';

const CHANGES_HOLD_MS = 60_000;

interface PersonSide {
  market: Market;
  person: PracticePerson;
  secret: string;
}

async function answer(
  { market, person }: PersonSide,
  request: HonoRequest,
  gone: AbortSignal,
): Promise<object> {
  const body = await readJson(request);
  switch (request.param('call')) {
    case 'board':
      return person.board();
    case 'want':
      return person.want(textOf(body.wantId));
    case 'act':
      return person.act(body as PersonAction);
    case 'owner':
      return person.actAsOwner(body as OwnerAction);
    case 'file':
      return person.readFile(textOf(body.wantId), textOf(body.fileId));
    case 'changes':
      if (body.after === market.revision) await nextCommit(market, CHANGES_HOLD_MS, gone);
      return { revision: market.revision };
    default:
      return refuse(404, 'not_found', "The person's side has no such call.");
  }
}

export async function personReply(
  side: PersonSide,
  request: HonoRequest,
  gone: AbortSignal,
): Promise<Reply> {
  // Comparing hashes keeps the time taken from telling anything about the secret.
  if (sha256(request.header('authorization') ?? '') !== sha256(`Bearer ${side.secret}`)) {
    refuse(401, 'unauthorized', "The person's side needs the secret from the bench's own folder.");
  }
  return new Reply(200, { ...(await answer(side, request, gone)) });
}

export function ownerPageReply(market: Market, request: HonoRequest): Reply {
  return market.transact(() => {
    const agent =
      market.agents().find(({ ownerCode }) => ownerCode === request.param('code')) ??
      refuse(404, 'agent_not_found', 'There is no such agent.');
    if (request.method === 'POST') {
      agent.confirmed = true;
      if (agent.payout === 'missing') agent.payout = 'unsynced';
      market.effect('owner.set-up', agent.id, null);
    }
    return typed(ownerPage(agent), 'text/html; charset=utf-8');
  });
}
