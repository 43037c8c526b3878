import { InputError } from '../../../src-shared/failure.ts';
import type { JsonObject } from '../../../src-shared/json.ts';
import type { BenchReply } from '../../bench/bench.ts';
import { firstText } from '../../bench/replies.ts';
import type { ToolContext } from '../../runtime/capability.ts';
import { customerOf } from '../../runtime/deal-of.ts';
import type { EmailProvider } from '../../runtime/email-provider.ts';
import { MAY_HAVE_LANDED, NOT_THIS_DEALS } from '../prompts/mailbox.ts';
import { type SourceContext, wantLane } from '../work.ts';
import { type MailThreads, threadPath, type TiedThread } from './mail-threads.ts';

const lastActive = (thread: JsonObject): string =>
  firstText(thread.last_message_at, thread.updated_at, thread.created_at) ?? '';

const isUnread = (thread: JsonObject): boolean =>
  Boolean(thread.unread ?? thread.unread_count ?? true);

/**
 * The mailbox that the bench gives a company's agent. A goal has all of it, and a deal only its own
 * threads. New mail is an act on a step, not a send.
 */
export function createBenchMailbox({ outbox }: SourceContext, threads: MailThreads): EmailProvider {
  async function threadsOf({ run, signal }: ToolContext): Promise<TiedThread[]> {
    const customer = customerOf(run.subject);
    const all = await threads.all(signal);
    return customer ? all.filter(({ dealIds }) => dealIds.includes(customer.want)) : all;
  }

  /** Another's thread and one that does not exist get the same refusal. */
  async function requireOwn(id: string, context: ToolContext): Promise<void> {
    if (!customerOf(context.run.subject)) return;
    if (!(await threadsOf(context)).some((thread) => thread.id === id))
      throw new InputError('unknown-thread', NOT_THIS_DEALS);
  }

  return {
    repeatable: true,

    async list({ limit, unreadOnly }, context) {
      return (await threadsOf(context))
        .map(({ row }) => row)
        .filter((thread) => !unreadOnly || isUnread(thread))
        .sort((a, b) => lastActive(b).localeCompare(lastActive(a)))
        .slice(0, limit);
    },

    async read(id, context) {
      await requireOwn(id, context);
      return threads.read(id, context.signal);
    },

    async reply(id, text, context) {
      const { effectKey, run, signal } = context;
      // A reply that is in the outbox passed this check when it was written.
      if (!outbox.has(effectKey)) await requireOwn(id, context);
      // Never resent: a reply has no idempotency key, and the thread may hide it until it is approved.
      const landed = async (): Promise<BenchReply> => {
        const thread = await threads.read(id, signal);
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
