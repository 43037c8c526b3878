import { z } from 'zod';
import type { JsonObject } from '../../../src-shared/json.ts';
import { BenchRefusal, type BenchReply, parseReply, readBench } from '../../bench/bench.ts';
import { usableRows } from '../../bench/fields.ts';
import { firstText } from '../../bench/replies.ts';
import type { EmailProvider } from '../../runtime/email-provider.ts';
import { MAY_HAVE_LANDED } from '../prompts/mailbox.ts';
import { type SourceContext, wantLane } from '../work.ts';

const THREADS_PATH = '/api/agent-email/threads';
const MOST_THREADS = 100;

/** After one of these, a proposal's threads are never asked for again. */
const FINAL_REFUSALS = new Set([
  'PROPOSAL_NOT_ACTIVE',
  'PROPOSAL_NOT_ACCEPTED',
  'PROPOSAL_NOT_FOUND',
  'AGENT_NOT_ASSIGNED',
  'STEP_NOT_ACTIVE',
]);

const anyObject = z.looseObject({});
const threadList = z.object({ threads: usableRows(anyObject) });

const threadPath = (id: string): string =>
  `${THREADS_PATH}/${encodeURIComponent(id.toWellFormed())}`;

const lastActive = (thread: JsonObject): string =>
  firstText(thread.last_message_at, thread.updated_at, thread.created_at) ?? '';

const isUnread = (thread: JsonObject): boolean =>
  Boolean(thread.unread ?? thread.unread_count ?? true);

/** The mailbox that the bench gives a company's agent. New mail is an act on a step, not a send. */
export function createBenchMailbox({ bench, account, outbox }: SourceContext): EmailProvider {
  const closed = new Set<string>();

  async function threadsOf(
    proposal_id: string,
    limit: number,
    signal: AbortSignal,
  ): Promise<JsonObject[]> {
    const reply = await bench.request({
      path: THREADS_PATH,
      query: { proposal_id, limit },
      mayBeMissing: true,
      signal,
    });
    if (reply.ok) return parseReply(threadList, reply.body, THREADS_PATH).threads;
    if (!FINAL_REFUSALS.has(reply.code)) throw new BenchRefusal(THREADS_PATH, reply);
    closed.add(proposal_id);
    return [];
  }

  const read = (id: string, signal: AbortSignal): Promise<JsonObject> =>
    readBench(bench, { path: threadPath(id), mayBeMissing: true, signal }, anyObject);

  return {
    repeatable: true,

    async list({ limit, unreadOnly }, { signal }) {
      const threads: JsonObject[] = [];
      for (const { id, status } of await account.proposals(signal))
        if (status === 'accepted' && !closed.has(id))
          threads.push(...(await threadsOf(id, Math.min(limit, MOST_THREADS), signal)));
      return threads
        .filter((thread) => !unreadOnly || isUnread(thread))
        .sort((a, b) => lastActive(b).localeCompare(lastActive(a)))
        .slice(0, limit);
    },

    read: (id, { signal }) => read(id, signal),

    async reply(id, text, { effectKey, run, signal }) {
      // Never resent: a reply has no idempotency key, and the thread may hide it until it is approved.
      const landed = async (): Promise<BenchReply> => {
        const thread = await read(id, signal);
        return JSON.stringify(thread).includes(JSON.stringify(text.trim()))
          ? { ok: true, status: 200, body: thread, code: '', sentence: '' }
          : { ok: false, status: 0, body: {}, code: 'outcome_unknown', sentence: MAY_HAVE_LANDED };
      };
      const { subject } = run;
      const place = {
        origin: effectKey,
        lane: subject.want ? wantLane(subject.want) : 'email',
        subject,
        run: run.id,
      };
      const path = `${threadPath(id)}/reply`;
      const write = {
        action: 'reply_to_email',
        recovery: { landed },
        path,
        body: { body_text: text },
      };
      const { ok, body, code, sentence } = await outbox.send({ ...place, ...write }, signal);
      return ok ? body : { ...body, ok, code, message: sentence };
    },
  };
}
