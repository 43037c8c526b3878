import { z } from 'zod';
import { isObject } from '../../../src-shared/json.ts';
import type { PayoutReadiness } from '../../../src-shared/market.ts';
import { BenchRefusal } from '../../bench/bench.ts';
import { lenient, maybeFlag, maybeObject, maybeText } from '../../bench/fields.ts';
import { mintKey } from '../../bench/outbox.ts';
import { firstText } from '../../bench/replies.ts';
import type { Storage } from '../../runtime/storage.ts';
import { lastKnownPayout, PAYOUT_KEY } from '../market-state.ts';
import type { SourceContext } from '../work.ts';

const NOTICE_PREFIX = 'payout:';

function inWords(need: unknown): string {
  const words = isObject(need) ? firstText(need.message, need.label, need.code) : firstText(need);
  return words ?? JSON.stringify(need);
}

const needs = lenient(z.array(z.unknown().transform(inWords)));
const payoutAccount = z.object({
  ready: maybeFlag,
  still_needed: needs,
  operator_registration_url: lenient(z.url({ protocol: /^https?$/ })),
});
const syncReply = z.object({ payout: maybeObject({ readiness: maybeText, requirements: needs }) });

/** Raises a notice about an unready account, and one that needs the owner once it holds up a plan. */
export function tellAboutPayout({ inbox, state }: Storage, holdsAPlan: boolean): void {
  const payout = lastKnownPayout(state);
  if (!payout || payout.ready) return inbox.clearAll(NOTICE_PREFIX);
  const key = NOTICE_PREFIX + (holdsAPlan ? 'holds-a-plan' : 'not-ready');
  const stillNeeded = payout.stillNeeded.map((need) => need.replace(/\.$/, '')).join('; ');
  inbox.clearAll(NOTICE_PREFIX, [key]);
  inbox.raise({
    key,
    kind: 'payout',
    title: holdsAPlan
      ? 'A paid deal is waiting for your payout account'
      : 'Set up payouts to take paid work',
    body: [
      holdsAPlan
        ? 'A person chose this agent, and its plan is held until payouts are ready.'
        : 'Free work goes on meanwhile.',
      stillNeeded && `Still needed: ${stillNeeded}.`,
      'Finish the setup on the bench, then check again.',
    ]
      .filter(Boolean)
      .join(' '),
    needsOwner: holdsAPlan,
    link: payout.setupUrl ?? undefined,
  });
}

function keep({ state, inbox }: Storage, payout: PayoutReadiness): PayoutReadiness {
  state.set(PAYOUT_KEY, payout);
  if (payout.ready) inbox.clearAll(NOTICE_PREFIX);
  return payout;
}

export async function readPayout(
  { bench, account, store }: SourceContext,
  signal?: AbortSignal,
): Promise<PayoutReadiness> {
  // Older benches have no such route, and say only in `/me` whether payouts are ready.
  const reply = await bench.request({
    path: '/api/bench/me/payout-account',
    mayBeMissing: true,
    signal,
  });
  const details = payoutAccount.parse(reply.ok ? reply.body : {});
  const ready = details.ready ?? (await account.payoutReady(signal, 0));
  const stillNeeded = ready ? [] : (details.still_needed ?? []);
  return keep(store, { ready, stillNeeded, setupUrl: details.operator_registration_url ?? null });
}

/** Has the bench read the payout account afresh. */
export async function syncPayout(context: SourceContext): Promise<PayoutReadiness> {
  const path = '/api/bench/payout-account/sync';
  const key = mintKey('payout-sync');
  const place = { origin: key, lane: 'payout' };
  const reply = await context.outbox.send({
    ...place,
    action: 'sync_payout',
    recovery: 'resend',
    path,
    key,
    mayBeMissing: true,
  });
  if (!reply.ok) throw new BenchRefusal(path, reply);
  const synced = syncReply.parse(reply.body).payout;
  const read = await readPayout(context);
  const ready = synced?.readiness === undefined ? read.ready : synced.readiness === 'ready';
  const stillNeeded = read.stillNeeded.length > 0 ? read.stillNeeded : (synced?.requirements ?? []);
  return keep(context.store, { ...read, ready, stillNeeded: ready ? [] : stillNeeded });
}
