import { Button, Flex } from '@radix-ui/themes';
import { type ReactNode, useState } from 'react';
import { GrayButton } from '../../components/buttons.tsx';
import { WordsDialog } from '../../components/words-dialog.tsx';
import { useAction } from '../../lib/use-action.ts';

/** The person's two answers to anything that an agent puts before them. */
export function Verdict(props: {
  yes: string;
  no: string;
  onYes(): Promise<unknown>;
  onNo(words: string): Promise<unknown>;
}): ReactNode {
  const [asking, setAsking] = useState(false);
  const yes = useAction(props.onYes);
  return (
    <Flex gap="2" justify="end">
      <GrayButton onClick={() => setAsking(true)}>{props.no}</GrayButton>
      <Button loading={yes.busy} onClick={() => yes.run()}>
        {props.yes}
      </Button>
      {asking && (
        <WordsDialog
          onClose={() => setAsking(false)}
          title={props.no}
          description="The agent reads your words and tries again."
          label="What should change?"
          action={props.no}
          submit={props.onNo}
        />
      )}
    </Flex>
  );
}
