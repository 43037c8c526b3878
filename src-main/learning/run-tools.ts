// Puts a dispatcher into a run, so that every `harness_*` call gets an answer with `ok` in it.
import { messageOf, suspends } from '../../src-shared/failure.ts';
import type { RuleToolset } from '../../src-shared/learning.ts';
import type { ToolCall } from '../../src-shared/model.ts';
import type { Capability } from '../runtime/capability.ts';
import { joinControls, type ModelControl, type ToolControl } from '../runtime/control.ts';
import type { RunSpec } from '../runtime/run-spec.ts';
import { isHarnessTool } from './task-tools.ts';

/** Of a family that no preset reaches: `learning.enabled` is the owner's switch for these tools. */
export const POLICY_NAME = 'learning.rules';

function isUnreadable({ name, malformed }: ToolCall): boolean {
  return isHarnessTool(name) && malformed !== undefined;
}

/** Arguments that were not JSON reach the dispatcher as none, and it says what is missing. */
const unreadableArguments: ModelControl = {
  name: 'rule tool arguments',
  async wrap(call, next) {
    const reply = await next(call);
    if (!reply.toolCalls.some(isUnreadable)) return reply;
    const toolCalls = reply.toolCalls.map((each) =>
      isUnreadable(each) ? { id: each.id, name: each.name, arguments: {} } : each,
    );
    return { ...reply, toolCalls };
  },
};

const envelope: ToolControl = {
  name: 'rule tool envelope',
  async wrap(call, next) {
    if (!isHarnessTool(call.tool.name)) return next(call);
    try {
      const outcome = await next(call);
      return { ...outcome, output: { ok: !outcome.isError, ...outcome.output } };
    } catch (error) {
      if (suspends(error) || call.signal.aborted) throw error;
      return { output: { ok: false, error: messageOf(error) } };
    }
  },
};

/** The toolset takes every `harness_*` name that no other tool of the run has. */
export function withToolset(spec: RunSpec, toolset: RuleToolset): RunSpec {
  const tools = toolset.specs().map(({ name, description, input_schema }): Capability => ({
    name,
    version: '1.0',
    description,
    inputSchema: input_schema,
    reach: 'read-only',
    policyName: POLICY_NAME,
    keepWhole: true,
    claims: isHarnessTool,
    check: () => undefined,
    execute: (args, context) => ({ output: toolset.call(context.name, args) }),
  }));
  const controls = joinControls({ model: [unreadableArguments], tool: [envelope] }, spec.controls);
  return { ...spec, tools: [...spec.tools, ...tools], controls };
}
