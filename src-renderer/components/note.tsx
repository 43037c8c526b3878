import { Button, Flex, Spinner } from '@radix-ui/themes';
import { CircleAlert, CircleCheck, Info, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Problem } from '../../src-shared/failure.ts';
import type { Query } from '../lib/use-query.ts';
import { StrangerText } from './stranger-text.tsx';

const ICONS = { info: Info, good: CircleCheck, warning: TriangleAlert, problem: CircleAlert };
type Tone = keyof typeof ICONS;

export function Note(props: { tone?: Tone; action?: ReactNode; children: ReactNode }): ReactNode {
  const { tone = 'info' } = props;
  const Icon = ICONS[tone];
  return (
    <div className="note" data-tone={tone} role={tone === 'problem' ? 'alert' : undefined}>
      <Icon size={16} />
      <div className="grow">{props.children}</div>
      {props.action}
    </div>
  );
}

/** A note that holds anyone's words as plain text. */
export function TextNote(props: { tone?: Tone; text: string; lines?: number }): ReactNode {
  return (
    <Note tone={props.tone}>
      <StrangerText text={props.text} lines={props.lines} />
    </Note>
  );
}

/** A note's `action`. */
export function NoteButton(props: {
  onClick(): void;
  busy?: boolean;
  children: ReactNode;
}): ReactNode {
  return (
    <Button
      type="button"
      size="1"
      variant="surface"
      color="gray"
      highContrast
      loading={props.busy}
      onClick={() => props.onClick()}
    >
      {props.children}
    </Button>
  );
}

/** What went wrong, with the next step as a button. Shows nothing without a problem. */
export function ProblemNote(props: {
  problem: Problem | undefined;
  action?: { label: string; run(): void };
}): ReactNode {
  const { problem, action } = props;
  if (!problem) return null;
  const button = action && <NoteButton onClick={() => action.run()}>{action.label}</NoteButton>;
  return (
    <Note tone="problem" action={button}>
      <StrangerText text={problem.message} />
    </Note>
  );
}

/** Appears only after a moment, so that a quick answer shows no flicker. */
export function Loading(): ReactNode {
  return (
    <Flex className="loading" role="status" aria-label="Loading" justify="center" p="6">
      <Spinner size="3" />
    </Flex>
  );
}

/** A query's answer once there is one, or its problem with a way to try again. */
export function Loaded<Value>(props: {
  query: Query<Value>;
  children(value: Value): ReactNode;
}): ReactNode {
  const { data, problem, refresh } = props.query;
  if (!problem && data === undefined) return <Loading />;
  return (
    <>
      {problem && (
        <div className="loaded-problem">
          <ProblemNote problem={problem} action={{ label: 'Try again', run: refresh }} />
        </div>
      )}
      {data !== undefined && props.children(data)}
    </>
  );
}
