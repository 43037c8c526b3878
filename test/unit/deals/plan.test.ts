import { describe, expect, test } from 'vitest';
import {
  agentProblems,
  problemKey,
  stalledOn,
  standingOf,
  stateOfDraft,
} from '../../../src-main/market/attention/plan/draft.ts';
import { readForm } from '../../../src-main/market/attention/plan/form.ts';
import { samplePlan, sampleStep, whoStep } from '../../support/practice-samples.ts';

const NOW = Date.parse('2026-12-01T12:00:00Z');
const two = samplePlan([sampleStep(), sampleStep({ do_line: 'Recommend one' })]);
const held = { form: two, draft: { steps: [] } };

describe('where a draft stands', () => {
  const shut = { ...held, closed: 'Paused.', rounds: { left: 0 } };

  test.each([
    [
      'a pause comes before the closure that it also shows',
      { ...shut, paused_until: '2026-12-01T13:00:00Z' },
      'paused',
    ],
    ['a pause whose time cannot be read is one', { ...shut, paused_until: 'soon' }, 'paused'],
    [
      'a pause that is past is none',
      { ...held, ready: true, paused_until: '2026-12-01T11:00:00Z' },
      'ready',
    ],
    ['a closure may be an object', { ...held, closed: { reason: 'Expired.' } }, 'closed'],
    ['no rounds left is the end', { ...held, rounds: { left: 0 } }, 'closed'],
    ['the last round may make it ready', { ...held, ready: true, rounds: { left: 0 } }, 'ready'],
    [
      'an empty draft is blank, whatever the form holds',
      { form: two, draft: {}, next_fix: { path: 'form' } },
      'blank',
    ],
    ['ok is not ready', { ...held, ok: true, problems: [] }, 'others-to-fix'],
  ])('%s', (_name, draft, expected) => expect(standingOf(draft, NOW).is).toBe(expected));
});

test("the agent's rows are its problems, its next fix and required blanks, each once", () => {
  const own = { key: 'a', who_fixes: 'agent' };
  const blank = (path: string, required = true) => ({ path, required });
  const rows = agentProblems({
    form: samplePlan([whoStep(), sampleStep({ proof: '' })]),
    problems: [own, { key: 'b', who_fixes: 'person' }, { key: 'c', who_fixes: 'platform' }],
    next_fix: own,
    blanks: [
      blank('form.steps.0.proof'),
      blank('form.steps.1.proof'),
      blank('form.steps.1.verb'),
      blank('form.steps.1.tool', false),
      blank('form.steps.2.proof'),
    ],
  });
  expect(rows.map(problemKey)).toEqual(['a', ':form.steps.1.proof:empty']);
});

test('a problem stalls on its third sight, with other rounds in between, while new ones never do', () => {
  expect(stalledOn([{ key: 'a' }], [['a'], ['b'], ['a'], ['c']])).toEqual({ key: 'a' });
  expect(stalledOn([{ key: 'e' }], [['a'], ['b'], ['c'], ['d']])).toBeUndefined();
});

test('new words for the same problem are not a new state, and a new problem is', () => {
  const state = (key: string, say: string) =>
    stateOfDraft({ ...held, problems: [{ key, say }], rounds: { used: say.length } });
  expect(state('a', 'Short.')).toEqual(state('a', 'Much longer.'));
  expect(state('a', 'Short.')).not.toEqual(state('b', 'Short.'));
});

describe("a model's form", () => {
  test('loses its blank values but for need_line, and may come wrapped', () => {
    const form = samplePlan([sampleStep({ tool: null, work_line: '', count: 0 })]);
    expect(readForm({ kind: 'plan', form }, undefined)).toEqual({
      form: samplePlan([sampleStep({ count: 0 })]),
    });
  });

  test('with only plan-level fields is merged into the held one', () => {
    expect(readForm({ odds: 0.5 }, two)).toEqual({ form: { ...two, odds: 0.5 } });
    expect(readForm({ odds: 0.5 }, undefined)).toHaveProperty('fault');
  });

  test('may lose a step only by saying so', () => {
    expect(readForm(samplePlan(), two)).toHaveProperty('fault');
    expect(readForm({ ...samplePlan(), dropped_steps: [2] }, two)).toEqual({ form: samplePlan() });
  });
});
