import type { ReactNode } from 'react';
import type { SetupAnswers } from '../../../src-shared/onboarding.ts';
import { navigate } from '../../stores/route.ts';
import type { InputProps } from '../../components/inputs.tsx';
import { pageAsking, pagesOf } from './pages.ts';
import { answer, goOn, goTo, useProblemOf, useSetup } from './setup-store.ts';
import { Step, type StepProps } from './step.tsx';

type TextField = {
  [Name in keyof SetupAnswers]-?: string extends SetupAnswers[Name] ? Name : never;
}[keyof SetupAnswers];

/** Gives the props that tie an input to one answer and its problem. */
export function useAnswerFields(): (
  field: TextField,
) => Pick<InputProps, 'value' | 'onChange' | 'problem'> {
  const answers = useSetup((setup) => setup.answers);
  const problemOf = useProblemOf();
  return (field) => ({
    value: answers[field],
    onChange: (value) => answer({ [field]: value }),
    problem: problemOf(field),
  });
}

/** A step whose Back and main button move along the setup's pages. */
export function QuestionStep(
  props: Partial<StepProps> & Pick<StepProps, 'title' | 'children'>,
): ReactNode {
  const { page, answers, problems, failure, busy, committed } = useSetup();
  const pages = pagesOf(answers);
  const before = committed ? 'ready' : pages[pages.indexOf(page) - 1];
  const homeless = problems.filter(({ field }) => !pageAsking(field, answers));
  return (
    <Step
      action="Continue"
      busy={busy}
      failure={failure ?? homeless.map(({ message }) => message).join(' ')}
      onAction={() => void goOn()}
      onBack={() => (before ? goTo(before) : navigate({ screen: 'welcome' }))}
      {...props}
    />
  );
}
