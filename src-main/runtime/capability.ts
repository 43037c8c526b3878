import { z } from 'zod';
import type { JsonObject } from '../../src-shared/json.ts';
import type { Picture } from '../../src-shared/model.ts';
import type { RunHandle } from './run-handle.ts';

/** How far a call's effects go. It decides disk sync, the owner's policy and crash recovery. */
export type Reach = 'read-only' | 'own-files' | 'outside';

export type Ending =
  | { status: 'completed' | 'failed' | 'limit_reached'; result: JsonObject }
  | { status: 'waiting'; timer?: { at: number; note?: string } };

export interface ToolOutcome {
  /** What the model reads. `ok: false` in it marks an error, as `isError` does. */
  output: JsonObject;
  isError?: boolean;
  /** The write was held back before it was tried, so it does not count as one that failed. */
  untried?: true;
  /** Shown to the model with the output. Their bytes must be kept already, by `run.keepFile`. */
  pictures?: Picture[];
  /** Ends the wake once this reply's calls are done. */
  end?: Ending;
}

export interface ToolContext {
  run: RunHandle;
  /** The name that the model called, which differs only for a tool that `claims` others. */
  name: string;
  callId: string;
  /** Names this call across all runs and stays the same after a crash: key a write with it. */
  effectKey: string;
  signal: AbortSignal;
}

/**
 * A tool. What `execute` throws comes back to the model as an error result, except an `outage` or
 * `needs-owner` Failure: that suspends the wake and promises that running the call again is safe.
 */
export interface Capability {
  name: string;
  version: string;
  description: string;
  inputSchema: JsonObject;
  reach: Reach;
  /** A reach that this call has besides, which the owner's policy must allow too. */
  furtherReach?(args: JsonObject): Reach | undefined;
  /** The name that the owner's tool policies know it by, when that is not `name`. */
  policyName?: string;
  /** Safe to run again under the same `effectKey`. Unless given, true of all but outside effects. */
  repeatable?: boolean;
  /** Its third failure in one wake fails the run. */
  protectedWrite?: boolean;
  /** Its results are never folded. */
  keepWhole?: boolean;
  /** The model is not told of it, though a call to it works. */
  unlisted?: boolean;
  /** Takes calls to other, unlisted names too. */
  claims?(name: string): boolean;
  /** Says what is wrong with the arguments. Without it they are checked against `inputSchema`. */
  check?(args: JsonObject): string | undefined;
  /** What the journal keeps of the arguments, when that must be less than all of them. */
  loggedArguments?(args: JsonObject): JsonObject;
  execute(args: JsonObject, context: ToolContext): ToolOutcome | Promise<ToolOutcome>;
}

type Traits = Omit<Capability, 'version' | 'inputSchema' | 'check' | 'execute'>;

export interface CapabilitySpec<Input extends z.ZodType> extends Traits {
  version?: string;
  input: Input;
  execute(args: z.output<Input>, context: ToolContext): ToolOutcome | Promise<ToolOutcome>;
}

export function describeIssues(error: z.ZodError): string {
  return error.issues
    .map(({ path, message }) => (path.length > 0 ? `${path.join('.')}: ${message}` : message))
    .join('; ');
}

// Tools are put together anew for every wake, and converting a schema is most of that work.
const jsonSchemas = new WeakMap<z.ZodType, JsonObject>();

export function toJsonSchema(schema: z.ZodType): JsonObject {
  const known = jsonSchemas.get(schema);
  if (known) return known;
  const { $schema, ...rest } = z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' });
  jsonSchemas.set(schema, rest);
  return rest;
}

/** A capability whose schema, check and argument type all come from one zod schema. */
export function defineCapability<Input extends z.ZodType>(spec: CapabilitySpec<Input>): Capability {
  const { input, execute, version = '1.0', ...traits } = spec;
  return {
    ...traits,
    version,
    inputSchema: toJsonSchema(input),
    check(args) {
      const parsed = input.safeParse(args);
      return parsed.success ? undefined : describeIssues(parsed.error);
    },
    execute: (args, context) => execute(input.parse(args), context),
  };
}
