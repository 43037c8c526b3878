import type { JournalEvent } from '../../../src-shared/events/index.ts';

/** A heading carries the first event under it. */
export interface TimelineRow {
  type: 'group' | 'run' | 'event';
  key: string;
  /** The deal, the goal or the agent's own affairs that the row belongs to. */
  group: string;
  event: JournalEvent;
}

function groupOf({ want, round, run, parent_run: parent }: JournalEvent): string {
  return want === null ? `run ${parent ?? run}` : `deal ${round} ${want}`;
}

/** Events stay in the order that they happened; a heading marks each change of day, deal or run. */
export function toRows(events: JournalEvent[], collapsed: ReadonlySet<string>): TimelineRow[] {
  const rows: TimelineRow[] = [];
  let section: string | undefined;
  let run: string | null = null;
  for (const event of events) {
    const group = groupOf(event);
    const add = (type: TimelineRow['type']): void =>
      void rows.push({ type, key: `${type}-${event.seq}`, group, event });
    const next = `${group} ${new Date(event.time).toDateString()}`;
    if (next !== section) {
      add('group');
      section = next;
      // A goal's heading already names its run.
      run = event.want === null ? (event.parent_run ?? event.run) : null;
    }
    if (collapsed.has(group)) continue;
    if (event.run !== null && event.run !== run) add('run');
    run = event.run ?? run;
    add('event');
  }
  return rows;
}
