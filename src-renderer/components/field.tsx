import { Flex, Text } from '@radix-ui/themes';
import { type ReactNode, useId } from 'react';
import { Caption } from './caption.tsx';

export interface ControlProps {
  id: string;
  'aria-describedby': string | undefined;
  'aria-invalid': boolean;
}

/** A labelled control with its hint, or its problem, beside it. Spread `control` on the input. */
export function Field(props: {
  label: string;
  hint?: ReactNode;
  problem?: string;
  optional?: boolean;
  children(control: ControlProps): ReactNode;
}): ReactNode {
  const id = useId();
  const note = props.problem ?? props.hint;
  const noteId = note ? `${id}-note` : undefined;
  return (
    <Flex direction="column" gap="1" minWidth="0">
      <Flex gap="2" align="baseline">
        <Text as="label" htmlFor={id} size="2" weight="medium" className="stranger">
          {props.label}
        </Text>
        {props.optional && <Caption>Optional</Caption>}
      </Flex>
      {props.children({ id, 'aria-describedby': noteId, 'aria-invalid': Boolean(props.problem) })}
      {note && (
        <Text
          id={noteId}
          size="1"
          color={props.problem ? 'red' : 'gray'}
          role={props.problem ? 'alert' : undefined}
          className="stranger"
        >
          {note}
        </Text>
      )}
    </Flex>
  );
}
