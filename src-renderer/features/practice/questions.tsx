import { Flex, Select, Text, TextField } from '@radix-ui/themes';
import type { ReactNode } from 'react';
import { oneLine } from '../../../src-shared/format.ts';
import type { PracticeQuestion } from '../../../src-shared/practice.ts';
import { Facts } from '../../components/card.tsx';
import { Field } from '../../components/field.tsx';
import { StrangerText } from '../../components/stranger-text.tsx';
import { Tickbox } from '../../components/inputs.tsx';

export type Answers = Record<string, string>;

const YES_NO = [
  { id: 'yes', label: 'Yes' },
  { id: 'no', label: 'No' },
];

function optionsOf(question: PracticeQuestion): PracticeQuestion['options'] {
  return question.format === 'yes_no' ? YES_NO : question.options;
}

/** Contacts are the one answer that may name several options, with commas between their ids. */
function picksOf(answer: string | null): string[] {
  return answer ? answer.split(',') : [];
}

function Contacts(props: {
  question: PracticeQuestion;
  value: string;
  onChange(value: string): void;
}): ReactNode {
  const title = oneLine(props.question.title, 300);
  const picks = picksOf(props.value);
  const pick = (id: string, on: boolean): void =>
    props.onChange((on ? [...picks, id] : picks.filter((other) => other !== id)).join(','));
  return (
    <Flex role="group" aria-label={title} direction="column" gap="2">
      <Text weight="medium">{title}</Text>
      {props.question.options.map(({ id, label }) => (
        <Tickbox key={id} on={picks.includes(id)} onChange={(on) => pick(id, on)}>
          {oneLine(label, 80)}
        </Tickbox>
      ))}
    </Flex>
  );
}

export function QuestionFields(props: {
  questions: PracticeQuestion[];
  answers: Answers;
  onChange(answers: Answers): void;
}): ReactNode {
  return props.questions.map((question) => {
    const value = props.answers[question.id] ?? '';
    const answer = (text: string): void =>
      props.onChange({ ...props.answers, [question.id]: text });
    if (question.format === 'contact') {
      return <Contacts key={question.id} question={question} value={value} onChange={answer} />;
    }
    const options = optionsOf(question);
    return (
      <Field key={question.id} label={oneLine(question.title, 300)}>
        {(control) =>
          options.length === 0 ? (
            <TextField.Root
              {...control}
              value={value}
              onChange={(event) => answer(event.target.value)}
            />
          ) : (
            <Select.Root value={value} onValueChange={answer}>
              <Select.Trigger {...control} placeholder="Choose one" />
              <Select.Content position="popper">
                {options.map(({ id, label }) => (
                  <Select.Item key={id} value={id}>
                    {oneLine(label, 80)}
                  </Select.Item>
                ))}
              </Select.Content>
            </Select.Root>
          )
        }
      </Field>
    );
  });
}

export function AnsweredQuestions({ questions }: { questions: PracticeQuestion[] }): ReactNode {
  const facts = questions.flatMap((question): [string, ReactNode][] => {
    const picked = optionsOf(question).filter(({ id }) => picksOf(question.answer).includes(id));
    const text = picked.map(({ label }) => label).join(', ') || question.answer;
    return text ? [[oneLine(question.title, 200), <StrangerText text={text} />]] : [];
  });
  return facts.length > 0 && <Facts facts={facts} />;
}
