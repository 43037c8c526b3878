import type { Rule } from '../../src-shared/learning.ts';
import { countShared, meaningfulWords, wordList } from './words.ts';

const GENERIC_TAGS = new Set([
  'global',
  'general',
  'rule',
  'task',
  'tool',
  'tools',
  'error',
  'agent',
  'work',
]);

type Proposal = Pick<Rule, 'rule' | 'scope' | 'tags' | 'failure_signatures'>;

function topicsOf({ tags, failure_signatures }: Proposal): string[] {
  return tags.filter((tag) => !GENERIC_TAGS.has(tag) && !failure_signatures.includes(tag));
}

function likeness(proposal: Proposal, rule: Rule): string | undefined {
  if (wordList(proposal.rule).join(' ') === wordList(rule.rule).join(' ')) return 'same_text';
  // A retired rule bars only its own words, since a better wording may yet pass.
  if (rule.status === 'retired' || (proposal.scope !== rule.scope && !rule.switched_off))
    return undefined;
  const [ours, theirs] = [meaningfulWords(proposal.rule), meaningfulWords(rule.rule)];
  const shared = countShared(ours, theirs);
  const overlaps = (jaccard: number, containment: number): boolean =>
    shared / (ours.size + theirs.size - shared) >= jaccard ||
    shared / Math.min(ours.size, theirs.size) >= containment;
  if (overlaps(0.72, 0.88)) return 'similar_text';
  if (countShared(proposal.failure_signatures, rule.failure_signatures) > 0 && overlaps(0.3, 0.55))
    return 'same_failure';
  if (countShared(topicsOf(proposal), topicsOf(rule)) >= 2 && overlaps(0.4, 0.65))
    return 'same_topic';
  return undefined;
}

/** The rule that a proposal repeats. One that is retired or switched off cannot come back this way. */
export function findDuplicate(
  proposal: Proposal,
  rules: readonly Rule[],
): { rule: Rule; reason: string } | undefined {
  for (const rule of rules.toReversed()) {
    const reason = likeness(proposal, rule);
    if (reason) return { rule, reason };
  }
  return undefined;
}
