import { ChevronDown, ChevronRight } from 'lucide-react';
import { memo, type ReactNode } from 'react';
import type { JournalEvent } from '../../../src-shared/events/index.ts';
import { formatDate, formatTime, humanize, oneLine } from '../../../src-shared/format.ts';
import type { RunPurpose, RunStatus } from '../../../src-shared/run.ts';
import { sentenceFor } from '../../../src-shared/sentences/event.ts';
import type { RunLabel } from '../../../src-shared/timeline.ts';
import { EventIcon, toneOf } from './event-icon.tsx';
import type { TimelineRow } from './rows.ts';
import type { Feed } from './use-feed.ts';

const STATUS_WORDS: Record<RunStatus, string> = {
  running: 'Live',
  waiting: 'Waiting',
  completed: '',
  failed: 'Failed',
  limit_reached: 'Hit its limit',
};

/** Under a deal's heading these say enough; a run's own title would repeat the want. */
const PURPOSE_WORDS: Partial<Record<RunPurpose, string>> = {
  bid: 'Bidding',
  plan: 'Planning',
  step: 'Working on the step',
  reply: 'Replying',
};

function Words({ text }: { text: string }): ReactNode {
  return (
    <span className="timeline-words" title={text}>
      <bdi>{text}</bdi>
    </span>
  );
}

function RunState({ run }: { run: RunLabel | undefined }): ReactNode {
  const words = run?.suspension ? 'On hold' : run && STATUS_WORDS[run.status];
  return (
    words && (
      <span className="timeline-note" data-live={words === 'Live'}>
        {words}
      </span>
    )
  );
}

function runTitle(run: RunLabel | undefined): string {
  return oneLine(run?.title || humanize(run?.purpose ?? 'run'), 200);
}

function wasMissed(event: JournalEvent, { runs }: Feed): boolean {
  if (event.kind !== 'operator.message' || event.payload.approval || event.payload.review)
    return false;
  return (event.run_seq ?? 0) > (runs[event.run ?? '']?.readThrough ?? Infinity);
}

/** An event never changes, so its row is drawn once. */
const EventRow = memo(function EventRow({
  event,
  isUnread,
}: {
  event: JournalEvent;
  isUnread: boolean;
}): ReactNode {
  return (
    <>
      <time className="timeline-note">{formatTime(event.time)}</time>
      <span className="timeline-icon" data-tone={toneOf(event)}>
        <EventIcon event={event} />
      </span>
      <Words text={sentenceFor(event)} />
      {event.marks.includes('imported') && <span className="timeline-note">Imported</span>}
      {isUnread && (
        <span className="timeline-note">
          {event.want === null ? 'Unread' : 'Left for the next run'}
        </span>
      )}
    </>
  );
});

export function RowContent(props: {
  row: TimelineRow;
  feed: Feed;
  collapsed: boolean;
  /** False under a filter that would miss the end of a run, and so leave it looking live. */
  runStates: boolean;
}): ReactNode {
  const { row, feed, runStates } = props;
  const { event } = row;
  if (row.type === 'event') return <EventRow event={event} isUnread={wasMissed(event, feed)} />;
  if (row.type === 'run') {
    const run = feed.runs[event.run ?? ''];
    return (
      <>
        <span className="timeline-run">
          <Words text={(run && PURPOSE_WORDS[run.purpose]) ?? runTitle(run)} />
        </span>
        {runStates && <RunState run={run} />}
      </>
    );
  }
  const goal = event.want === null ? feed.runs[event.parent_run ?? event.run ?? ''] : undefined;
  const title =
    event.want === null
      ? event.run
        ? runTitle(goal)
        : 'The agent'
      : oneLine(feed.wants[event.want] ?? 'A want', 200);
  const Chevron = props.collapsed ? ChevronRight : ChevronDown;
  return (
    <>
      <Chevron size={14} />
      <Words text={title} />
      {runStates && <RunState run={goal} />}
      <span className="timeline-note">{formatDate(event.time)}</span>
    </>
  );
}
