import type { Inbox } from '../runtime/storage.ts';

export const TOOL_NOTICE_PREFIX = 'tool:';

/** Tells the owner why some tools are missing, or takes that back when `problem` is undefined. */
export function reportTools(
  inbox: Inbox,
  topic: string,
  title: string,
  problem: string | undefined,
): void {
  const key = TOOL_NOTICE_PREFIX + topic;
  if (problem === undefined) inbox.clear(key);
  else inbox.raise({ key, kind: 'tool', title, body: problem, needsOwner: false });
}
