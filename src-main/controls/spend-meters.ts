import type { AgentConfig } from '../../src-shared/config.ts';
import { formatGuess } from '../../src-shared/format.ts';
import { type SpendTotal, tokensOf } from '../../src-shared/model.ts';
import type { Subject } from '../../src-shared/run.ts';
import { type Cap, type CapUse, isUnbilled, RESERVE_PERCENT } from '../../src-shared/spend.ts';
import type { Journal } from '../runtime/journal.ts';
import type { Storage } from '../runtime/storage.ts';

export type SpendLimits = AgentConfig['controls']['spend'] & { all_agents_day_usd?: number };

export interface Meter extends CapUse {
  /** The deal that a deal cap is about. */
  subject?: Pick<Subject, 'want' | 'round'>;
  /** The agent's own calls that count against it. */
  spend: SpendTotal;
}

const CAP_NAMES: Record<Cap, string> = {
  day_usd: 'daily spend cap',
  day_tokens: 'daily token cap',
  deal_usd: 'spend cap for one deal',
  all_agents_day_usd: 'daily cap over all agents',
};

const WARN_AT_SHARE = 0.8;

/** Sums of cents carry binary rounding error, which must not leave room for one more call. */
export const ROUNDING = 1e-9;

/** The meters of the daily caps that are set. */
export function dailyMeters(
  limits: SpendLimits,
  spend: SpendTotal,
  ofAllAgents: () => number,
): Meter[] {
  const { day_usd, day_tokens, all_agents_day_usd: shared } = limits;
  const meters: Meter[] = [];
  if (day_usd !== undefined)
    meters.push({ cap: 'day_usd', limit: day_usd, used: spend.usd, spend });
  if (day_tokens !== undefined)
    meters.push({ cap: 'day_tokens', limit: day_tokens, used: tokensOf(spend), spend });
  if (shared !== undefined)
    meters.push({ cap: 'all_agents_day_usd', limit: shared, used: ofAllAgents(), spend });
  return meters;
}

/** The meter as a bid sees it: a daily cap ends where the reserve for deals begins. */
export function lessReserve(
  meter: Meter,
  { reserve_percent = RESERVE_PERCENT }: SpendLimits,
): Meter {
  return meter.subject ? meter : { ...meter, limit: meter.limit * (1 - reserve_percent / 100) };
}

export function isUsedUp({ used, limit }: CapUse): boolean {
  return used >= limit - ROUNDING;
}

export function isNear({ used, limit }: Meter): boolean {
  return used >= limit * WARN_AT_SHARE - ROUNDING;
}

function usage({ cap, used, limit, spend }: Meter): string {
  const guessed = formatGuess(spend, cap === 'day_tokens');
  const guess = guessed && `, ${guessed} for calls that reported no cost`;
  if (cap === 'day_tokens')
    return `${used.toLocaleString('en-US')} of ${limit.toLocaleString('en-US')} tokens are used${guess}.`;
  const note = isUnbilled(spend)
    ? ' On a subscription that is an estimate, and is not billed.'
    : '';
  return `$${used.toFixed(2)} of $${limit.toFixed(2)} is spent${guess}.${note}`;
}

export function capReached(meter: Meter): string {
  const remedy = meter.subject
    ? 'This deal waits until you raise the cap.'
    : 'The agent waits until you raise the cap or the day turns.';
  return `The ${CAP_NAMES[meter.cap]} is reached. ${usage(meter)} ${remedy}`;
}

export function reserveReached({ cap }: Meter): string {
  return `No more bids today: what is left of the ${CAP_NAMES[cap]} is kept for signed deals.`;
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
