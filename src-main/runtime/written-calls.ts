import { randomBytes } from 'node:crypto';
import { isObject, parseJson } from '../../src-shared/json.ts';
import type { ToolCall } from '../../src-shared/model.ts';
import { findJsonObject } from './find-json.ts';

export function newCallId(): string {
  return `call-${randomBytes(6).toString('hex')}`;
}

/** The form in which many open models are trained to call a tool. */
const TAGGED = /<tool_call>([^]*?)<\/tool_call>/g;

function readCalls(candidates: unknown[], isTool: (name: string) => boolean): ToolCall[] {
  return candidates.filter(isObject).flatMap((call) => {
    const written = call.name ?? call.tool ?? call.action;
    const args = call.arguments ?? call.input ?? call.args ?? call.parameters;
    if (typeof written !== 'string' || !isObject(args)) return [];
    // The vendors' APIs show a model `files__list` for `files.list`.
    const name = [written, written.replaceAll('__', '.')].find(isTool);
    return name ? [{ id: newCallId(), name, arguments: args }] : [];
  });
}

/** The calls between tags that end a reply. These cannot be meant as an answer. */
export function taggedCalls(text: string, isTool: (name: string) => boolean): ToolCall[] {
  if (!text.trimEnd().endsWith('</tool_call>')) return [];
  const candidates = [...text.matchAll(TAGGED)].map(([, json = '']) => parseJson(json));
  return readCalls(candidates, isTool);
}

/** Tool calls that a model wrote out as JSON text in place of making them. */
export function writtenCalls(text: string, isTool: (name: string) => boolean): ToolCall[] {
  const tagged = taggedCalls(text, isTool);
  if (tagged.length > 0) return tagged;
  const written = findJsonObject(text);
  return readCalls(Array.isArray(written?.tool_calls) ? written.tool_calls : [written], isTool);
}
