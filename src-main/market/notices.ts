import type { NewNotice } from '../../src-shared/notice.ts';
import type { Inbox } from '../runtime/storage.ts';

/** Raises these notices under a prefix, and clears the others that have it. */
export function syncNotices(inbox: Inbox, prefix: string, notices: readonly NewNotice[]): void {
  const keyed = notices.map((notice) => ({ ...notice, key: prefix + notice.key }));
  for (const notice of keyed) inbox.raise(notice);
  inbox.clearAll(
    prefix,
    keyed.map(({ key }) => key),
  );
}
