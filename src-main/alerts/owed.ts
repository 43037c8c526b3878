// The journal is the queue: each channel has a place in it, which moves on once a message is taken.
import type { AlertOptions } from '../../src-shared/alerts.ts';
import { formatSpend, oneLine, plural } from '../../src-shared/format.ts';
import { routeLink } from '../../src-shared/ipc/route-link.ts';
import { FAILED_DEAL_PREFIX, type NoticeKind } from '../../src-shared/notice.ts';
import type { AgentCore } from '../core/agent-core.ts';
import { dashboardUrl } from '../core/dashboard-url.ts';
import { nameOf } from '../core/name.ts';
import { DealBook } from '../market/index.ts';
import { localDay } from '../system/clock.ts';
import type { Alert } from './message.ts';
import { type News, newsBetween, noticeNews } from './news.ts';

const SUMMARY_HOUR = 8;
const MOST_ENDINGS_A_DAY = 1000;

const ABOUT: Partial<Record<NoticeKind, string>> = {
  question: 'It has a question.',
  approval: 'A tool call waits for your approval.',
  review: 'Work waits for your review.',
  'sign-in': 'Its model needs attention.',
  token: 'Its bench token does not work.',
  terms: 'The bench has new terms.',
  payout: 'Its payout account is not ready.',
  deadline: 'A deal is held up or nearly due.',
  parked: 'It waits until you reset it.',
};

interface Told {
  seq: number;
  /** The start of the day of the last summary. */
  day: number;
}

export interface Owed {
  alerts: Alert[];
  markTold(): void;
}

function linkTo(agent: AgentCore, place: News['place']): string | undefined {
  const url = dashboardUrl(agent.machine);
  const round = place.round ?? undefined;
  return url && routeLink(url, { screen: 'agent', agentId: agent.id, ...place, round });
}

function titled(agent: AgentCore, headline: string): string {
  const label = agent.config().toll_bench.practice ? ' (practice)' : '';
  return `${oneLine(nameOf(agent), 30)} ${headline}${label}`;
}

function alertOf(agent: AgentCore, news: News, { withWords }: AlertOptions): Alert {
  const { notice, headline, body, place } = news;
  const hasFailed = notice?.key.startsWith(FAILED_DEAL_PREFIX);
  const ofNotice = notice?.kind === 'deadline' ? 'deadline' : 'needs-you';
  return {
    kind: hasFailed ? 'failed' : notice ? ofNotice : news.kind,
    title: titled(agent, headline),
    text: notice && !hasFailed ? ABOUT[notice.kind] : undefined,
    words: withWords ? agent.store.redactor.redact(body) : undefined,
    link: linkTo(agent, place),
    urgent: notice !== undefined,
  };
}

function summaryOf(agent: AgentCore, today: number): Alert {
  const { journal, spend, inbox } = agent.store;
  const { start: since, end: until } = localDay(today - 1);
  const ended = journal
    .read({ kinds: ['deal.ended'], newestFirst: true, limit: MOST_ENDINGS_A_DAY })
    .filter(({ time }) => Date.parse(time) >= since && Date.parse(time) < until);
  const delivered = ended.filter(({ payload }) => payload.resolution === 'delivered').length;
  const open = new DealBook(agent.store).open().filter(({ stage }) => stage !== 'proposed').length;
  const waiting = inbox.list().filter(({ needsOwner }) => needsOwner).length;
  const spent = formatSpend(spend.total({ since, until }));
  return {
    kind: 'summary',
    title: titled(agent, 'in brief'),
    text: `Yesterday: ${delivered} delivered, ${ended.length - delivered} failed, ${spent} spent. Now: ${plural(open, 'deal')} open, ${waiting} waiting for you.`,
    link: linkTo(agent, { tab: 'overview' }),
    urgent: false,
  };
}

/** What this channel has not heard. A new one hears what waits now, and nothing of the past. */
export function owedTo(channel: string, agent: AgentCore, options: AlertOptions): Owed {
  const { journal, state, inbox } = agent.store;
  const key = `alerts.told:${channel}`;
  const [now, { seq }] = [agent.clock.now(), journal.head()];
  const today = localDay(now).start;
  const told = state.get<Told & { owesInbox?: true }>(key) ?? { seq, day: today, owesInbox: true };
  state.set(key, told);

  const open = told.owesInbox || told.seq < seq ? inbox.list() : [];
  const news = [
    ...(told.owesInbox ? open.flatMap(noticeNews) : []),
    ...(told.seq < seq ? newsBetween(journal, told.seq, seq) : []),
  ];
  // What was settled before it could be sent is no longer true, and a notice is told of once.
  const untold = new Set(open.map((notice) => notice.key));
  const alerts = news
    .filter(({ notice }) => !notice || untold.delete(notice.key))
    .filter(({ kind, notice }) => kind !== 'cap' || notice?.needsOwner)
    .map((each) => alertOf(agent, each, options));

  const isDue =
    options.dailySummary && told.day < today && new Date(now).getHours() >= SUMMARY_HOUR;
  return {
    alerts: isDue ? [...alerts, summaryOf(agent, today)] : alerts,
    markTold: () => state.set(key, { seq, day: isDue ? today : told.day } satisfies Told),
  };
}
