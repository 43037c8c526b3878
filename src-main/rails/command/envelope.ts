// How a command rail's stdout is read.
import { randomBytes } from 'node:crypto';
import { isObject, type JsonObject, parseJson } from '../../../src-shared/json.ts';
import type { ModelRequest, ToolCall } from '../../../src-shared/model.ts';
import { findJsonObject, locateJsonObject } from '../../runtime/find-json.ts';

export interface Turn {
  text: string;
  toolCalls: ToolCall[];
}

export type Reading = Turn | { problem: string };

const ENDING_TOOLS = ['result.complete', 'result.fail'];

function isEnvelope(value: JsonObject, { expects }: ModelRequest): boolean {
  if ('tool_calls' in value) return true;
  if (!('text' in value)) return false;
  if (expects === 'tool-call') return true;
  // An answer may well have a field of its own named `text`, and even no other.
  if (Object.keys(value).length > 1) return false;
  const { text } = value;
  return expects === 'text' || isObject(typeof text === 'string' ? findJsonObject(text) : text);
}

function readCall(call: unknown): ToolCall | string {
  if (!isObject(call) || typeof call.name !== 'string' || !call.name.trim())
    return 'each entry of "tool_calls" must be an object with a "name"';
  const args = call.arguments ?? {};
  if (!isObject(args)) return 'the "arguments" of a tool call must be a JSON object';
  return { id: `cli-${randomBytes(6).toString('hex')}`, name: call.name, arguments: args };
}

/** With no tools on offer, a model may still wrap its answer in a call that would end a run. */
function unwrapped(turn: Turn): Turn {
  const [call, ...others] = turn.toolCalls;
  if (turn.text.trim() || !call || others.length > 0 || !ENDING_TOOLS.includes(call.name))
    return turn;
  const answer = 'result' in call.arguments ? call.arguments.result : call.arguments;
  return isObject(answer) ? { text: JSON.stringify(answer), toolCalls: [] } : turn;
}

function openEnvelope(envelope: JsonObject, request: ModelRequest): Reading {
  const listed = envelope.tool_calls ?? [];
  if (!Array.isArray(listed)) return { problem: '"tool_calls" must be an array' };
  const toolCalls: ToolCall[] = [];
  for (const call of listed.map(readCall)) {
    if (typeof call === 'string') return { problem: call };
    toolCalls.push(call);
  }
  const said = envelope.text ?? '';
  const turn = { text: typeof said === 'string' ? said : JSON.stringify(said), toolCalls };
  return request.tools.length === 0 ? unwrapped(turn) : turn;
}

export function readReply(output: string, request: ModelRequest): Reading {
  const text = output.trim();
  if (!text) return { problem: 'it was empty' };
  const { value: found, isInSentence } = locateJsonObject(text) ?? {};
  if (request.expects === 'text') {
    // Prose may quote JSON: only a whole-reply envelope or a real tool call is opened.
    const meant = found && (isObject(parseJson(text)) || 'tool_calls' in found);
    return meant && isEnvelope(found, request)
      ? openEnvelope(found, request)
      : { text, toolCalls: [] };
  }
  if (!found) return { problem: 'it was not one JSON object' };
  if (isEnvelope(found, request)) return openEnvelope(found, request);
  // The sentence is kept, since only the run knows whether an object inside one is an answer.
  return { text: isInSentence ? text : JSON.stringify(found), toolCalls: [] };
}
