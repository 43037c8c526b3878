import { Button, Dialog, Flex } from '@radix-ui/themes';
import type { ReactNode } from 'react';
import { ProblemNote } from '../../components/note.tsx';
import { Form, QuietButton } from '../../components/inputs.tsx';
import { useSave } from './section.tsx';

/** A form over the page. A refusal shows in it, and a stray click beside it does not close it. */
export function FormDialog(props: {
  title: string;
  description: string;
  save(): Promise<unknown>;
  onClose(): void;
  /** A button at the other end from Save. */
  aside?: ReactNode;
  wide?: boolean;
  children: ReactNode;
}): ReactNode {
  const close = (): void => props.onClose();
  const save = useSave(() => props.save().then(close));
  return (
    <Dialog.Root open onOpenChange={close}>
      <Dialog.Content
        maxWidth={props.wide ? '680px' : '520px'}
        onPointerDownOutside={(event) => event.preventDefault()}
      >
        <Dialog.Title size="4" mb="1">
          {props.title}
        </Dialog.Title>
        <Dialog.Description size="2" color="gray" mb="4">
          {props.description}
        </Dialog.Description>
        <Form className="stack" onSubmit={() => save.run()}>
          {props.children}
          <ProblemNote problem={save.problem} />
          <Flex gap="2" mt="2">
            <div className="grow">{props.aside}</div>
            <QuietButton onClick={close}>Cancel</QuietButton>
            <Button type="submit" loading={save.busy}>
              Save
            </Button>
          </Flex>
        </Form>
      </Dialog.Content>
    </Dialog.Root>
  );
}
