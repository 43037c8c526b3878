/** A list with all of these was written by `init`, and stands for every bench tool. */
export const CORE_BENCH_TOOLS: readonly string[] = [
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
].map((name) => `toll_bench.${name}`);

/** Every name by which a tool policy can know a bench tool or a step's form. */
export const BENCH_TOOLS: readonly string[] = [
  ...CORE_BENCH_TOOLS,
  ...[
    'list_act_kinds',
    'get_pack_input',
    'deliver_file',
    'deliver_hosted_file',
    'propose_act',
    'withdraw_act_declaration',
    'dismiss_reply',
    'wait_outside',
    'file_evidence',
    'doors',
    'call',
  ].map((name) => `toll_bench.${name}`),
];
