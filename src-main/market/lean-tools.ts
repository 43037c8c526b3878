// Every listed tool is paid for in every model call, and a second name for a move invites a wrong one.
import { isObject, type JsonObject } from '../../src-shared/json.ts';
import { keepsFormerPrompts } from '../core/former-prompts.ts';
import type { Capability } from '../runtime/capability.ts';
import type { SourceContext } from './work.ts';

/** Keywords whose values are schemas, or lists of them. */
const NESTING = ['items', 'contains', 'anyOf', 'oneOf', 'allOf', 'additionalProperties'];

/** True of a rule that no sensible call would break. */
function goesWithoutSaying(keyword: string, value: unknown, schema: JsonObject): boolean {
  switch (keyword) {
    case 'minLength':
    case 'minItems':
      return value === 1;
    case 'minimum':
      return value === 0 || value === Number.MIN_SAFE_INTEGER;
    case 'maximum':
      return value === Number.MAX_SAFE_INTEGER;
    case 'additionalProperties':
      return value === false || JSON.stringify(value) === '{}';
    case 'propertyNames':
      return JSON.stringify(value) === '{"type":"string"}';
    case 'default':
      return !value || ['{}', '[]'].includes(JSON.stringify(value));
    case 'required':
      return Array.isArray(schema.required) && schema.required.length === 0;
    default:
      return false;
  }
}

/** A schema for a model to read. Arguments are still checked against the whole one. */
export function plainSchema(schema: JsonObject): JsonObject {
  const plain = (value: unknown): unknown =>
    Array.isArray(value) ? value.map(plain) : isObject(value) ? plainSchema(value) : value;
  const kept = Object.entries(schema)
    .filter(([keyword, value]) => !goesWithoutSaying(keyword, value, schema))
    .map(([keyword, value]) => {
      if (keyword !== 'properties' || !isObject(value))
        return [keyword, NESTING.includes(keyword) ? plain(value) : value];
      const properties = Object.entries(value).map(([name, inner]) => [name, plain(inner)]);
      return [keyword, Object.fromEntries(properties)];
    });
  return Object.fromEntries(kept) as JsonObject;
}

export const isLean = ({ store, config }: SourceContext): boolean =>
  !keepsFormerPrompts(store.state, config());

/** A run's tools as the model is shown them. Those that are not listed still work when called. */
export function leanTools(
  context: SourceContext,
  tools: Capability[],
  isListed: (name: string) => boolean = () => true,
): Capability[] {
  if (!isLean(context)) return tools;
  // The bench's mailbox sends nothing new.
  const cannotSend = context.config().providers.email !== 'module';
  return tools.map((tool) => {
    if (!isListed(tool.name) || (tool.name === 'email.send' && cannotSend))
      return { ...tool, unlisted: true };
    // A tool without a check of its own is checked against the schema that it shows.
    return tool.check ? { ...tool, inputSchema: plainSchema(tool.inputSchema) } : tool;
  });
}
