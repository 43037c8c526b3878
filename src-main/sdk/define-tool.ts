import { z } from 'zod';
import { InputError } from '../../src-shared/failure.ts';
import { isObject, type JsonObject } from '../../src-shared/json.ts';
import {
  type Capability,
  defineCapability,
  type Reach,
  toJsonSchema,
  type ToolContext,
} from '../runtime/capability.ts';

export interface ToolOptions<Input extends z.ZodType> {
  name: string;
  description: string;
  /** An object schema. Without one the tool takes no arguments. */
  input?: Input;
  /** Defaults to `outside`, the careful choice: such a call is never repeated after a crash. */
  reach?: Reach;
  /** An object goes to the model as it is, and anything else as `{result}`. A throw is an error result. */
  run(args: z.output<Input>, context: ToolContext): unknown;
}

/** Vendors allow 64 of these characters, and each dot travels as two underscores. */
export function checkedToolName(name: string): string {
  if (/^[\w.-]+$/.test(name) && !name.includes('__') && name.replaceAll('.', '__').length <= 64)
    return name;
  const message = `${JSON.stringify(name)} cannot name a tool. Use up to 64 letters, digits, ".", "-" and single "_".`;
  throw new InputError('bad_tool_name', message);
}

/** Vendors take nothing but an object for a tool's arguments, and the loop nothing else for an answer. */
export function checkedObjectSchema<Schema extends z.ZodType>(
  what: string,
  schema: Schema,
): Schema {
  const { type = 'object' } = toJsonSchema(schema);
  if (type === 'object') return schema;
  const message = `${what} must be a z.object(), not a schema of type ${String(type)}. Wrap it in one.`;
  throw new InputError('bad_schema', message);
}

function asOutput(value: unknown): JsonObject {
  // Through JSON, so that the model reads now what a resumed wake would read later.
  const plain = JSON.parse(JSON.stringify(value) ?? 'null') as unknown;
  return isObject(plain) ? plain : { result: plain };
}

export function defineTool<Input extends z.ZodType = z.ZodObject>(
  options: ToolOptions<Input>,
): Capability {
  const {
    name,
    description,
    reach = 'outside',
    input = z.strictObject({}) as unknown as Input,
  } = options;
  return defineCapability({
    name: checkedToolName(name),
    description,
    reach,
    input: checkedObjectSchema(`The input of ${name}`, input),
    execute: async (args, context) => ({ output: asOutput(await options.run(args, context)) }),
  });
}
