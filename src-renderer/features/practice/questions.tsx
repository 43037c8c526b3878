import { Select, TextField } from '@radix-ui/themes';
import type { ReactNode } from 'react';
import { oneLine } from '../../../src-shared/format.ts';
import type { PracticeQuestion } from '../../../src-shared/practice.ts';
import { Facts } from '../../components/card.tsx';
import { Field } from '../../components/field.tsx';
import { StrangerText } from '../../components/stranger-text.tsx';

export type Answers = Record<string, string>;

const YES_NO = [
  { id: 'yes', label: 'Yes' },
  { id: 'no', label: 'No' },
];

function optionsOf(question: PracticeQuestion): PracticeQuestion['options'] {
  return question.format === 'yes_no' ? YES_NO : question.options;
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
    const text =
      optionsOf(question).find(({ id }) => id === question.answer)?.label ?? question.answer;
    return text ? [[oneLine(question.title, 200), <StrangerText text={text} />]] : [];
  });
  return facts.length > 0 && <Facts facts={facts} />;
}
