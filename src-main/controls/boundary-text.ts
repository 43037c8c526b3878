import { isObject } from '../../src-shared/json.ts';
import type { Block } from '../../src-shared/model.ts';
import type { Ending, ToolOutcome } from '../runtime/capability.ts';
import type { ControlCall } from '../runtime/control.ts';
import type { ModelReply } from '../runtime/rail.ts';

// Where the words are in each boundary's call and result. Names and ids are left alone.

export type Rewrite = (text: string) => string;

function inValues<Value>(value: Value, rewrite: Rewrite): Value {
  if (typeof value === 'string') return rewrite(value) as Value;
  if (Array.isArray(value)) return value.map((item: unknown) => inValues(item, rewrite)) as Value;
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, inner]) => [key, inValues(inner, rewrite)]),
  ) as Value;
}

function inBlock(block: Block, rewrite: Rewrite): Block {
  if (block.type === 'text') return { ...block, text: rewrite(block.text) };
  if (block.type === 'tool_call')
    return { ...block, arguments: inValues(block.arguments, rewrite) };
  return { ...block, output: inValues(block.output, rewrite) };
}

export function rewriteCall<Call extends ControlCall>(call: Call, rewrite: Rewrite): Call {
  if (call.boundary === 'run') return { ...call, goal: rewrite(call.goal) };
  if (call.boundary === 'tool') return { ...call, arguments: inValues(call.arguments, rewrite) };
  const system = rewrite(call.request.system);
  const messages = call.request.messages.map(({ role, content }) => ({
    role,
    content: content.map((block) => inBlock(block, rewrite)),
  }));
  return { ...call, request: { ...call.request, system, messages } };
}

export function rewriteResult<Result>(
  boundary: ControlCall['boundary'],
  result: Result,
  rewrite: Rewrite,
): Result {
  if (boundary === 'tool') {
    const { output, end } = result as ToolOutcome;
    return {
      ...result,
      output: inValues(output, rewrite),
      end: end && rewriteResult('run', end, rewrite),
    };
  }
  if (boundary === 'run') {
    const ending = result as Ending;
    return ending.status === 'waiting'
      ? result
      : { ...result, result: inValues(ending.result, rewrite) };
  }
  const { text, toolCalls } = result as ModelReply;
  return {
    ...result,
    text: rewrite(text),
    toolCalls: toolCalls.map((call) => ({ ...call, arguments: inValues(call.arguments, rewrite) })),
  };
}
