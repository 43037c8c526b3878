import type { AgentConfig } from '../../src-shared/config.ts';
import type { SpendTotal } from '../../src-shared/model.ts';
import type { Subject } from '../../src-shared/run.ts';
import type { Inbox } from '../runtime/storage.ts';

export type SpendLimits = AgentConfig['controls']['spend'] & { all_agents_day_usd?: number };

/** One cap, and how much of it is used. */
export interface Meter {
  cap: keyof SpendLimits;
  limit: number;
  used: number;
  /** The deal that a deal cap is about. */
  subject?: Pick<Subject, 'want' | 'round'>;
  estimated: boolean;
}

const CAP_NAMES: Record<keyof SpendLimits, string> = {
  day_usd: 'daily spend cap',
  day_tokens: 'daily token cap',
  deal_usd: 'spend cap for one deal',
  all_agents_day_usd: 'daily cap over all agents',
};

const WARN_AT_SHARE = 0.8;

/** Sums of cents carry binary rounding error, which must not leave room for one more call. */
export const ROUNDING = 1e-9;

export function tokensOf({ inputTokens, outputTokens }: SpendTotal): number {
  return inputTokens + outputTokens;
}

export function isUsedUp({ used, limit }: Meter): boolean {
  return used >= limit - ROUNDING;
}

function usage({ cap, used, limit, estimated }: Meter): string {
  if (cap === 'day_tokens')
    return `${used.toLocaleString('en-US')} of ${limit.toLocaleString('en-US')} tokens are used.`;
  const note = estimated ? ' On a subscription that is an estimate, and is not billed.' : '';
  return `$${used.toFixed(2)} of $${limit.toFixed(2)} is spent.${note}`;
}

export function capReached(meter: Meter): string {
  const remedy = meter.subject
    ? 'This deal waits until you raise the cap.'
    : 'The agent waits until you raise the cap or the day turns.';
  return `The ${CAP_NAMES[meter.cap]} is reached. ${usage(meter)} ${remedy}`;
}

/** Keeps the inbox true to one meter: silent, nearly there, or reached. */
export function tellOwner(inbox: Inbox, meter: Meter): void {
  const { cap, subject, used, limit } = meter;
  const prefix = `spend:${cap}:${subject ? `${subject.want}:${subject.round}:` : ''}`;
  const reached = isUsedUp(meter);
  const key = `${prefix}${reached ? 'reached' : 'near'}`;
  const told = reached || used >= limit * WARN_AT_SHARE - ROUNDING;
  inbox.clearAll(prefix, told ? [key] : []);
  if (!told) return;
  inbox.raise({
    ...subject,
    key,
    kind: 'limit',
    title: reached ? `The ${CAP_NAMES[cap]} is reached` : `80% of the ${CAP_NAMES[cap]} is used`,
    body: reached ? capReached(meter) : usage(meter),
    needsOwner: reached,
    data: { cap },
  });
}
