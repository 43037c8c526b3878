import { type JsonObject, object } from '../../../../src-shared/json.ts';
import type { Write, WriteReply } from '../../../bench/outbox.ts';
import type { ToolContext } from '../../../runtime/capability.ts';
import type { StepAttempt } from './attempt.ts';

/** One write that the model asks for on a step, through a published form or a `toll_bench.*` tool. */
export interface Move extends Pick<Write, 'action' | 'method' | 'path' | 'query'> {
  body: JsonObject;
  /** The published form's schema, which the completed body must fit. */
  schema?: JsonObject;
}

export interface Turn {
  attempt: StepAttempt;
  call: ToolContext;
}

/** How one action differs from a plain keyed write that ends the run. */
export interface MoveRules {
  /** Fills in what is the harness's to know. */
  complete?(move: Move, attempt: StepAttempt): Move;
  /** Why the move may not be sent at all. */
  objection?(move: Move, attempt: StepAttempt): string | undefined;
  send?(move: Move, turn: Turn): Promise<WriteReply>;
  /** Records a move that the bench took. Returns a sentence on it if it ends the run. */
  landed(move: Move, reply: JsonObject, turn: Turn): string | undefined;
}

export function sendAsItIs(
  { schema, ...write }: Move,
  { attempt, call }: Turn,
): Promise<WriteReply> {
  return attempt.write(call, write);
}

/** The form's schema, with any value allowed for a field that the harness fills in. */
export function allowing(schema: JsonObject | undefined, field: string): JsonObject | undefined {
  return schema && { ...schema, properties: { ...object(schema.properties), [field]: true } };
}
