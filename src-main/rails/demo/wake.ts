import { isObject, type JsonObject, object, parseJson } from '../../../src-shared/json.ts';
import type { ModelRequest, ToolDefinition, ToolResultBlock } from '../../../src-shared/model.ts';

export interface Call {
  name: string;
  arguments: JsonObject;
}

export type Move = { calls: Call[] } | { answer: JsonObject } | { text: string };

export interface Wake {
  goal: string;
  input: JsonObject;
  tools: readonly ToolDefinition[];
  /** What this wake's calls have returned so far. */
  results: ToolResultBlock[];
  expects: ModelRequest['expects'];
}

export const words = (value: unknown): string => (typeof value === 'string' ? value.trim() : '');

export function readWake({ messages, tools, expects }: ModelRequest): Wake {
  const blocks = messages.flatMap((message) => message.content);
  const opening = blocks.find((block) => block.type === 'text')?.text ?? '';
  const wake = object(parseJson(opening));
  return {
    goal: words(wake.goal) || opening,
    input: object(wake.input),
    tools,
    // A script cannot act on the owner's comment, so it makes a move that they returned again.
    results: blocks
      .filter((block) => block.type === 'tool_result')
      .filter(({ output }) => !('advice' in output && 'comment' in output)),
    expects,
  };
}

/** The first value under this key, nearest the root first, wherever a bench has put it. */
export function find(root: unknown, key: string): unknown {
  const queue = [root];
  for (const value of queue) {
    if (isObject(value) && value[key] != null) return value[key];
    if (typeof value === 'object' && value !== null) queue.push(...Object.values(value));
  }
  return undefined;
}
