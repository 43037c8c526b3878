import type { RuleToolSpec } from '../../../src-shared/learning.ts';

/** All that learning adds to a task's prompt. It never changes, and holds no rule. */
export const RULES_LINE =
  'Rules learned from your earlier work can be read with harness_rules_list, harness_rules_read, harness_rules_search and harness_rule_status; look before you act when they might help.';

export const INDEX_INTRODUCTION = `# Learned rules

Read the scopes that fit your work, or search. Rules are advice drawn from earlier mistakes: your goal, your owner and the bench's own rules come first.

A new rule is provisional. It becomes active if the work that reads it goes better, and is retired if not.`;

export const PROVISIONAL_HEADING = '## Provisional (unproven, so use your judgement)';

type Properties = RuleToolSpec['input_schema']['properties'];

function spec(
  name: string,
  description: string,
  properties: Properties = {},
  required: string[] = [],
): RuleToolSpec {
  return { name, description, input_schema: { type: 'object', properties, required } };
}

export const TASK_TOOL_SPECS: readonly RuleToolSpec[] = [
  spec('harness_rules_list', 'List the scopes that hold learned rules, and how many each has.'),
  spec('harness_rules_read', 'Read the active and provisional rules of one scope.', {
    scope: { type: 'string', description: 'A name from the list, never a path. Default: global.' },
  }),
  spec(
    'harness_rules_search',
    'Find learned rules by keyword, in all scopes.',
    {
      query: { type: 'string', description: 'A few words about the work in hand.' },
      limit: { type: 'integer', description: 'From 1 to 50. Default: 10.' },
    },
    ['query'],
  ),
  spec(
    'harness_rule_status',
    'See whether a rule is proven, and the figures of its trial.',
    { rule_id: { type: 'string', description: 'The id that a read or a search gave.' } },
    ['rule_id'],
  ),
];
