/** Turns a plan form into the steps of a deal. An `ask` adds a step of the person's. */
import type { PracticeQuestion } from '../../../src-shared/practice.ts';
import { CONTACTS, FILE_KINDS, TOOL_NAMES } from '../market/catalog.ts';
import type { Json } from '../refusal.ts';
import type { Deliverable, StepSpec } from '../state/model.ts';
import { isObject, isOneOf, isWhole, listOf, objectOf, textOf } from '../values.ts';
import { formSteps, mailCall, toolCalls } from './vocabulary.ts';

const ASK_FORMATS: Record<string, PracticeQuestion['format']> = {
  number: 'number',
  yes_no: 'yes_no',
  choice: 'single_choice',
  file: 'file',
  link: 'link',
};

function question(
  id: string,
  title: string,
  format: PracticeQuestion['format'],
  options: PracticeQuestion['options'] = [],
): PracticeQuestion {
  return { id, title, format, options, answer: null };
}

function askQuestion(value: unknown, index: number): PracticeQuestion {
  const ask = isObject(value) ? value : { label: value };
  const options = listOf(ask.options).map((option, at) => ({
    id: `o${at + 1}`,
    label: textOf(objectOf(option).label ?? option),
  }));
  return question(
    textOf(ask.name) || `ask${index + 1}`,
    textOf(ask.label),
    ASK_FORMATS[textOf(ask.kind)] ?? 'short_answer',
    options,
  );
}

function deliverableOf(step: Json): Deliverable {
  const plain: Deliverable = { channel: 'text', family: null, types: [], fields: [], min_count: 1 };
  if (step.proof === 'link') return { ...plain, channel: 'link' };
  if (step.proof === 'file')
    return { ...plain, channel: 'file', ...FILE_KINDS[textOf(step.file_kind) || 'document'] };
  return {
    ...plain,
    fields: listOf(step.fields).map(textOf),
    min_count: isWhole(step.count, 1, 200) ? step.count : 1,
  };
}

function declaredAct(step: Json): StepSpec['declared'] {
  const calls = toolCalls(step);
  const title = textOf(step.do_line);
  const service = calls.find(({ name }) => !TOOL_NAMES.includes(name))?.name;
  const mail = mailCall(step);
  if (mail || step.verb === 'emails') {
    return {
      kind: 'email',
      byPlatform: false,
      content: { subject: textOf(mail?.args.subject), body_text: textOf(mail?.args.body) },
    };
  }
  if (step.verb === 'meeting')
    return { kind: 'meeting', byPlatform: true, content: { title, duration_min: 30 } };
  if (step.verb === 'posts')
    return { kind: 'post', byPlatform: false, content: { words: textOf(step.words) } };
  if (calls[0]?.name === 'calendar.event.create')
    return { kind: 'calendar_event', byPlatform: false, content: { summary: title } };
  if (service || (calls.length === 0 && isOneOf(['calls', 'texts', 'buys', 'books'], step.verb))) {
    return {
      kind: 'outside',
      byPlatform: true,
      content: {
        who: 'The agent',
        what: title,
        how: service ?? textOf(step.verb),
        when: 'Once you approve',
      },
    };
  }
  return calls.length > 0
    ? {
        kind: 'calls',
        byPlatform: true,
        content: { title, runs: calls.map(({ name, args }) => ({ tool: name, args })) },
      }
    : null;
}

function repeatsOf(step: Json, spanDays: number): StepSpec['repeats'] {
  if (step.repeats == null) return null;
  const { cadence = step.repeats, of_step: source } = objectOf(step.repeats);
  if (cadence === 'for_each')
    return { cadence, ofStep: isWhole(source, 1) ? source : 'who', total: null };
  const total =
    cadence === 'daily' ? spanDays : cadence === 'weekly' ? Math.ceil(spanDays / 7) : null;
  return { cadence: 'rounds', ofStep: null, total };
}

function expandStep(step: Json, formStep: number, spanDays: number): StepSpec[] {
  const condition = objectOf(step.only_if);
  const persons: StepSpec = {
    formStep,
    title: textOf(step.do_line),
    promise: textOf(step.hand_over_line),
    who: 'person',
    odds: Number(step.declared_odds),
    questions: [],
    contactCount: 0,
    deliverable: null,
    declared: null,
    repeats: null,
    onlyIf: isWhole(condition.step, 1)
      ? { step: condition.step, outcome: textOf(condition.outcome) }
      : null,
  };
  if (step.verb === 'who') {
    const contacts = question(
      'who',
      'Who should be reached?',
      'contact',
      CONTACTS.map(({ id, label }) => ({ id, label })),
    );
    return [
      {
        ...persons,
        title: 'Choose who to reach',
        promise: 'Your pick from your contacts',
        questions: [contacts],
        contactCount: isWhole(step.count, 1) ? step.count : 1,
      },
    ];
  }
  const questions = listOf(step.ask).map(askQuestion);
  if (step.who === 'person') {
    const format = step.proof === 'file' ? 'file' : 'short_answer';
    return [
      {
        ...persons,
        questions: questions.length > 0 ? questions : [question('result', persons.promise, format)],
      },
    ];
  }
  const work: StepSpec = {
    ...persons,
    who: 'agent',
    deliverable: deliverableOf(step),
    declared: declaredAct(step),
    repeats: repeatsOf(step, spanDays),
  };
  return questions.length > 0
    ? [
        { ...persons, title: 'Give the agent what it needs', promise: 'Your answers', questions },
        work,
      ]
    : [work];
}

export function expandForm(form: Json): StepSpec[] {
  return formSteps(form).flatMap((step, index) =>
    expandStep(step, index + 1, Number(form.span_days)),
  );
}
