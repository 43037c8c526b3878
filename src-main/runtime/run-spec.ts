import type { OperatorMessage } from '../../src-shared/events/run.ts';
import type { JsonObject } from '../../src-shared/json.ts';
import type { RunPurpose, Subject } from '../../src-shared/run.ts';
import type { Capability } from './capability.ts';
import type { Controls } from './control.ts';
import type { RunHandle } from './run-handle.ts';

/**
 * How a run may finish. A tool that returns `end` finishes a run of any of these. After
 * `unusableReplies` that neither call a tool nor finish it, the run fails; an answer gets two.
 */
export type Finish =
  /** Through `result.complete` or `result.fail`, which must be among its tools. */
  | { by: 'result' }
  /** With one JSON object, which becomes `result.answer`. `check` says what is wrong with one. */
  | {
      by: 'answer';
      check?(answer: JsonObject): string | undefined;
      unusableReplies?: number;
      /** Refuses an object inside a sentence: a model may quote one that it would not send. */
      ownLines?: boolean;
    }
  /** Through a tool that ends it. Calls listed after that one are not run. */
  | { by: 'tool'; unusableReplies?: number }
  /** With the first reply that calls no tool, which becomes `result.text`. */
  | { by: 'text' };

export interface RunSpec {
  purpose: RunPurpose;
  /** A few words for the timeline. Defaults to the start of the goal. */
  title?: string;
  goal: string;
  /** The data that the goal is about. It reaches the model as `input` in the wake, in this order. */
  input?: JsonObject;
  /** Follows the harness's own system text. Keep it the same from run to run, so that it caches. */
  system?: string;
  tools: readonly Capability[];
  /** Also offers the agent's ordinary capabilities, as they are at each wake. */
  agentTools?: boolean;
  finish: Finish;
  maxIterations?: number;
  subject?: Subject;
  /** New business, which gets neither the reserve for deals nor a fallback model. */
  isBid?: boolean;
  /** The name of its files folder. Defaults to the run's id. */
  folder?: string;
  /** These wrap the agent's own controls. */
  controls?: Controls;
  context?: JsonObject;
  /** What its operator said before it began. A Supported run gets these in its first wake. */
  operatorMessages?: readonly OperatorMessage[];
  /** Makes this a sub-agent: nested in that run's timeline and counted against its budgets. */
  parent?: RunHandle;
}
