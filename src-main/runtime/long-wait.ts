// A wait that the model's vendor or the bench has named, when it is long enough for the owner to hear of.
import { Failure } from '../../src-shared/failure.ts';
import { formatDateTime } from '../../src-shared/format.ts';
import { isLong } from '../system/wait.ts';
import type { Inbox } from './storage.ts';

/** When the owner last ended the long waits, for a process that starts later. */
export const RETRIED_AT_KEY = 'owner.retried_at';

export const WAIT_NOTICES = { model: 'wait:model', bench: 'wait:bench' } as const;

export function tellOfLongWait(
  inbox: Inbox,
  who: keyof typeof WAIT_NOTICES,
  error: unknown,
  now: number,
): void {
  if (!(error instanceof Failure) || error.kind !== 'outage') return;
  const { message, retryAt: until = now } = error;
  if (!isLong({ from: now, until })) return;
  inbox.raise({
    key: WAIT_NOTICES[who],
    kind: 'wait',
    title: `Work waits for the ${who} until ${formatDateTime(until)}`,
    body: message,
    needsOwner: false,
    data: { until },
  });
}

export function clearPastWaits(inbox: Inbox, now: number): void {
  for (const { key, kind, data } of inbox.list())
    if (kind === 'wait' && Number(data?.until) <= now) inbox.clear(key);
}
