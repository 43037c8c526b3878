import { Notification } from 'electron';
import type { AgentEntry, AgentSummary } from '../../src-shared/agent.ts';
import { oneLine } from '../../src-shared/format.ts';
import type { Desktop } from './desktop.ts';
import { followNews, type News } from '../api/follow-news.ts';
import { assetFile } from './paths.ts';

const MOST_AT_ONCE = 3;
const MOST_KEPT = 20;

/** Linux notification servers read a body as markup. */
function asPlainText(body: string): string {
  return process.platform === 'linux' ? body.replaceAll('<', '‹').replaceAll('>', '›') : body;
}

/** Returns the way to tell the owner what each agent has recorded since the last call. */
export function createNotifier(desktop: Desktop): (entries: AgentEntry[]) => Promise<void> {
  const newsOf = followNews(desktop.api);
  // A notification that is collected no longer answers a click.
  let kept: Notification[] = [];

  function noteProblem(reason: string | undefined): void {
    if (desktop.notificationProblem === reason) return;
    desktop.notificationProblem = reason;
    desktop.api.changed('app');
  }

  function show(agent: AgentSummary, news: News): void {
    const notification = new Notification({
      title: `${oneLine(agent.name, 32)} ${news.headline}`,
      body: asPlainText(news.body),
      ...(process.platform === 'linux' && { icon: assetFile('icons/linux/128x128.png') }),
    });
    notification.on('click', () =>
      desktop.window.open({ screen: 'agent', agentId: agent.id, ...news.place }),
    );
    // macOS shows none for an app that is not signed.
    notification.on('failed', (_event, reason) => noteProblem(oneLine(reason, 200) || 'no reason'));
    notification.on('show', () => noteProblem(undefined));
    notification.show();
    kept = [...kept, notification].slice(-MOST_KEPT);
  }

  return async (entries) => {
    for (const entry of entries.filter((entry) => entry.ok)) {
      const unread = await newsOf(entry.id);
      if (desktop.window.current?.isFocused()) continue;
      const { mutedNotifications } = desktop.preferences.get();
      unread
        .filter((news) => !mutedNotifications.includes(news.kind))
        .slice(-MOST_AT_ONCE)
        .forEach((news) => show(entry, news));
    }
  };
}
