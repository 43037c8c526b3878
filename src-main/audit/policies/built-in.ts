import { isFailedResult, toolNameOf } from '../../../src-shared/audit-trace.ts';
import { InputError } from '../../../src-shared/failure.ts';
import { callKeyOf, type Policy, UNNAMED_TOOL } from './policy.ts';

function requireThreshold(threshold: number, least: number): void {
  if (Number.isInteger(threshold) && threshold >= least) return;
  throw new InputError('bad_threshold', `A threshold must be a whole number of ${least} or more.`);
}

/** The same call, `threshold` times in a row. Only a different call breaks the streak. */
export function repeatedCalls(threshold = 3): Policy {
  requireThreshold(threshold, 2);
  return {
    name: 'repeated_call',
    watch() {
      let streak = { key: '', first: 0, count: 0 };
      return ({ event_type, sequence, payload }) => {
        if (event_type !== 'tool.call') return undefined;
        const key = callKeyOf(payload);
        if (key !== streak.key) streak = { key, first: sequence, count: 0 };
        const count = ++streak.count;
        if (count < threshold) return undefined;
        const tool = toolNameOf(payload) ?? UNNAMED_TOOL;
        const reason = `${tool} was called ${count} times in a row with the same arguments.`;
        return { tool, count, first_sequence: streak.first, last_sequence: sequence, reason };
      };
    },
  };
}

interface SeenCall {
  key: string;
  tool: string;
  sequence: number;
}

/** Two different calls taking turns for `rounds` rounds: A-B-A-B. */
export function callCycles(rounds = 2): Policy {
  requireThreshold(rounds, 2);
  return {
    name: 'call_cycle',
    watch() {
      let last: SeenCall | undefined;
      let beforeLast: SeenCall | undefined;
      let cycle = { tool: '', first: 0, count: 0 };
      return ({ event_type, sequence, payload }) => {
        if (event_type !== 'tool.call') return undefined;
        const call = {
          key: callKeyOf(payload),
          tool: toolNameOf(payload) ?? UNNAMED_TOOL,
          sequence,
        };
        if (!last || call.key === last.key) cycle.count = 0;
        else if (call.key === beforeLast?.key) cycle.count++;
        else {
          const tool = last.tool === call.tool ? call.tool : `${last.tool}, ${call.tool}`;
          cycle = { tool, first: last.sequence, count: 2 };
        }
        [beforeLast, last] = [last, call];
        const { tool, first, count } = cycle;
        if (count < rounds * 2) return undefined;
        const reason = `The same two calls (${tool}) took turns for ${count} calls.`;
        return { tool, count, first_sequence: first, last_sequence: sequence, reason };
      };
    },
  };
}

/** `threshold` tool results in a row that are errors, whichever tools gave them. */
export function errorStreaks(threshold = 3): Policy {
  requireThreshold(threshold, 1);
  return {
    name: 'error_streak',
    watch() {
      let lastCalled = UNNAMED_TOOL;
      let first = 0;
      let count = 0;
      return ({ event_type, sequence, payload }) => {
        if (event_type === 'tool.call') lastCalled = toolNameOf(payload) ?? UNNAMED_TOOL;
        if (event_type !== 'tool.result') return undefined;
        count = isFailedResult(payload) ? count + 1 : 0;
        if (count === 1) first = sequence;
        if (count < threshold) return undefined;
        const tool = toolNameOf(payload) ?? lastCalled;
        const reason = `${count} tool calls in a row failed, the last of them to ${tool}.`;
        return { tool, count, first_sequence: first, last_sequence: sequence, reason };
      };
    },
  };
}

export function defaultPolicies({ repeatThreshold }: { repeatThreshold?: number } = {}): Policy[] {
  return [repeatedCalls(repeatThreshold), callCycles(), errorStreaks()];
}
