import type { JournalEvent } from './events/index.ts';
import type { JsonObject } from './json.ts';
import type { ModelRequest } from './model.ts';
import type { RunRecord } from './run.ts';

export type { TimelineQuery } from './timeline-query.ts';

export type RunLabel = Pick<
  RunRecord,
  'id' | 'title' | 'purpose' | 'status' | 'requestedMode' | 'parentRun' | 'suspension'
> & {
  /** For a run that has ended: the run sequence up to which the model read its messages. */
  readThrough?: number;
};

/** A tool's result comes with the arguments of its call, which its sentence needs. */
export type ShownEvent = JournalEvent & { callArguments?: JsonObject };

export interface TimelinePage {
  /** Newest first. Long texts and lists in payloads are shortened; `EventDetail` has them whole. */
  events: ShownEvent[];
  runs: Record<string, RunLabel>;
  /** The person's words, by want id. */
  wants: Record<string, string>;
  /** Pass it as `before` for the next page; null at the end. */
  nextBefore: number | null;
}

/** One event, with the model turn that it belongs to, as things were then. */
export interface EventDetail {
  event: ShownEvent;
  run: RunLabel | null;
  /** What the model saw in that turn, redacted. */
  context: ModelRequest | null;
  /** In a brief detail, how many messages are left out of `context` after its first. */
  messagesLeftOut?: number;
  /** The turn's events from its request on: reply, calls, decisions, results and files. */
  turn: JournalEvent[];
  checkpoint: { revision: number; data: JsonObject } | null;
}

/** The newest `shell.run` calls of a deal, oldest first. */
export interface DealCommands {
  commands: {
    seq: number;
    time: string;
    command: string;
    /** Null until it has ended. */
    output: JsonObject | null;
  }[];
  /** True when older ones are left out. */
  more: boolean;
}

export interface Progress {
  done: number;
  total: number;
}

export type ReportProgress = (progress: Progress) => void;

export function isProblem(event: JournalEvent): boolean {
  switch (event.kind) {
    case 'tool.result':
      return event.payload.is_error;
    case 'run.finished':
      return event.payload.status !== 'completed';
    case 'control.decision':
      return event.payload.action === 'block';
    case 'bench.reply':
      return !event.payload.ok;
    case 'model.error':
    case 'run.context_budget':
    case 'policy.decision':
    case 'bench.refusal':
    case 'work.parked':
    case 'deal.sent_back':
      return true;
    default:
      return false;
  }
}
