import { Text } from '@radix-ui/themes';
import { Check, X } from 'lucide-react';
import type { ReactNode } from 'react';
import type { DealStep } from '../../src-shared/deal-view.ts';
import { StrangerText } from './stranger-text.tsx';

const STATE_WORDS = {
  upcoming: 'Upcoming',
  open: 'Open',
  done: 'Done',
  unfinished: 'Unfinished',
  unknown: 'Not known',
};

export function Steps({ children }: { children: ReactNode }): ReactNode {
  return <ol className="steps">{children}</ol>;
}

export function Step(props: {
  number: number;
  title: string;
  promise: string;
  state: DealStep['state'];
  badge?: ReactNode;
  children?: ReactNode;
}): ReactNode {
  const { number, state } = props;
  const mark = {
    done: <Check size={13} />,
    unfinished: <X size={13} />,
    open: number,
    upcoming: number,
    unknown: number,
  };
  return (
    <li className="step" data-state={state}>
      <span className="step-mark" role="img" aria-label={`Step ${number}: ${STATE_WORDS[state]}`}>
        {mark[state]}
      </span>
      <div className="stack grow">
        <div>
          <Text as="div" weight="medium" className="step-title">
            <StrangerText text={props.title} lines={2} /> {props.badge}
          </Text>
          <Text as="div" color="gray">
            <StrangerText text={props.promise} lines={3} />
          </Text>
        </div>
        {props.children}
      </div>
    </li>
  );
}
