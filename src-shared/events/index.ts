import type { DealEvents } from './deal.ts';
import type { LearningEvents } from './learning.ts';
import type { OwnerEvents } from './owner.ts';
import type { RunEvents } from './run.ts';
import type { WorkEvents } from './work.ts';

export interface EventPayloads
  extends RunEvents, OwnerEvents, DealEvents, WorkEvents, LearningEvents {}

export type EventKind = keyof EventPayloads;

export type EventSource = 'harness' | 'intelligence' | 'human' | 'operator' | 'bench';

/** Says that an event is not a real model's live work on the real bench. */
export type EventMark = 'imported' | 'practice' | 'scripted';

export const EVENT_FORMAT = 1;

/** The part of an event that the chain hashes. It verifies without the payload. */
export interface EventHeader {
  format: number;
  /** Counts from 1 over the agent's whole journal. */
  seq: number;
  run: string | null;
  /** Counts from 1 within the run. */
  run_seq: number | null;
  parent_run: string | null;
  dispatch: string | null;
  want: string | null;
  round: number | null;
  kind: string;
  source: EventSource;
  marks: EventMark[];
  /** ISO 8601, UTC. */
  time: string;
  payload_hash: string;
  prev_hash: string;
}

/** A stored event. Narrow it by `kind`; an imported or newer journal may hold other kinds too. */
export type JournalEvent<Kind extends EventKind = EventKind> = {
  [K in Kind]: EventHeader & { kind: K; payload: EventPayloads[K]; salt: string; hash: string };
}[Kind];
