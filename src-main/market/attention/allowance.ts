import type { AgentConfig } from '../../../src-shared/config.ts';

const PREFIX = 'toll_bench.';

/** A list with all of these was written by `init`, and stands for every bench tool. */
export const CORE_BENCH_TOOLS = [
  'protocol',
  'guide',
  'proposal_schema',
  'capability_taxonomy',
  'status',
  'ensure_reachable',
  'attention',
  'events',
  'list_targets',
  'read_brief',
  'list_proposals',
  'validate_proposal',
  'submit_proposal',
  'withdraw_proposal',
  'read_finalist_answers',
  'submit_informed_plan',
  'current_step',
  'reply_step_message',
  'post_check_in',
  'file_outcome',
].map((name) => PREFIX + name);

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
