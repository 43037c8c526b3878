import { z } from 'zod';
import { InputError } from '../../src-shared/failure.ts';
import { type Capability, defineCapability } from '../runtime/capability.ts';
import type { EmailProvider } from '../runtime/email-provider.ts';

const PROPOSE_INSTEAD =
  'New mail needs the approval of the person you work for. Propose an email act with ' +
  'toll_bench.propose_act during a step of a deal; the bench sends it once they approve.';

const words = z.string().trim().min(1);

// Taken so that a call written for the Python harness still fits. The harness keys every write.
const ignoredKey = z.string().optional();

/** `email.*` over a mailbox. */
export function emailTools(mailbox: EmailProvider): Capability[] {
  const repeatable = mailbox.repeatable ?? false;
  return [
    defineCapability({
      name: 'email.list',
      description: 'List the threads in your mailbox.',
      reach: 'read-only',
      input: z.strictObject({
        limit: z.int().min(1).max(100).default(20),
        unread_only: z.boolean().default(false),
      }),
      async execute({ limit, unread_only: unreadOnly }, context) {
        const messages = await mailbox.list({ limit, unreadOnly }, context);
        return { output: { messages: messages.slice(0, limit) } };
      },
    }),
    defineCapability({
      name: 'email.read',
      description: 'Read one thread.',
      reach: 'read-only',
      input: z.strictObject({ message_id: words }),
      execute: async ({ message_id: id }, context) => ({ output: await mailbox.read(id, context) }),
    }),
    defineCapability({
      name: 'email.reply',
      description: 'Reply in a thread.',
      reach: 'outside',
      repeatable,
      input: z.strictObject({ message_id: words, text: words, idempotency_key: ignoredKey }),
      execute: async ({ message_id: id, text }, context) => ({
        output: await mailbox.reply(id, text, context),
      }),
    }),
    defineCapability({
      name: 'email.send',
      description: mailbox.send ? 'Send a new email.' : `Sends nothing. ${PROPOSE_INSTEAD}`,
      reach: 'outside',
      repeatable: repeatable || !mailbox.send,
      protectedWrite: true,
      input: z.strictObject({
        to: z.array(words).min(1),
        subject: words,
        text: words,
        idempotency_key: ignoredKey,
        attachment_file_ids: z.array(words).max(5).default([]),
      }),
      async execute({ to, subject, text, attachment_file_ids: attachmentFileIds }, context) {
        if (!mailbox.send) throw new InputError('act-required', PROPOSE_INSTEAD);
        return { output: await mailbox.send({ to, subject, text, attachmentFileIds }, context) };
      },
    }),
  ];
}
