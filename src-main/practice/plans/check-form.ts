/** Finds every problem in a plan form, in the order in which the agent should fix them. */
import { FILE_KINDS } from '../market/catalog.ts';
import type { Json } from '../refusal.ts';
import {
  isChance,
  isObject,
  isOneOf,
  isWhole,
  lengthOf,
  listOf,
  objectOf,
  textOf,
} from '../values.ts';
import {
  ASK_KINDS,
  CADENCES,
  formSteps,
  LINE_CAP,
  mailCall,
  OUTCOMES,
  OVERVIEW_CAP,
  PROOFS,
  reachesSomeone,
  STEP_FIELDS,
  toolCalls,
  VERBS,
} from './vocabulary.ts';

export interface PlanProblem {
  step: number | null;
  slot: string;
  problem: string;
  who_fixes: 'agent';
  say: string;
  path: string;
  accepted: string[];
  codes: string[];
  key: string;
}

type Report = (
  field: string,
  problem: string,
  say: string,
  more?: { accepted?: string[]; codes?: string[] },
) => void;

const RECIPIENT_ARGUMENTS = ['to', 'from', 'cc', 'bcc', 'recipient', 'recipients', 'sender'];

function reporter(rows: PlanProblem[], step: number | null): Report {
  return (field, problem, say, { accepted = [], codes = [] } = {}) => {
    const slot = field.split('.').at(-1) ?? field;
    rows.push({
      step,
      slot,
      problem,
      who_fixes: 'agent',
      say: step ? `Step ${step}: ${say}` : say,
      path: step ? `form.steps.${step - 1}.${field}` : `form.${field}`,
      accepted,
      codes,
      key: `${step ? `s${step}` : 'plan'}-${slot}-${problem}`,
    });
  };
}

const faultOf = (value: unknown): string =>
  value == null || value === '' ? 'empty' : 'wrong_kind';

function checkLine(report: Report, holder: Json, field: string, cap: number): void {
  const text = textOf(holder[field]);
  if (!text) report(field, 'empty', `Write ${field}.`);
  else if (lengthOf(text) > cap)
    report(field, 'not_allowed', `Keep ${field} to ${cap} characters.`);
}

function checkChoice(report: Report, field: string, value: unknown, accepted: string[]): void {
  if (!isOneOf(accepted, value))
    report(field, faultOf(value), `Choose ${field} from the accepted values.`, { accepted });
}

function checkTools(report: Report, step: Json): void {
  const calls = toolCalls(step);
  for (const [index, { args }] of calls.entries()) {
    const sources = ['person', 'draft', ...(step.repeats ? ['item'] : [])];
    for (const [name, value] of Object.entries(args)) {
      const source = textOf(objectOf(value).$from).split('.')[0];
      if (RECIPIENT_ARGUMENTS.includes(name)) {
        report(
          `tool.args.${name}`,
          'not_allowed',
          `Leave out "${name}". The person picks who is reached.`,
          { codes: ['REJ-40'] },
        );
      } else if (source && !sources.includes(source) && (index === 0 || source === 'item')) {
        report(`tool.args.${name}`, 'no_source', `Nothing gives "${name}" its value.`, {
          accepted: sources,
          codes: ['REJ-41'],
        });
      }
    }
  }
  const mail = mailCall(step);
  for (const slot of ['subject', 'body']) {
    if (mail && !mail.args[slot])
      report(
        `tool.args.${slot}`,
        'empty',
        `The email has no ${slot}. Give tool as {tool, args: {subject, body}}.`,
      );
  }
}

function isAsk(value: unknown): boolean {
  if (typeof value === 'string') return isWhole(lengthOf(value.trim()), 1, LINE_CAP);
  const { label, kind = 'text', options } = objectOf(value);
  return (
    isAsk(textOf(label)) &&
    isOneOf(ASK_KINDS, kind) &&
    (kind !== 'choice' || listOf(options).length >= 2)
  );
}

function checkOptions(report: Report, step: Json, earlier: Json[]): void {
  const isEarlier = (number: unknown): boolean => isWhole(number, 1, earlier.length);
  if (step.file_kind != null)
    checkChoice(report, 'file_kind', step.file_kind, Object.keys(FILE_KINDS));
  if (
    step.ask != null &&
    !(Array.isArray(step.ask) && step.ask.length <= 8 && step.ask.every(isAsk))
  ) {
    report(
      'ask',
      'wrong_kind',
      'Ask up to 8 of {name, label, kind}. A choice needs two or more options.',
      { accepted: ASK_KINDS },
    );
  }
  if (
    step.fields != null &&
    !(Array.isArray(step.fields) && step.fields.length <= 12 && step.fields.every(textOf))
  ) {
    report('fields', 'wrong_kind', 'List up to 12 field names.');
  }
  const condition = objectOf(step.only_if);
  if (
    step.only_if != null &&
    !(
      isEarlier(condition.step) &&
      isOneOf(OUTCOMES, condition.outcome) &&
      isWhole(condition.after_days ?? 1, 1, 30)
    )
  ) {
    report(
      'only_if',
      'wrong_kind',
      'only_if names an earlier step, an outcome and at most 30 after_days.',
      { accepted: OUTCOMES },
    );
  }
  if (step.repeats != null) {
    const { cadence = step.repeats, of_step: source } = objectOf(step.repeats);
    checkChoice(report, 'repeats.cadence', cadence, CADENCES);
    const hasSource =
      source === 'who' ? earlier.some(({ verb }) => verb === 'who') : isEarlier(source);
    if (cadence === 'for_each' && !hasSource)
      report(
        'repeats.of_step',
        'no_source',
        'Repeat over an earlier step, or over "who" after a who step.',
      );
  }
  const conditions = listOf(objectOf(step.wait).conditions);
  if (
    step.wait != null &&
    !(isObject(step.wait) && conditions.every((each) => isAsk(textOf(objectOf(each).label))))
  ) {
    report(
      'wait',
      'wrong_kind',
      `Give wait as {days, conditions}, each condition with a label of up to ${LINE_CAP} characters.`,
      { codes: ['invalid_conditions'] },
    );
  }
  if (step.verb === 'posts' && !textOf(step.words))
    report('words', 'empty', 'Write the words of the post.');
  if (step.do_ask != null && step.who !== 'person')
    report('do_ask', 'not_allowed', "do_ask belongs on a step of the person's.");
}

function checkStep(report: Report, step: Json, earlier: Json[], floor: number): void {
  for (const field of Object.keys(step)) {
    if (!STEP_FIELDS.includes(field))
      report(field, 'unknown_field', `A step has no field "${field}".`, { accepted: STEP_FIELDS });
  }
  checkChoice(report, 'verb', step.verb, VERBS);
  if (!isChance(step.declared_odds)) {
    report(
      'declared_odds',
      faultOf(step.declared_odds),
      'Give declared_odds strictly between 0 and 1.',
      { codes: ['REJ-16'] },
    );
  } else if (step.declared_odds < floor) {
    report('declared_odds', 'not_allowed', `The odds may not fall. Give at least ${floor}.`, {
      codes: ['REJ-29'],
    });
  }
  const hasWho = earlier.some(({ verb }) => verb === 'who');
  if (step.verb === 'who') {
    if (hasWho) report('verb', 'not_allowed', 'A plan has only one who step.');
    return;
  }
  checkLine(report, step, 'do_line', LINE_CAP);
  checkLine(report, step, 'hand_over_line', LINE_CAP);
  checkChoice(report, 'proof', step.proof, PROOFS);
  if (step.who != null && !textOf(step.who).startsWith('service:'))
    checkChoice(report, 'who', step.who, ['agent', 'person']);
  if (reachesSomeone(step) && step.who === 'person') {
    report('who', 'not_allowed', "Reaching people is your work, not the person's.", {
      codes: ['REJ-26'],
    });
  } else if (reachesSomeone(step) && !hasWho) {
    report(
      'verb',
      'no_source',
      'This step reaches someone. Put {"verb":"who","who":"person","declared_odds":n} before it.',
      { codes: ['missing_who', 'REJ-45'] },
    );
  }
  checkTools(report, step);
  checkOptions(report, step, earlier);
}

export function checkForm(form: Json): PlanProblem[] {
  const rows: PlanProblem[] = [];
  const report = reporter(rows, null);
  const steps = formSteps(form);
  checkLine(report, form, 'overview', OVERVIEW_CAP);
  if (!isChance(form.odds))
    report('odds', faultOf(form.odds), 'Give odds strictly between 0 and 1.', {
      codes: ['forecast'],
    });
  if (!isWhole(form.span_days, 1, 365))
    report('span_days', faultOf(form.span_days), 'Give span_days as 1 to 365 whole days.');
  if (steps.length === 0) report('steps', 'empty', 'A plan needs at least one step.');
  let floor = isChance(form.odds) ? form.odds : 0;
  for (const [index, step] of steps.entries()) {
    checkStep(reporter(rows, index + 1), step, steps.slice(0, index), floor);
    if (isChance(step.declared_odds)) floor = Math.max(floor, step.declared_odds);
  }
  return rows;
}
