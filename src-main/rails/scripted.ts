import { Failure } from '../../src-shared/failure.ts';
import type { JsonObject } from '../../src-shared/json.ts';
import {
  type Cost,
  type ModelRequest,
  NO_USAGE,
  type ToolCall,
  type Usage,
} from '../../src-shared/model.ts';
import type { ModelReply, Rail } from '../runtime/rail.ts';

/** One reply of a script. Whatever is left out gets a default. */
export interface ScriptedReply {
  text?: string;
  toolCalls?: (Pick<ToolCall, 'name'> & Partial<ToolCall>)[];
  stopReason?: string;
  cutOff?: boolean;
  usage?: Partial<Usage>;
  cost?: Cost;
}

/** Works out a reply from the request. `index` counts the rail's calls from 0. */
export type ScriptFunction = (
  request: ModelRequest,
  call: { index: number; signal: AbortSignal },
) => ScriptedReply | Error | Promise<ScriptedReply | Error>;

/** An `Error` is thrown, which is how a script plays an outage. */
export type ScriptStep = ScriptedReply | Error | ScriptFunction;

export interface ScriptedRailOptions {
  model?: string;
  takesPictures?: boolean;
  /** For each reply that names none. */
  usage?: Partial<Usage>;
  /** For each reply that names none. Free by default. */
  cost?: Cost;
}

export interface ScriptedRail extends Rail {
  /** Every request so far, as it was when it was made. */
  readonly requests: ModelRequest[];
}

export function say(text: string): ScriptedReply {
  return { text };
}

export function callTool(name: string, args: JsonObject = {}): ScriptedReply {
  return { toolCalls: [{ name, arguments: args }] };
}

/** Several tool calls in one reply: `together(callTool('a'), callTool('b'))`. */
export function together(...replies: ScriptedReply[]): ScriptedReply {
  return {
    text: replies.flatMap((reply) => reply.text ?? []).join('\n'),
    toolCalls: replies.flatMap((reply) => reply.toolCalls ?? []),
  };
}

/** Replies with a bare JSON object, as an ask expects. */
export function answer(value: JsonObject): ScriptedReply {
  return { text: JSON.stringify(value) };
}

export function complete(summary: string): ScriptedReply {
  return callTool('result.complete', { summary });
}

/** A model that plays a list of replies in order, or asks a function for each. */
export function scriptedRail(
  script: readonly ScriptStep[] | ScriptFunction,
  options: ScriptedRailOptions = {},
): ScriptedRail {
  const requests: ModelRequest[] = [];

  function fillIn(reply: ScriptedReply, index: number): ModelReply {
    const toolCalls = (reply.toolCalls ?? []).map((call, position) => ({
      id: `call-${index + 1}-${position + 1}`,
      arguments: {},
      ...call,
    }));
    return {
      text: reply.text ?? '',
      toolCalls,
      stopReason: reply.stopReason ?? (toolCalls.length > 0 ? 'tool_use' : 'end_turn'),
      ...(reply.cutOff && { cutOff: true }),
      usage: { ...NO_USAGE, ...options.usage, ...reply.usage },
      cost: reply.cost ?? options.cost ?? { usd: 0, basis: 'metered' },
    };
  }

  return {
    name: 'scripted',
    model: options.model ?? 'scripted',
    scripted: true,
    takesPictures: options.takesPictures,
    requests,
    async invoke(request, signal) {
      signal.throwIfAborted();
      const index = requests.push(structuredClone(request)) - 1;
      const step = typeof script === 'function' ? script : script[index];
      if (!step) {
        const message = `The script ran out of replies: it has ${script.length}, and this is call ${index + 1}.`;
        throw new Failure('attempt', 'script_exhausted', message);
      }
      const reply = typeof step === 'function' ? await step(request, { index, signal }) : step;
      if (reply instanceof Error) throw reply;
      return fillIn(reply, index);
    },
  };
}
