import { useEffect, useEffectEvent, useRef, useState } from 'react';
import type { JournalEvent } from '../../../src-shared/events/index.ts';
import { type Problem, toProblem } from '../../../src-shared/failure.ts';
import type { TimelinePage, TimelineQuery } from '../../../src-shared/timeline.ts';
import { onChange } from '../../lib/ipc.ts';
import { oneAtATime } from '../../lib/one-at-a-time.ts';
import type { Query } from '../../lib/use-query.ts';
import type { TimelineSource } from './source.ts';

const PAGE = 200;
const CATCH_UP_PAGE = 500;
/** A window that is left following a busy agent lets go of its oldest events. */
const MOST_KEPT_WHILE_FOLLOWING = 2000;

/** The stretch of the timeline that has been loaded. It has no gaps. */
export interface Feed extends Pick<TimelinePage, 'runs' | 'wants'> {
  /** Oldest first. */
  events: JournalEvent[];
  hasOlder: boolean;
}

function joined(feed: Feed | undefined, page: TimelinePage, side: 'older' | 'newer'): Feed {
  const [had, added] = [feed?.events ?? [], page.events.toReversed()];
  return {
    events: side === 'older' ? [...added, ...had] : [...had, ...added],
    runs: { ...feed?.runs, ...page.runs },
    wants: { ...feed?.wants, ...page.wants },
    hasOlder: side === 'newer' && feed ? feed.hasOlder : page.nextBefore !== null,
  };
}

function trimmed(feed: Feed): Feed {
  if (feed.events.length <= MOST_KEPT_WHILE_FOLLOWING) return feed;
  return { ...feed, events: feed.events.slice(-MOST_KEPT_WHILE_FOLLOWING / 2), hasOlder: true };
}

/** Starts at the newest events, takes in new ones as they are pushed, and pages back on request. */
export function useFeed(
  source: TimelineSource,
  query: TimelineQuery,
  following: boolean,
): Query<Feed> & { loadOlder(): void } {
  const [state, setState] = useState<{ data?: Feed; problem?: Problem }>({});
  const fetchMore = useRef<(side: 'older' | 'newer') => void>(undefined);
  const key = JSON.stringify([source.id, query]);
  const now = useEffectEvent(() => ({ source, query, following }));

  useEffect(() => {
    const { source, query } = now();
    const wanted = new Set<'older' | 'newer'>();
    let feed: Feed | undefined;
    let current = true;

    async function withNewer(): Promise<Feed> {
      const after = feed?.events.at(-1)?.seq;
      if (!feed || after === undefined)
        return joined(undefined, await source.page({ ...query, limit: PAGE }), 'newer');
      const page = await source.page({ ...query, after, limit: CATCH_UP_PAGE });
      if (page.events.length === 0) return feed;
      // More came than one page holds, so the feed starts again from the newest.
      const next = joined(page.nextBefore === null ? feed : undefined, page, 'newer');
      return now().following ? trimmed(next) : next;
    }

    const run = oneAtATime(async () => {
      try {
        if (current && wanted.delete('newer')) feed = await withNewer();
        if (current && wanted.delete('older') && feed?.hasOlder) {
          const before = feed.events[0]?.seq;
          feed = joined(feed, await source.page({ ...query, before, limit: PAGE }), 'older');
        }
        if (current) setState({ data: feed });
      } catch (error) {
        if (current) setState({ data: feed, problem: toProblem(error) });
      }
    });
    const fetchSide = (side: 'older' | 'newer'): void => {
      wanted.add(side);
      run();
    };
    fetchMore.current = fetchSide;
    fetchSide('newer');
    const stop = onChange(source.scopes, () => fetchSide('newer'));
    return () => {
      current = false;
      stop();
    };
  }, [key]);

  return {
    data: state.data,
    problem: state.problem,
    refresh: () => fetchMore.current?.('newer'),
    loadOlder: () => fetchMore.current?.('older'),
  };
}
