import type { AgentConfig } from '../../src-shared/config.ts';
import type { SpendTotal } from '../../src-shared/model.ts';
import type { Subject } from '../../src-shared/run.ts';
import type { Journal } from '../runtime/journal.ts';
import type { Storage } from '../runtime/storage.ts';

export type SpendLimits = AgentConfig['controls']['spend'] & { all_agents_day_usd?: number };

/** One cap, and how much of it is used. */
export interface Meter {
  cap: keyof SpendLimits;
  limit: number;
  used: number;
  /** The deal that a deal cap is about. */
  subject?: Pick<Subject, 'want' | 'round'>;
  estimated: boolean;
  /** True when `used` includes calls that reported no cost. */
  guessed?: boolean;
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

export function isNear({ used, limit }: Meter): boolean {
  return used >= limit * WARN_AT_SHARE - ROUNDING;
}

function usage({ cap, used, limit, estimated, guessed }: Meter): string {
  const guess = guessed ? ' That includes a guess for calls that brought no reply.' : '';
  if (cap === 'day_tokens')
    return `${used.toLocaleString('en-US')} of ${limit.toLocaleString('en-US')} tokens are used.${guess}`;
  const note = estimated ? ' On a subscription that is an estimate, and is not billed.' : '';
  return `$${used.toFixed(2)} of $${limit.toFixed(2)} is spent.${note}${guess}`;
}

export function capReached(meter: Meter): string {
  const remedy = meter.subject
    ? 'This deal waits until you raise the cap.'
    : 'The agent waits until you raise the cap or the day turns.';
  return `The ${CAP_NAMES[meter.cap]} is reached. ${usage(meter)} ${remedy}`;
}

function dealOf(journal: Journal, subject: Meter['subject']): { name?: string; isOver: boolean } {
  if (!subject) return { isOver: false };
  const [read] = journal.read({ ...subject, kinds: ['deal.want_read'], limit: 1 });
  const kinds = [
    'deal.signed',
    'deal.passed',
    'deal.withdrawn',
    'deal.lost',
    'deal.ended',
    'deal.closed',
    'deal.reopened',
  ] as const;
  const [latest] = journal.read({ ...subject, kinds, newestFirst: true, limit: 1 });
  return {
    name: read?.payload.want,
    isOver: latest !== undefined && !['deal.signed', 'deal.reopened'].includes(latest.kind),
  };
}

/** Keeps the inbox true to one meter: silent, nearly there, or reached. */
export function tellOwner({ inbox, journal }: Storage, meter: Meter): void {
  const { cap, subject } = meter;
  const prefix = `spend:${cap}:${subject ? `${subject.want}:${subject.round}:` : ''}`;
  if (!isNear(meter)) return inbox.clearAll(prefix);
  const { name, isOver } = dealOf(journal, subject);
  if (isOver) return inbox.clearAll(prefix);

  const reached = isUsedUp(meter);
  const key = `${prefix}${reached ? 'reached' : 'near'}`;
  const news = reached ? capReached(meter) : usage(meter);
  inbox.clearAll(prefix, [key]);
  inbox.raise({
    ...subject,
    key,
    kind: 'limit',
    title: reached ? `The ${CAP_NAMES[cap]} is reached` : `80% of the ${CAP_NAMES[cap]} is used`,
    body: name ? `${news}\nThe want: ${name}` : news,
    needsOwner: reached,
    data: { cap },
  });
}
