import { Button } from '@radix-ui/themes';
import { useVirtualizer } from '@tanstack/react-virtual';
import { ArrowDown } from 'lucide-react';
import {
  type KeyboardEvent,
  type ReactNode,
  useEffect,
  useEffectEvent,
  useId,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
} from 'react';
import type { JournalEvent } from '../../../src-shared/events/index.ts';
import { toneOf } from './event-icon.tsx';
import { RowContent } from './row-content.tsx';
import { type TimelineRow, toRows } from './rows.ts';
import type { Feed } from './use-feed.ts';

const ROW_HEIGHT = 30;
const PADDING = 8;
const LOAD_OLDER_WITHIN_ROWS = 20;
const KEY_STEPS: Record<string, number> = {
  ArrowUp: -1,
  ArrowDown: 1,
  PageUp: -15,
  PageDown: 15,
  Home: -Infinity,
  End: Infinity,
};

interface EventListProps {
  feed: Feed;
  /** The feed's events that are to be shown. */
  events: JournalEvent[];
  runStates: boolean;
  selected: number | undefined;
  following: boolean;
  onSelect(event: JournalEvent | undefined): void;
  onFollow(following: boolean): void;
  onNearTop(): void;
}

export function EventList(props: EventListProps): ReactNode {
  const { feed, events, following, selected } = props;
  const id = useId();
  const scroller = useRef<HTMLDivElement>(null);
  const lastTop = useRef(0);
  const [collapsed, setCollapsed] = useState<ReadonlySet<string>>(new Set());
  const [heading, setHeading] = useState<TimelineRow>();
  const rows = useMemo(() => toRows(events, collapsed), [events, collapsed]);
  const activeKey = heading && heading.event.seq === selected ? heading.key : `event-${selected}`;
  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 12,
    paddingStart: PADDING,
    paddingEnd: PADDING,
    scrollPaddingStart: ROW_HEIGHT,
    useFlushSync: false,
  });
  const items = virtualizer.getVirtualItems();
  const height = virtualizer.scrollRect?.height;

  // Rows that arrive above must not move what the owner is reading.
  const drawn = useRef({ first: 0, count: 0 });
  useLayoutEffect(() => {
    const list = scroller.current;
    const first = rows[0]?.event.seq ?? 0;
    if (list && following) list.scrollTop = list.scrollHeight;
    else if (list && first < drawn.current.first)
      list.scrollTop += (rows.length - drawn.current.count) * ROW_HEIGHT;
    drawn.current = { first, count: rows.length };
  }, [rows, following, height]);

  const loadOlderIfNear = useEffectEvent(() => {
    const near = (scroller.current?.scrollTop ?? 0) < LOAD_OLDER_WITHIN_ROWS * ROW_HEIGHT;
    if (near && feed.hasOlder && collapsed.size === 0) props.onNearTop();
  });
  const topIndex = items[0]?.index;
  useEffect(() => loadOlderIfNear(), [topIndex, rows]);

  // The heading of whatever is at the top stays in sight.
  const scrolledPast = Math.ceil(((virtualizer.scrollOffset ?? 0) - PADDING) / ROW_HEIGHT);
  const pinned = rows.findLast((row, index) => row.type === 'group' && index < scrolledPast);

  function choose(row: TimelineRow): void {
    setHeading(row.type === 'event' ? undefined : row);
    props.onSelect(row.event);
  }

  function toggle({ type, group }: TimelineRow): void {
    if (type !== 'group') return;
    const next = new Set(collapsed);
    if (!next.delete(group)) next.add(group);
    setCollapsed(next);
  }

  function onKeyDown(event: KeyboardEvent): void {
    const at = rows.findIndex((row) => row.key === activeKey);
    const step = KEY_STEPS[event.key];
    if (event.key === 'Escape') props.onSelect(undefined);
    if (event.key === 'Enter' && rows[at]) toggle(rows[at]);
    if (step === undefined) return;
    event.preventDefault();
    const index = Math.max(0, Math.min(rows.length - 1, (at < 0 ? rows.length : at) + step));
    if (rows[index]) choose(rows[index]);
    virtualizer.scrollToIndex(index);
  }

  return (
    <div className="timeline-list">
      <div
        ref={scroller}
        className="timeline-scroller"
        role="listbox"
        aria-label="Events"
        aria-activedescendant={
          items.some(({ index }) => rows[index]?.key === activeKey) ? id + activeKey : undefined
        }
        tabIndex={0}
        onKeyDown={onKeyDown}
        onScroll={({ currentTarget: list }) => {
          const atEnd = list.scrollHeight - list.scrollTop - list.clientHeight < ROW_HEIGHT;
          const wentUp = list.scrollTop < lastTop.current;
          lastTop.current = list.scrollTop;
          if (atEnd || wentUp) props.onFollow(atEnd);
        }}
      >
        <div style={{ height: virtualizer.getTotalSize(), position: 'relative' }}>
          {items.map(({ index, start }) => {
            const row = rows[index];
            return (
              row && (
                <div
                  key={row.key}
                  id={id + row.key}
                  role="option"
                  aria-selected={row.key === activeKey}
                  className="timeline-row"
                  data-type={row.type}
                  data-tone={row.type === 'event' ? toneOf(row.event) : undefined}
                  style={{ top: start, height: ROW_HEIGHT }}
                  onClick={() => {
                    choose(row);
                    toggle(row);
                  }}
                >
                  <RowContent
                    row={row}
                    feed={feed}
                    collapsed={collapsed.has(row.group)}
                    runStates={props.runStates}
                  />
                </div>
              )
            );
          })}
        </div>
      </div>
      {pinned && (
        <div className="timeline-row timeline-pinned" data-type="group" aria-hidden>
          <RowContent row={pinned} feed={feed} collapsed={false} runStates={props.runStates} />
        </div>
      )}
      {collapsed.size > 0 && feed.hasOlder && topIndex === 0 && (
        <Button className="timeline-older" size="1" radius="full" onClick={() => props.onNearTop()}>
          Load older events
        </Button>
      )}
      {!following && (
        <Button
          className="timeline-jump"
          size="1"
          radius="full"
          onClick={() => props.onFollow(true)}
        >
          <ArrowDown size={12} /> Jump to the latest
        </Button>
      )}
    </div>
  );
}
