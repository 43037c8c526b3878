import { Button, Flex, TextField } from '@radix-ui/themes';
import type { ReactNode } from 'react';
import type { NewNotice } from '../../../src-shared/notice.ts';
import { GrayButton } from '../../components/buttons.tsx';
import { CodeBlock } from '../../components/code-block.tsx';
import { call } from '../../lib/ipc.ts';
import { useAction } from '../../lib/use-action.ts';
import { useDraft } from '../../lib/use-draft.ts';
import { toast } from '../../stores/toasts.ts';

/** Characters that are invisible or reorder text are spelled out, so that the call reads as it is. */
function spelledOut(args: unknown): string {
  const json = JSON.stringify(args ?? {}, null, 2);
  return json.replace(/\p{Cf}/gu, (mark) => `\\u{${mark.codePointAt(0)?.toString(16)}}`);
}

export function Approval({ agentId, notice }: { agentId: string; notice: NewNotice }): ReactNode {
  const [comment, setComment, discard] = useDraft(`${agentId}:note:${notice.key}`, '');
  const decide = useAction(async (approved: boolean) => {
    const approvalId = String(notice.data?.approvalId);
    await call('inbox.decide', {
      agentId,
      approvalId,
      approved,
      comment: comment.trim() || undefined,
    });
    discard();
    toast(approved ? 'Approved' : 'Denied');
  });
  return (
    <>
      <CodeBlock value={spelledOut(notice.data?.arguments)} />
      <Flex gap="2">
        <TextField.Root
          className="grow"
          aria-label="A note for the model"
          placeholder="A note for the model (optional)"
          value={comment}
          onChange={(event) => setComment(event.target.value)}
        />
        <GrayButton onClick={() => decide.run(false)}>Deny</GrayButton>
        <Button onClick={() => decide.run(true)}>Approve</Button>
      </Flex>
    </>
  );
}
