import { setTimeout as delay } from 'node:timers/promises';
import type { Agent } from '../host/agent.ts';
import { takeImportNews } from '../host/import.ts';
import { checkUpdatesIfDue, onUpdateNews } from '../host/updates.ts';
import { oneLine, printNote } from './output.ts';

/** A check that has not answered this long after the command is done is dropped. */
const GRACE_MS = 150;

/** Prints on stderr, beside a command's work, what an import or an update check has to say. */
export async function withNotices<Result>(
  agent: Agent,
  work: () => Result | Promise<Result>,
): Promise<Result> {
  const show = (lines: string[] = []): void => lines.forEach((line) => printNote(oneLine(line)));
  show(takeImportNews(agent)?.lines);
  onUpdateNews(agent, show);
  const done = new AbortController();
  const { signal } = done;
  // A process that already runs the agent has time for the checks, so they are left to it.
  const checking =
    agent.summary().runner === 'none'
      ? checkUpdatesIfDue(agent, { signal, suggestService: true }).then(show)
      : Promise.resolve();
  try {
    return await work();
  } finally {
    await Promise.race([checking, delay(GRACE_MS, undefined, { signal }).catch(() => undefined)]);
    done.abort();
    await checking;
  }
}
