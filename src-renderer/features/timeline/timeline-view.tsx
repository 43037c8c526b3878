import { Button, Select, TextField } from '@radix-ui/themes';
import { ListTree, Search, SearchX, X } from 'lucide-react';
import { type ReactNode, useEffect, useMemo, useRef, useState } from 'react';
import type { JournalEvent } from '../../../src-shared/events/index.ts';
import type { EventDetail, TimelineQuery } from '../../../src-shared/timeline.ts';
import { EmptyState } from '../../components/empty-state.tsx';
import { Loaded } from '../../components/note.tsx';
import { onPush } from '../../lib/ipc.ts';
import { ScreenBoundary } from '../../shell/screen-boundary.tsx';
import { DetailPane } from './detail-pane.tsx';
import { EventList } from './event-list.tsx';
import { type Filter, FILTERS, listed } from './filters.ts';
import type { TimelineSource } from './source.ts';
import { useFeed } from './use-feed.ts';
import './timeline.css';

const TYPING_PAUSE_MS = 150;

export interface TimelineViewProps {
  source: TimelineSource;
  /** Narrows the timeline to one deal or run. */
  within?: Pick<TimelineQuery, 'want' | 'round' | 'run'>;
  onWiden?(): void;
  initialFilter?: Filter;
  initialSeq?: number;
  /** Shown at the end of the toolbar. */
  tools?: ReactNode;
  /** Buttons for the event in the detail pane. */
  actions?(detail: EventDetail): ReactNode;
  footer?(chosen: JournalEvent | undefined): ReactNode;
}

function SearchBox({ onSearch }: { onSearch(text: string): void }): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  const [typed, setTyped] = useState('');
  useEffect(() => {
    const timer = setTimeout(() => onSearch(typed.trim()), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed, onSearch]);
  useEffect(
    () =>
      onPush((push) => push.type === 'shortcut' && push.name === 'find' && input.current?.select()),
    [],
  );
  return (
    <TextField.Root
      ref={input}
      className="timeline-search"
      size="1"
      type="search"
      aria-label="Search the timeline"
      placeholder="Search…"
      maxLength={500}
      value={typed}
      onChange={(event) => setTyped(event.target.value)}
    >
      <TextField.Slot>
        <Search size={13} />
      </TextField.Slot>
    </TextField.Root>
  );
}

function NothingToShow({ narrowed }: { narrowed: boolean }): ReactNode {
  return narrowed ? (
    <EmptyState icon={SearchX} title="Nothing matches">
      Try fewer words, or choose Everything in the filter.
    </EmptyState>
  ) : (
    <EmptyState icon={ListTree} title="Nothing has happened yet">
      Everything that your agent reads, decides and does appears here as it happens.
    </EmptyState>
  );
}

export function TimelineView(props: TimelineViewProps): ReactNode {
  const { source, within = {} } = props;
  const [text, setText] = useState('');
  const [chosenFilter, setFilter] = useState(props.initialFilter ?? 'highlights');
  const [following, setFollowing] = useState(true);
  const [chosen, setChosen] = useState<JournalEvent>();
  const [linkedSeq, setLinkedSeq] = useState(props.initialSeq);
  // A search looks past the highlights: its words may be anywhere.
  const filter = text && chosenFilter === 'highlights' ? 'everything' : chosenFilter;
  const narrowed = text !== '' || (filter !== 'highlights' && filter !== 'everything');
  const feed = useFeed(
    source,
    { ...within, ...FILTERS[filter].query, text: text || undefined },
    following,
  );
  const loaded = feed.data?.events;
  const events = useMemo(() => listed(loaded ?? [], filter), [loaded, filter]);
  // With nothing chosen, the detail pane follows the newest event.
  const selected = chosen?.seq ?? linkedSeq ?? events.at(-1)?.seq;

  function choose(event: JournalEvent | undefined): void {
    setChosen(event);
    setLinkedSeq(undefined);
  }

  const [asked, setAsked] = useState({ text, filter });
  if (asked.text !== text || asked.filter !== filter) {
    setAsked({ text, filter });
    setFollowing(true);
    choose(undefined);
  }

  return (
    <>
      <div className="timeline-toolbar">
        <SearchBox onSearch={setText} />
        <Select.Root
          size="1"
          value={chosenFilter}
          onValueChange={(next) => setFilter(next as Filter)}
        >
          <Select.Trigger aria-label="Which events" />
          <Select.Content position="popper">
            {Object.entries(FILTERS).map(([name, { label }]) => (
              <Select.Item key={name} value={name}>
                {label}
              </Select.Item>
            ))}
          </Select.Content>
        </Select.Root>
        {(within.run ?? within.want) && props.onWiden && (
          <Button size="1" variant="soft" title="Show the whole timeline" onClick={props.onWiden}>
            Only this {within.run ? 'run' : 'deal'} <X size={12} />
          </Button>
        )}
        <span className="grow" />
        {props.tools}
      </div>
      <div className="fill">
        <Loaded query={feed}>
          {(data) =>
            events.length === 0 && !data.hasOlder ? (
              <NothingToShow narrowed={narrowed} />
            ) : (
              <div className="timeline-panes">
                <EventList
                  // A heading that was folded must not hide what a new search finds.
                  key={`${filter} ${text}`}
                  feed={data}
                  events={events}
                  runStates={!narrowed}
                  selected={selected}
                  following={following}
                  onSelect={choose}
                  onFollow={setFollowing}
                  onNearTop={feed.loadOlder}
                />
                <section className="timeline-detail" aria-label="Event detail" tabIndex={0}>
                  <ScreenBoundary resetKey={selected}>
                    {selected !== undefined && (
                      <DetailPane source={source} seq={selected} actions={props.actions} />
                    )}
                  </ScreenBoundary>
                </section>
              </div>
            )
          }
        </Loaded>
      </div>
      {props.footer?.(chosen)}
    </>
  );
}
