import { Button, Flex, TextField } from '@radix-ui/themes';
import type { ReactNode } from 'react';
import { object } from '../../../src-shared/json.ts';
import type { NewNotice } from '../../../src-shared/notice.ts';
import { GrayButton } from '../../components/buttons.tsx';
import { CodeBlock } from '../../components/code-block.tsx';
import { OutgoingWork, spelledOut } from '../../components/outgoing-work.tsx';
import { call } from '../../lib/ipc.ts';
import { useAction } from '../../lib/use-action.ts';
import { useDraft } from '../../lib/use-draft.ts';
import { toast } from '../../stores/toasts.ts';

/** The tools whose arguments are what a person will read. */
const WRITES_TO_A_PERSON =
  /^(email\.(send|reply)|toll_bench\.(file_outcome|reply_step_message)|submit_step_outcome|post_step_message|propose_act)$/;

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
  const args = object(notice.data?.arguments);
  return (
    <>
      {WRITES_TO_A_PERSON.test(String(notice.data?.tool)) ? (
        <OutgoingWork body={object(args.outcome ?? args)} />
      ) : (
        <CodeBlock value={spelledOut(args)} />
      )}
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
