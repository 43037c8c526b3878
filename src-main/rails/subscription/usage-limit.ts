import { Failure } from '../../../src-shared/failure.ts';

const MINUTE_MS = 60_000;
const DAY_MINUTES = 24 * 60;

const STATED_TIME =
  /(?:resets|again at) (?:(?<date>[a-z]{3,9} \d{1,2})(?:st|nd|rd|th)?,? (?<year>\d{4})?,? ?(?:at )?)?(?<hour>\d{1,2})(?::(?<minute>\d\d))?\s?(?<half>[ap]m)(?: \((?<zone>[\w/+-]+)\))?/i;

/** What a wall clock in the zone shows, as if that were UTC. An unknown zone counts as ours. */
function wallClock(now: number, timeZone: string | undefined): number {
  try {
    return Date.parse(`${new Date(now).toLocaleString('sv', { timeZone }).replace(' ', 'T')}Z`);
  } catch {
    return wallClock(now, undefined);
  }
}

/** The moment that words like "resets 6:18am (UTC)" or "again at Dec 27th, 2026 6:20 AM" name. */
function statedReset(text: string, now: number): number | undefined {
  const stated = STATED_TIME.exec(text)?.groups;
  if (!stated) return undefined;
  const hour = (Number(stated.hour) % 12) + (stated.half?.toLowerCase() === 'pm' ? 12 : 0);
  // The seconds are left out, so the limit may last to the end of that minute.
  const minutes = hour * 60 + Number(stated.minute ?? 0) + 1;
  const wall = wallClock(now, stated.zone);
  if (!stated.date) {
    const day = DAY_MINUTES * MINUTE_MS;
    return now + ((minutes * MINUTE_MS - (wall % day) + day) % day);
  }
  const year = Number(stated.year ?? new Date(wall).getUTCFullYear());
  const ahead = [year, year + 1]
    .map((candidate) => Date.parse(`${stated.date} ${candidate} UTC`) + minutes * MINUTE_MS - wall)
    .find((wait) => wait > 0 && wait < 40 * DAY_MINUTES * MINUTE_MS);
  return ahead && now + ahead;
}

export function usageLimit(plan: string, said: string, now: number, resetsAt?: number): Failure {
  const retryAt = resetsAt ?? statedReset(said, now) ?? now + 60 * MINUTE_MS;
  const message = `Your ${plan} plan has reached its usage limit. The work goes on when it resets. It said: ${said}`;
  return new Failure('outage', 'usage_limit', message, { retryAt });
}
