import type { z } from 'zod';
import type { AgentConfig, ToolPolicy } from '../../src-shared/config.ts';
import { InputError } from '../../src-shared/failure.ts';
import type { JsonObject } from '../../src-shared/json.ts';
import type { Mode, RunResult } from '../../src-shared/run.ts';
import { Approvals } from '../controls/approvals.ts';
import { injectContext } from '../controls/inject-context.ts';
import { SpendCaps } from '../controls/spend-caps.ts';
import { toolPolicy } from '../controls/tool-policy.ts';
import { type Capability, describeIssues, toJsonSchema } from '../runtime/capability.ts';
import { type Clock, systemClock } from '../system/clock.ts';
import { type Controls, joinControls } from '../runtime/control.ts';
import type { Rail } from '../runtime/rail.ts';
import type { RunSpec } from '../runtime/run-spec.ts';
import { Runtime } from '../runtime/runtime.ts';
import type { Storage } from '../runtime/storage.ts';
import { checkedObjectSchema } from './define-tool.ts';

/** Furthest first. */
export const REACHES = ['outside', 'own-files', 'read-only'] as const;

export interface AgentOptions<Output = string> {
  name: string;
  rail: Rail;
  instructions?: string;
  tools?: readonly Capability[];
  /** Makes the answer a validated object. Without it the answer is the model's last words. */
  output?: z.ZodType<Output>;
  controls?: Controls;
  /** Fills `{key}` in the instructions and the prompt from the run's context. */
  injectContext?: boolean;
  spend?: Omit<AgentConfig['controls']['spend'], 'deal_usd' | 'reserve_percent'>;
  /** As `controls.tools` in `agent.yaml`. `ask` needs `mode: 'supported'`. */
  toolPolicies?: Readonly<Record<string, ToolPolicy>>;
  mode?: Mode;
  maxIterations?: number;
  /** The most tokens that one prompt may hold; 0 is off. Defaults to a share of the model's window. */
  contextBudget?: number;
  /** Where the journal is kept. Without it the record lasts until `close`. */
  directory?: string;
  clock?: Clock;
}

export interface AgentResult<Output> extends RunResult {
  /** Set when `status` is `completed`. */
  output: Output | undefined;
}

/** The tools of the agent behind each `asTool`, which the caller's policies cover too. */
export const toolsBehind = new WeakMap<Capability, readonly Capability[]>();

function namesWithin(tools: readonly Capability[]): string[] {
  return tools.flatMap((tool) => [tool.name, ...namesWithin(toolsBehind.get(tool) ?? [])]);
}

export function checkOptions(options: AgentOptions<unknown>): void {
  const { name, rail, tools = [], output, spend = {}, toolPolicies = {}, mode } = options;
  const refuse = (problem: string): never => {
    throw new InputError('bad_agent', `Agent ${JSON.stringify(name)}: ${problem}`);
  };
  if (typeof (rail as Partial<Rail> | undefined)?.invoke !== 'function')
    refuse('rail has no invoke() function. If it comes from openRail(), await it.');
  if (output) checkedObjectSchema(`The output of ${name}`, output);
  const names = tools.map((tool) => tool.name);
  const twin = names.find((each, index) => names.indexOf(each) !== index);
  if (twin) refuse(`two tools are named ${twin}. Rename one.`);
  for (const [cap, amount] of Object.entries(spend)) {
    if (!['day_usd', 'day_tokens'].includes(cap))
      refuse(`spend.${cap} is no cap. Use day_usd or day_tokens.`);
    if (amount !== undefined && !(amount >= 0)) refuse(`spend.${cap} must be 0 or more.`);
  }
  const targets = [...REACHES, ...namesWithin(tools)];
  for (const [key, policy] of Object.entries(toolPolicies)) {
    const family = key.endsWith('.*') ? key.slice(0, -1) : undefined;
    // An MCP server that did not start offers no tools, and must cost nothing more than those.
    const known =
      key.startsWith('mcp.') ||
      targets.some((target) => (family ? target.startsWith(family) : target === key));
    if (!known)
      refuse(`toolPolicies names ${key}, which is none of its tools. Check the spelling.`);
    if (policy === 'ask' && mode !== 'supported')
      refuse(`toolPolicies asks about ${key}, so set mode to 'supported'.`);
  }
}

export function runtimeFor(options: AgentOptions<unknown>, storage: Storage): Runtime {
  const { name, rail, spend, toolPolicies, mode = 'autonomous', maxIterations = 20 } = options;
  const injection = options.injectContext ? [injectContext()] : [];
  const controls = joinControls({ run: injection, model: injection }, options.controls, {
    model: spend ? [new SpendCaps({ storage, limits: () => spend })] : [],
    tool: toolPolicies ? [toolPolicy(() => toolPolicies, new Approvals(storage))] : [],
  });
  return new Runtime({
    storage,
    clock: options.clock ?? systemClock,
    rail: () => rail,
    settings: () => ({
      mode,
      model: rail.model,
      identity: { agent_name: name },
      knowledgeNamespace: name,
      maxIterations,
      contextBudget: options.contextBudget,
    }),
    controls: () => controls,
  });
}

export function specFor(
  options: AgentOptions<unknown>,
  goal: string,
  context?: JsonObject,
): RunSpec {
  const { instructions, tools = [], output } = options;
  const spec: RunSpec = {
    purpose: 'goal',
    goal,
    system: instructions,
    tools,
    context,
    finish: { by: 'text' },
  };
  if (!output) return spec;
  const check = (answer: JsonObject): string | undefined => {
    const { error } = output.safeParse(answer);
    return error && describeIssues(error);
  };
  return {
    ...spec,
    input: { answer_with_an_object_of_this_schema: toJsonSchema(output) },
    finish: { by: 'answer', check },
  };
}

export function withOutput<Output>(
  { output }: AgentOptions<Output>,
  run: RunResult,
): AgentResult<Output> {
  if (run.status !== 'completed') return { ...run, output: undefined };
  // A tool may end the run with a result of its own, such as `result.complete`'s summary.
  const { answer, text, summary } = run.result ?? {};
  return { ...run, output: output ? output.safeParse(answer).data : ((text ?? summary) as Output) };
}
