import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import { oneLine } from '../../src-shared/format.ts';
import type { JsonObject } from '../../src-shared/json.ts';
import {
  type LearningNotice,
  METRICS,
  MOST_LIVE_RULES,
  type Rule,
  standingOf,
} from '../../src-shared/learning.ts';
import { cleanText, withoutInvisibles } from './clean.ts';
import { personsWords } from './evidence.ts';
import type { Ledger } from './ledger.ts';
import { resolveNotice } from './notices.ts';
import { findDuplicate } from './novelty.ts';
import { DEFAULT_SCOPE, isPathLike, toScope } from './scopes.ts';
import { type Screen, whyRefused } from './screening.ts';
import { baselineOf } from './trial.ts';

const MOST_TAGS = 16;

// On one line, so that a rule cannot pose as a heading or as another rule.
const line = (longest: number) =>
  z
    .string()
    .max(longest)
    .overwrite((text) => withoutInvisibles(text).replace(/\s+/g, ' ').trim());

export const ruleProposal = z.object({
  rule: line(400).min(10),
  rationale: line(400).min(1),
  metric: z.enum(METRICS).optional(),
  tags: z.array(line(48)).max(MOST_TAGS).optional(),
  scope: line(96)
    .refine((scope) => !isPathLike(scope), 'a scope is a name, never a path')
    .optional(),
  scope_rationale: line(160).optional(),
  applicability: z.enum(['global', 'topical', 'task']).optional(),
});

type Proposal = z.output<typeof ruleProposal>;

const RESOLUTION_BY_STANDING = {
  active: 'duplicate',
  provisional: 'already_covered',
  retired: 'no_proposal',
  off: 'no_proposal',
};

function candidateOf(ledger: Ledger, notice: LearningNotice, proposal: Proposal): Rule {
  const { task, signatures } = notice;
  const scope = toScope(proposal.scope || DEFAULT_SCOPE, notice.recommended_scope);
  // A rule is tested on what went wrong, and cannot pick a measure that was never at fault.
  const metric =
    task.alerts.find((alert) => alert.metric === proposal.metric)?.metric ??
    task.alerts[0]?.metric ??
    null;
  const head = ledger.store.journal.head().seq;
  const tags = proposal.tags?.map((tag) => tag.toLowerCase()) ?? [];
  return {
    id: `r-${randomBytes(5).toString('hex')}`,
    created_at: ledger.now(),
    rule: cleanText(proposal.rule),
    rationale: cleanText(proposal.rationale),
    scope,
    applicability: proposal.applicability ?? (scope === DEFAULT_SCOPE ? 'global' : 'topical'),
    tags: [...new Set([...signatures, ...tags])].filter(Boolean).slice(0, MOST_TAGS),
    metric,
    work_kind: task.kind,
    source_notice_id: notice.id,
    failure_signatures: signatures,
    status: 'candidate',
    switched_off: false,
    baseline: baselineOf(ledger, task.kind, metric, head),
    created_seq: head,
    trial_after: head,
  };
}

function keep(ledger: Ledger, notice: LearningNotice, proposal: Proposal): JsonObject {
  const added = ledger.notice(notice.id)?.resolution?.rule_id;
  if (added) throw new Error(`this run has already added ${added}; finish with harness_notice_ack`);
  const candidate = candidateOf(ledger, notice, proposal);
  const duplicate = findDuplicate(candidate, ledger.rules());
  if (duplicate) {
    const { id, scope, status, rule } = duplicate.rule;
    return {
      created: false,
      suppressed: true,
      suppression_reason: duplicate.reason,
      recommended_resolution: RESOLUTION_BY_STANDING[standingOf(duplicate.rule)],
      existing_rule: { id, scope, status, rule },
    };
  }
  if (ledger.liveRules().length >= MOST_LIVE_RULES)
    throw new Error(`there are already ${MOST_LIVE_RULES} live rules`);
  const { id, scope, status, rule } = candidate;
  ledger.saveRule(candidate);
  // Settled with the rule, so that a run cut off before its acknowledgement cannot lead to a second.
  resolveNotice(ledger, notice, { kind: 'candidate_added', note: '', rule_id: id });
  ledger.record('rule_add', `Added the provisional rule “${oneLine(rule, 160)}”`, {
    rule_id: id,
    notice_id: notice.id,
  });
  return { created: true, rule: { id, scope, status } };
}

/** Screens a proposal and keeps it as the notice's one candidate. Throws the reason for a refusal. */
export function addRule(
  ledger: Ledger,
  notice: LearningNotice,
  proposal: Proposal,
  findPersonalData: Screen['findPersonalData'],
): JsonObject {
  const { rule, rationale, scope = '', tags = [] } = proposal;
  const screen = {
    redactor: ledger.store.redactor,
    findPersonalData,
    personsWords: personsWords(ledger, notice),
  };
  const ownTags = tags.filter((tag) => !notice.signatures.includes(tag));
  const labels = [scope, ...ownTags].map((label) => label.toLowerCase());
  const refusal = whyRefused([rule, rationale, ...labels], screen);
  if (refusal) throw new Error(`the rule was refused: ${refusal}`);
  return ledger.store.database.transaction(() => keep(ledger, notice, proposal));
}
