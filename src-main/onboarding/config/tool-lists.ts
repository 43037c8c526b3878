import { NEW_AGENT_TOOLS } from '../../../src-shared/tools.ts';

/** A list that holds all twenty allows every form that a step publishes. */
const CORE_BENCH_TOOLS: readonly string[] = `protocol guide proposal_schema
  capability_taxonomy status ensure_reachable attention events list_targets read_brief
  list_proposals validate_proposal submit_proposal withdraw_proposal read_finalist_answers
  submit_informed_plan current_step reply_step_message post_check_in file_outcome`
  .split(/\s+/)
  .map((name) => `toll_bench.${name}`);

export const BENCH_AGENT_TOOLS: readonly string[] = [...NEW_AGENT_TOOLS, ...CORE_BENCH_TOOLS];
