import type { Scope } from '../../../src-shared/ipc/bridge.ts';
import type { EventDetail, TimelinePage, TimelineQuery } from '../../../src-shared/timeline.ts';
import { type FileSource, keptFile } from '../../components/file-preview.tsx';
import { call } from '../../lib/ipc.ts';

/** Where a timeline's events come from: an agent's journal, or a trace file. */
export interface TimelineSource {
  /** Another id starts the view afresh. */
  id: string;
  /** New events are fetched when one of these changes. Empty for a record that is complete. */
  scopes: Scope[];
  page(query: TimelineQuery): Promise<TimelinePage>;
  /** A brief one may leave out the middle of a long conversation. */
  detail(seq: number, brief: boolean): Promise<EventDetail>;
  /** Absent where the files themselves are not at hand. */
  file?(sha256: string, name: string, seq?: number): FileSource;
}

export function journalSource(agentId: string): TimelineSource {
  return {
    id: agentId,
    scopes: [`agent:${agentId}`],
    page: (query) => call('timeline.page', { agentId, query }),
    detail: (seq, brief) => call('timeline.detail', { agentId, seq, brief }),
    file: (sha256, name, seq) => keptFile(agentId, sha256, name, seq),
  };
}
