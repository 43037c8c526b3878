// An agent on a full disk cannot record that it is stuck, so the app looks at the disk for it.
import { statfs } from 'node:fs/promises';
import type { AgentEntry } from '../../src-shared/agent.ts';
import { FULL_DISK_KEY, type Notice } from '../../src-shared/notice.ts';
import type { Harness } from '../host/harness.ts';

const LEAST_FREE_BYTES = 1024 * 1024;

async function isFull(folder: string): Promise<boolean> {
  const disk = await statfs(folder).catch(() => undefined);
  // Some network drives report no size at all.
  return disk !== undefined && disk.blocks > 0 && disk.bavail * disk.bsize < LEAST_FREE_BYTES;
}

function noticeAbout(folder: string): Notice {
  return {
    key: FULL_DISK_KEY,
    kind: 'storage',
    title: 'The disk is full',
    body: `There is no room in ${folder}, so the work is held. Free some space, and it goes on by itself. Deadlines keep running meanwhile.`,
    needsOwner: true,
    raisedAt: new Date().toISOString(),
  };
}

export class FullDisks {
  readonly #harness: Harness;
  readonly #notices = new Map<string, Notice>();

  constructor(harness: Harness) {
    this.#harness = harness;
  }

  noticeFor(agentId: string): Notice | undefined {
    return this.#notices.get(agentId);
  }

  mark(entry: AgentEntry): AgentEntry {
    if (!entry.ok || !this.#notices.has(entry.id)) return entry;
    return {
      ...entry,
      activity: 'needs-you',
      sentence: 'The disk is full. Free some space, and the work goes on.',
      needsOwner: entry.needsOwner + 1,
      notices: entry.notices + 1,
    };
  }

  /** Returns the ids of the agents whose disk has filled, or has room again, since the last look. */
  async look(): Promise<string[]> {
    const changed: string[] = [];
    for (const { id } of this.#harness.registry.list()) {
      // A broken agent shows its own problem.
      const agent = await this.#harness.agent(id).catch(() => undefined);
      if (!agent) continue;
      const full = await isFull(agent.dataDirectory);
      if (full === this.#notices.has(id)) continue;
      changed.push(id);
      if (full) {
        this.#notices.set(id, noticeAbout(agent.dataDirectory));
      } else {
        agent.nudge();
        this.#notices.delete(id);
      }
    }
    return changed;
  }
}
