// A repair run's own tools. Each is bound to one notice and can reach no other.
import { z } from 'zod';
import type { LearningNotice } from '../../src-shared/learning.ts';
import {
  type Capability,
  describeIssues,
  toJsonSchema,
  type ToolOutcome,
} from '../runtime/capability.ts';
import { addRule, ruleProposal } from './add-rule.ts';
import { cleanText } from './clean.ts';
import { noticeForModel, traceForModel } from './evidence.ts';
import type { Ledger } from './ledger.ts';
import { resolveNotice } from './notices.ts';
import { REPAIR_TOOL_TEXTS } from './prompts/repair.ts';
import { POLICY_NAME } from './run-tools.ts';
import type { Screen } from './screening.ts';

const CITED_STATUS = { duplicate: 'active', already_covered: 'candidate' } as const;
const LONGEST_NOTE = 400;

/** What `execute` throws reaches the model as `{ok: false, error}`. */
function tool<Input extends z.ZodType>(
  name: string,
  description: string,
  input: Input,
  execute: (args: z.output<Input>) => ToolOutcome,
): Capability {
  return {
    name,
    version: '1.0',
    description,
    inputSchema: toJsonSchema(input),
    reach: 'own-files',
    policyName: POLICY_NAME,
    check: () => undefined,
    execute(args) {
      const parsed = input.safeParse(args);
      if (!parsed.success) throw new Error(describeIssues(parsed.error));
      return execute(parsed.data);
    },
  };
}

export function repairTools(
  ledger: Ledger,
  notice: LearningNotice,
  findPersonalData: Screen['findPersonalData'],
): Capability[] {
  const notice_id = z
    .string()
    .refine((id) => id === notice.id, 'only this run’s own notice can be named');
  const trace_id = z
    .string()
    .refine((id) => notice.task.runs.includes(id), 'only the notice’s flagged traces can be read');
  const note = z
    .string()
    .overwrite((text) => cleanText(ledger.store.redactor.redact(text), LONGEST_NOTE));
  const addedRule = (): string | undefined => {
    const resolution = ledger.notice(notice.id)?.resolution;
    return resolution?.kind === 'candidate_added' ? resolution.rule_id : undefined;
  };
  const finish = (resolution: Parameters<typeof resolveNotice>[2]): ToolOutcome => {
    resolveNotice(ledger, notice, resolution);
    const result = { status: resolution.kind, summary: resolution.note };
    return { output: { status: resolution.kind }, end: { status: 'completed', result } };
  };

  return [
    tool('harness_notice_read', REPAIR_TOOL_TEXTS.read, z.object({ notice_id }), () => ({
      output: { notice: noticeForModel(notice) },
    })),
    tool('harness_trace_inspect', REPAIR_TOOL_TEXTS.inspect, z.object({ trace_id }), (args) => ({
      output: traceForModel(ledger, notice, args.trace_id),
    })),
    tool('harness_rule_add', REPAIR_TOOL_TEXTS.add, ruleProposal, (proposal) => ({
      output: addRule(ledger, notice, proposal, findPersonalData),
    })),
    tool(
      'harness_notice_ack',
      REPAIR_TOOL_TEXTS.ack,
      z.object({ notice_id, rule_id: z.string(), note: note.optional() }),
      ({ rule_id, note = '' }) => {
        if (rule_id !== addedRule())
          throw new Error('rule_id must be the rule that this run added');
        return finish({ kind: 'candidate_added', note, rule_id });
      },
    ),
    tool(
      'harness_notice_resolve',
      REPAIR_TOOL_TEXTS.resolve,
      z.object({
        notice_id,
        resolution: z.enum(['duplicate', 'already_covered', 'no_proposal', 'unactionable']),
        note,
        existing_rule_id: z.string().optional(),
      }),
      ({ resolution: kind, note, existing_rule_id }) => {
        if (addedRule()) throw new Error('this run added a rule; finish with harness_notice_ack');
        if (kind === 'no_proposal' || kind === 'unactionable') return finish({ kind, note });
        const cited = ledger.liveRules().find(({ id }) => id === existing_rule_id);
        if (cited?.status !== CITED_STATUS[kind])
          throw new Error(
            `${kind} needs the existing_rule_id of a rule whose status is ${CITED_STATUS[kind]}`,
          );
        return finish({ kind, note, rule_id: cited.id });
      },
    ),
  ];
}
