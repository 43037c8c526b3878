import type { Notice } from '../../src-shared/notice.ts';
import { type News, newsBetween, noticeNews } from '../alerts/index.ts';
import type { Api } from './api.ts';

export type { News };

/** Returns the way to read an agent's news since the last call. Its past is no news. */
export function followNews({ harness, fullDisks }: Api): (agentId: string) => Promise<News[]> {
  const toldThrough = new Map<string, number>();
  const toldOfFullDisk = new WeakSet<Notice>();
  return async (agentId) => {
    const { journal } = (await harness.agent(agentId)).store;
    const head = journal.head().seq;
    const after = toldThrough.get(agentId) ?? head;
    toldThrough.set(agentId, head);
    const news = after < head ? newsBetween(journal, after, head) : [];
    const fullDisk = fullDisks.noticeFor(agentId);
    if (!fullDisk || toldOfFullDisk.has(fullDisk)) return news;
    toldOfFullDisk.add(fullDisk);
    return [...news, ...noticeNews(fullDisk)];
  };
}
