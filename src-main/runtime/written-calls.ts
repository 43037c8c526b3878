import { randomBytes } from 'node:crypto';
import { isObject } from '../../src-shared/json.ts';
import type { ToolCall } from '../../src-shared/model.ts';
import { findJsonObject } from './find-json.ts';

export function newCallId(): string {
  return `call-${randomBytes(6).toString('hex')}`;
}

/** Tool calls that a model wrote out as JSON text in place of making them. */
export function writtenCalls(text: string, isTool: (name: string) => boolean): ToolCall[] {
  const written = findJsonObject(text);
  const candidates: unknown[] = Array.isArray(written?.tool_calls) ? written.tool_calls : [written];
  return candidates.filter(isObject).flatMap((call) => {
    const name = call.name ?? call.tool ?? call.action;
    const args = call.arguments ?? call.input ?? call.args ?? call.parameters;
    const usable = typeof name === 'string' && isTool(name) && isObject(args);
    return usable ? [{ id: newCallId(), name, arguments: args }] : [];
  });
}
