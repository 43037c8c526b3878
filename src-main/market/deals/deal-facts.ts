import { z } from 'zod';
import type { DealEvents } from '../../../src-shared/events/deal.ts';
import type { JsonObject } from '../../../src-shared/json.ts';
import type { WantRound } from '../../../src-shared/market.ts';
import { statedOdds } from '../../../src-shared/odds.ts';
import { maybeNumber, maybeText } from '../../bench/fields.ts';
import type { Storage } from '../../runtime/storage.ts';
import { isoTime } from '../../system/clock.ts';

const DAY_MS = 86_400_000;
const LONGEST_TIMELINE_DAYS = 36_500;

const pitch = z.object({
  headline: maybeText,
  pitch_title: maybeText,
  pitch_body: maybeText,
  total_ask_cents: maybeNumber,
  odds: maybeNumber,
});

export function proposalMilestone(
  proposal: JsonObject,
  id: string | undefined,
): DealEvents['deal.proposed'] {
  const { headline, pitch_title, pitch_body, total_ask_cents, odds } = pitch.parse(proposal);
  return {
    proposal_id: id ?? null,
    headline: headline ?? pitch_title ?? 'Proposal',
    pitch: pitch_body ?? '',
    ask_cents: total_ask_cents ?? 0,
    odds: statedOdds(odds) ?? 0,
    proposal,
  };
}

/** The days that the agent's plan promised, or else that the want allowed. */
export function promisedDays({ journal }: Storage, { want, round }: WantRound): number | undefined {
  const newest = { want, round, newestFirst: true, limit: 1 };
  const [plan] = journal.read({ ...newest, kinds: ['deal.plan_filed'] });
  const [read] = journal.read({ ...newest, kinds: ['deal.want_read'] });
  return plan?.payload.span_days ?? read?.payload.timeline_days ?? undefined;
}

/** When a deal of so many days runs out, counted from its signing or, without that, from now. */
export function deadlineAfter(
  signedAt: string | undefined,
  days: number | undefined,
  now: number,
): string | null {
  if (!days || days < 0 || days > LONGEST_TIMELINE_DAYS) return null;
  return isoTime((Date.parse(signedAt ?? '') || now) + days * DAY_MS);
}
