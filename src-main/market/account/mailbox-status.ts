import { z } from 'zod';
import type { AgentConfig } from '../../../src-shared/config.ts';
import type { Tick } from '../../../src-shared/onboarding.ts';
import type { Bench } from '../../bench/bench.ts';
import { maybeObject, maybeText } from '../../bench/fields.ts';
import type { Me } from '../../bench/identity.ts';
import type { ConfigChanges } from '../../config/save.ts';

const mailboxReply = z.object({ mailbox: maybeObject({ address: maybeText }) });

export function isMailboxPending({ email }: AgentConfig): boolean {
  return email.provider === 'book_of_houses' && email.status === 'pending_provisioning';
}

/** Company verification holds up the mailbox and nothing else. */
export async function checkMailbox(
  bench: Bench,
  config: AgentConfig,
  me: Me,
  signal?: AbortSignal,
): Promise<{ tick: Tick; changes: ConfigChanges }> {
  const ready = { toll_bench: { status: 'READY' } };
  const none: Tick = { state: 'skipped', detail: 'This agent has no mailbox.' };
  const hasAddress = (address: string): Tick => ({
    state: 'ok',
    detail: `Its address is ${address}.`,
  });
  if (!isMailboxPending(config)) {
    return { tick: config.email.address ? hasAddress(config.email.address) : none, changes: ready };
  }

  const reply = await bench.request({
    path: '/api/agent-email/mailbox',
    mayBeMissing: true,
    signal,
  });
  const address = reply.ok ? mailboxReply.parse(reply.body).mailbox?.address : undefined;
  const confirmed = me.responsible_party_contact?.confirmed !== false;
  if (!address && (confirmed || reply.code === 'COMPANY_URL_REQUIRED')) {
    return { tick: none, changes: { ...ready, email: { status: 'ineligible' } } };
  }
  if (address && confirmed) {
    const email = { status: 'provisioned', address } as const;
    return { tick: hasAddress(address), changes: { ...ready, email } };
  }
  const recipient = config.email.verification_recipient ?? 'the responsible party';
  return {
    tick: {
      state: 'waiting',
      detail: `The mailbox opens once the email sent to ${recipient} is confirmed. The agent can work meanwhile.`,
    },
    changes: { toll_bench: { status: 'WAITING_FOR_COMPANY_VERIFICATION' } },
  };
}
