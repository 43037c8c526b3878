import { DEAL_EVENT_KINDS } from '../../../src-shared/deal-view.ts';
import type { EventKind, JournalEvent } from '../../../src-shared/events/index.ts';
import { EVENT_KINDS } from '../../../src-shared/sentences/event.ts';
import { isProblem, type TimelineQuery } from '../../../src-shared/timeline.ts';

const BOOKKEEPING: EventKind[] = [
  'model.request',
  'model.amended',
  'checkpoint.saved',
  'notice.cleared',
  'dispatch.started',
  'dispatch.settled',
  'bench.write',
  'bench.reply',
];

const families = (...names: string[]): EventKind[] =>
  EVENT_KINDS.filter((kind) => names.some((name) => kind.startsWith(`${name}.`)));

export const FILTERS = {
  highlights: {
    label: 'Highlights',
    query: { kinds: EVENT_KINDS.filter((kind) => !BOOKKEEPING.includes(kind)) },
  },
  everything: { label: 'Everything', query: {} },
  problems: { label: 'Problems', query: { problems: true } },
  deals: { label: 'Deal milestones', query: { kinds: DEAL_EVENT_KINDS } },
  receipts: { label: 'Receipts', query: { kinds: ['deal.receipt'] } },
  model: { label: 'Model calls', query: { kinds: families('model') } },
  tools: { label: 'Tools and files', query: { kinds: families('tool', 'artifact', 'todo') } },
  bench: { label: 'Bench traffic', query: { kinds: families('bench', 'dispatch', 'work') } },
  controls: { label: 'Controls', query: { kinds: families('control', 'policy') } },
  owner: {
    label: 'You',
    query: { kinds: families('owner', 'operator', 'human', 'notice', 'review') },
  },
} satisfies Record<string, { label: string; query: TimelineQuery }>;

export type Filter = keyof typeof FILTERS;

/** False for an event that only repeats what the line beside it says. */
function isHighlight(event: JournalEvent): boolean {
  switch (event.kind) {
    case 'run.started':
      return false;
    case 'run.finished':
      return isProblem(event) || event.want === null;
    case 'tool.called':
    case 'tool.result':
      return isProblem(event) || !/^(result|human)\./.test(event.payload.name);
    case 'operator.message':
      return event.payload.repeats === undefined;
    case 'model.response':
      return !event.payload.tool_calls?.length;
    case 'artifact.stored':
      return event.payload.role === 'screenshot';
    default:
      return true;
  }
}

/** What a filter's query cannot say. A view is no file of the agent's: it shows with its call. */
function isListed(event: JournalEvent, filter: Filter): boolean {
  if (filter === 'highlights') return isHighlight(event);
  return (
    filter === 'everything' || event.kind !== 'artifact.stored' || event.payload.role !== 'view'
  );
}

/** Among the highlights a call has one row: its intent until it has ended, and then its outcome. */
export function listed(events: JournalEvent[], filter: Filter): JournalEvent[] {
  const ended = new Set<string>();
  const isSuperseded = (event: JournalEvent): boolean => {
    if (event.kind === 'tool.result') ended.add(`${event.run} ${event.payload.call_id}`);
    return event.kind === 'tool.called' && ended.delete(`${event.run} ${event.payload.call_id}`);
  };
  const newestFirst = events.toReversed();
  const current =
    filter === 'highlights' ? newestFirst.filter((event) => !isSuperseded(event)) : newestFirst;
  return current.filter((event) => isListed(event, filter)).reverse();
}
