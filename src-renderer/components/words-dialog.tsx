import { Button, Dialog, Flex, TextArea } from '@radix-ui/themes';
import { type ReactNode, useState } from 'react';
import { useInlineAction } from '../lib/use-action.ts';
import { GrayButton } from './buttons.tsx';
import { Field } from './field.tsx';

export interface WordsRequest {
  title: string;
  description: string;
  label: string;
  /** The verb on the button. */
  action: string;
  danger?: boolean;
  submit(words: string): Promise<unknown>;
}

/** Asks for a few words before an action. A refusal shows beside them, and they are kept. */
export function WordsDialog(props: WordsRequest & { onClose(): void }): ReactNode {
  const { onClose, ...request } = props;
  const [words, setWords] = useState('');
  const send = useInlineAction(() => request.submit(words).then(onClose));
  return (
    <Dialog.Root open onOpenChange={onClose}>
      <Dialog.Content
        maxWidth="480px"
        onPointerDownOutside={(event) => words && event.preventDefault()}
      >
        <Dialog.Title size="4">{request.title}</Dialog.Title>
        <Dialog.Description size="2" color="gray" mb="4">
          {request.description}
        </Dialog.Description>
        <Field label={request.label} problem={send.problem?.message}>
          {(control) => (
            <TextArea
              {...control}
              rows={4}
              value={words}
              onChange={(event) => setWords(event.target.value)}
            />
          )}
        </Field>
        <Flex gap="2" mt="5" justify="end">
          <GrayButton onClick={onClose}>Cancel</GrayButton>
          <Button
            color={request.danger ? 'red' : undefined}
            disabled={!words.trim()}
            loading={send.busy}
            onClick={send.run}
          >
            {request.action}
          </Button>
        </Flex>
      </Dialog.Content>
    </Dialog.Root>
  );
}
