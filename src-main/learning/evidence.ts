// What a repair run may see: one notice and its own traces, cleaned and capped.
import type { JournalEvent } from '../../src-shared/events/index.ts';
import type { JsonObject } from '../../src-shared/json.ts';
import { type LearningNotice, workName } from '../../src-shared/learning.ts';
import { cleanBlob, cleanText } from './clean.ts';
import type { Ledger } from './ledger.ts';
import { eventsOfTask } from './observer.ts';

const TRACE = { steps: 40, characters: 12_000 };

export function noticeForModel({
  id,
  severity,
  summary,
  signatures,
  recommended_scope,
  task,
}: LearningNotice): JsonObject {
  return {
    id,
    severity,
    work: workName(task.kind),
    title: cleanText(task.title),
    summary,
    signatures,
    metrics: task.alerts,
    faults: task.faults,
    rules_read: task.rules_read,
    flagged_traces: task.runs,
    recommended_scope,
  };
}

function stepOf(event: JournalEvent): JsonObject | undefined {
  switch (event.kind) {
    case 'model.response':
      return event.payload.text ? { said: cleanText(event.payload.text) } : undefined;
    case 'tool.called':
      return {
        called: cleanText(event.payload.name, 128),
        with: cleanBlob(event.payload.arguments),
      };
    case 'tool.result':
      return { [event.payload.is_error ? 'error' : 'result']: cleanBlob(event.payload.output) };
    case 'bench.refusal':
      return { bench_refused: cleanBlob(event.payload) };
    default:
      return undefined;
  }
}

/** One run, and what the bench said to it. A long one keeps its end, where the fault is. */
export function traceForModel(ledger: Ledger, { task }: LearningNotice, run: string): JsonObject {
  const events = eventsOfTask(ledger, task.runs, task.seq);
  const start = events.findIndex((event) => event.run === run);
  const next = events.findIndex((event, index) => index > start && event.kind === 'run.started');
  const all = events
    .slice(start, next === -1 ? undefined : next)
    .map(stepOf)
    .filter((step) => step !== undefined);
  const steps = all.slice(-TRACE.steps);
  while (steps.length > 1 && JSON.stringify(steps).length > TRACE.characters) steps.shift();
  const goal = cleanText(ledger.store.runs.get(run)?.goal ?? '');
  return { trace_id: run, goal, earlier_steps_left_out: all.length - steps.length, steps };
}

function writtenByPeople(event: JournalEvent): string[] {
  switch (event.kind) {
    case 'run.started':
      return event.payload.purpose === 'goal' ? [event.payload.goal] : [];
    case 'human.message':
    case 'operator.message':
      return [event.payload.message];
    case 'deal.want_read':
      return [event.payload.want];
    case 'deal.selected':
      return event.payload.answers?.map(({ answer }) => answer) ?? [];
    case 'deal.message':
      return event.payload.who === 'person' ? [event.payload.text] : [];
    case 'deal.sent_back':
      return [event.payload.reason];
    case 'deal.act':
      return [event.payload.summary, event.payload.note ?? ''];
    case 'deal.waiting':
      return [event.payload.who];
    default:
      return [];
  }
}

/** All that people wrote in the notice's deal or goal. */
export function personsWords({ store: { journal } }: Ledger, { task }: LearningNotice): string[] {
  const events =
    task.want === null
      ? task.runs.flatMap((run) => journal.read({ run }))
      : journal.read({ want: task.want });
  return events.flatMap(writtenByPeople);
}
