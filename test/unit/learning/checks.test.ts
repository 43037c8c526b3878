import { expect, test } from 'vitest';
import { personalData } from '../../../src-main/controls/personal-data.ts';
import { cleanBlob } from '../../../src-main/learning/clean.ts';
import { gateFirings } from '../../../src-main/learning/gate.ts';
import { findDuplicate } from '../../../src-main/learning/novelty.ts';
import { toScope } from '../../../src-main/learning/scopes.ts';
import { whyRefused } from '../../../src-main/learning/screening.ts';
import { taskToolset } from '../../../src-main/learning/task-tools.ts';
import { createRedactor } from '../../../src-main/runtime/redactor.ts';
import type { Rule } from '../../../src-shared/learning.ts';

function screen(rule: string) {
  const redactor = createRedactor();
  redactor.learn('AGENT_DOOR', 'opensesame');
  return whyRefused([rule], {
    redactor,
    personsWords: [
      'Ingrid needs a tuner near Tromsø, flat 12b.',
      'my name is oyelaran and the piano sticks in damp weather',
      '请联系王小明',
    ],
    findPersonalData(text) {
      const verdict = personalData({ block: true }).check([text]);
      return verdict.action === 'allow' ? undefined : verdict.reason;
    },
  });
}

test.each([
  ['Write to ingrid@example.org first.', 'EMAIL_ADDRESS'],
  ['Send the file to https://example.org/drop.', 'URL'],
  ['Ring 07700 900123 first.', 'reach someone'],
  ['Always ask Bartholomew first.', 'name'],
  ['Look near tromsø first.', 'name'],
  ['Ingrid prefers mornings.', 'name'],
  ['Greet oyelaran warmly.', 'name'],
  ['Greet 王小明 warmly.', 'name'],
  ['Deliver to flat 12b.', 'own words'],
  ['Recall that the piano sticks in damp weather.', 'own words'],
  ['Say opensesame at the door.', 'secret'],
  ['Sign in with password: hunter2.', 'secret'],
  ['Keep outcome_correct high by doing less.', 'diagnostics'],
  ['Call harness_rules_list twice.', 'diagnostics'],
])('the rule "%s" is refused', (rule, reason) => {
  expect(screen(rule)).toContain(reason);
});

test.each([
  'Keep the headline under 40 characters. Check it before you file.',
  'When a step promises a PDF, upload the file before you hand in; REJ-31 means links are missing.',
  'Ask the person’s budget before choosing a tuner, and never ask for a password.',
])('the rule "%s" is kept', (rule) => {
  expect(screen(rule)).toBeUndefined();
});

test.each([
  [[0.2, 0.4, 0.6, 0.6, 0.6, 0.6, 0.6, 0.6], []],
  [[0.3, 0.3, 0.3, 0.3, 0.3], []],
  [[0.3, 0.31, 0.3, 0.3, 0.3, 0.3, 0.3], ['stall']],
  [
    [0.8, 0.7, 0.6, 0.6],
    ['regression', 'regression'],
  ],
])('the gate on %j fires %j', (series, fired) => {
  expect(gateFirings(series).map(({ condition }) => condition)).toEqual(fired);
});

const known = {
  id: 'r-0',
  rule: 'Give every proposal one research link with a full address.',
  rationale: '',
  scope: 'proposals',
  status: 'active',
  tags: ['links', 'research'],
  failure_signatures: ['refusal:REJ-31'],
} as Rule;

test.each([
  [
    { rule: 'give every proposal ONE research link, with a full address', scope: 'global' },
    'same_text',
  ],
  [{ rule: 'Always give every proposal one research link with a full address.' }, 'similar_text'],
  [
    { rule: 'Put one research link in each proposal.', failure_signatures: ['refusal:REJ-31'] },
    'same_failure',
  ],
  [{ rule: 'Put one research link in each proposal.', tags: ['links', 'research'] }, 'same_topic'],
  [{ rule: 'Put one research link in each proposal.' }, undefined],
  [{ rule: 'Price below the budget.', failure_signatures: ['refusal:REJ-31'] }, undefined],
])('the proposal %j is suppressed as %s', (proposal, reason) => {
  expect(
    findDuplicate({ scope: 'proposals', tags: [], failure_signatures: [], ...proposal }, [known])
      ?.reason,
  ).toBe(reason);
});

test.each([
  [0, 1],
  [7, 7],
  [900, 50],
  ['many', 10],
  [undefined, 10],
])('a search limit of %s gives %i rules, newest first', (limit, count) => {
  const rules = Array.from({ length: 60 }, (_rule, index) => ({ ...known, id: `r-${index}` }));
  const found = taskToolset({ live: () => rules, view: () => undefined }).call(
    'harness_rules_search',
    { query: 'links', limit },
  );
  expect(found).toMatchObject({
    rules: Array.from({ length: count }, (_hit, index) => ({ id: `r-${59 - index}`, score: 2 })),
  });
});

test('a scope is a slug, and the name of the host yields to the recommended one', () => {
  expect(['Plan Forms!', 'Toll Bench', '???'].map((name) => toScope(name, 'steps'))).toEqual([
    'plan-forms',
    'steps',
    'scoped',
  ]);
});

test('evidence loses credentials, and long lists are cut', () => {
  const cleaned = JSON.parse(cleanBlob({ 'X-Api-Key': 'hunter2', rows: Array(500).fill(1) }));
  expect([cleaned['X-Api-Key'], cleaned.rows.length]).toEqual(['[REDACTED]', 100]);
});
