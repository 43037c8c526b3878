import { CORE_BENCH_TOOLS } from '../../../src-shared/bench-tools.ts';
import type { AgentConfig } from '../../../src-shared/config.ts';

const PREFIX = 'toll_bench.';

const TOOL_OF_FORM = new Map([
  ['post_step_message', 'reply_step_message'],
  ['post_work_pulse', 'post_check_in'],
  ['submit_step_outcome', 'file_outcome'],
  ['deliver_file', 'deliver_file'],
  ['propose_act', 'propose_act'],
  ['dismiss_reply', 'dismiss_reply'],
  ['wait_outside', 'wait_outside'],
  ['file_outside_evidence', 'file_evidence'],
]);

/** The name in `runtime.tools` that governs a published form. */
export const toolOfForm = (action: string): string => PREFIX + (TOOL_OF_FORM.get(action) ?? 'call');

/** An agent with no list of its own has every bench tool. */
export function allowsTool(config: AgentConfig, name: string): boolean {
  const { tools } = config.runtime;
  if (!tools || tools.includes(name) || tools.includes(`${PREFIX}*`)) return true;
  return CORE_BENCH_TOOLS.every((core) => tools.includes(core));
}

export const allowsForm = (config: AgentConfig, action: string): boolean =>
  allowsTool(config, toolOfForm(action));
