import type { JournalEvent } from '../../../src-shared/events/index.ts';
import { requireRun } from '../../audit/audit.ts';
import { eventsOfRun, traceLines } from '../../audit/traces/index.ts';
import type { Agent } from '../../host/agent.ts';

export function runAsTrace(agent: Agent, run: string): Iterable<string> {
  requireRun(agent, run);
  return traceLines(agent.store.journal, run);
}

export function runEvents(agent: Agent, run: string): Iterable<JournalEvent> {
  requireRun(agent, run);
  return eventsOfRun(agent.store.journal, run);
}

/** Steps count from 1. */
export function runEventAt(agent: Agent, run: string, step: number): JournalEvent | undefined {
  requireRun(agent, run);
  return agent.store.journal.read({ run, after: step - 1, limit: 1 })[0];
}
