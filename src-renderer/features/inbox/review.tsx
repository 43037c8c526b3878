import { Button, Flex, TextArea } from '@radix-ui/themes';
import type { ReactNode } from 'react';
import type { NewNotice } from '../../../src-shared/notice.ts';
import type { Review as Work, Verdict } from '../../../src-shared/review.ts';
import { GrayButton } from '../../components/buttons.tsx';
import { FileRow, keptFile } from '../../components/file-preview.tsx';
import { ProblemNote } from '../../components/note.tsx';
import { OutgoingWork } from '../../components/outgoing-work.tsx';
import { call } from '../../lib/ipc.ts';
import { useInlineAction } from '../../lib/use-action.ts';
import { useDraft } from '../../lib/use-draft.ts';
import { confirm } from '../../stores/confirm.ts';
import { toast } from '../../stores/toasts.ts';

const DONE = { send: 'Sending', return: 'Returned to the model', drop: 'Dropped' };

function mayDrop({ kind, noun }: Work): Promise<boolean> {
  const body =
    kind === 'bids'
      ? 'The agent passes on this want.'
      : 'The work is parked until you reset it. The person is not told, and the deal’s time keeps running.';
  return confirm({ title: `Drop the ${noun}?`, body, action: 'Drop it' });
}

export function Review({ agentId, notice }: { agentId: string; notice: NewNotice }): ReactNode {
  const work = notice.data as unknown as Work;
  const [comment, setComment, discard] = useDraft(`${agentId}:note:${notice.key}`, '');
  const decide = useInlineAction(async (verdict: Verdict) => {
    if (verdict === 'drop' && !(await mayDrop(work))) return;
    await call('inbox.review', { agentId, reviewId: work.id, verdict, comment });
    discard();
    toast(DONE[verdict]);
  });
  const hasComment = comment.trim() !== '';
  return (
    <>
      <OutgoingWork body={work.body}>
        {work.files?.map(({ filename, sha256, size }, index) => (
          <FileRow
            key={index}
            file={keptFile(agentId, sha256, filename)}
            size={size}
            defaultOpen={index === 0}
          />
        ))}
      </OutgoingWork>
      <TextArea
        aria-label="What should change"
        placeholder="To return it, say what should change…"
        rows={2}
        maxLength={4000}
        value={comment}
        onChange={(event) => setComment(event.target.value)}
      />
      {!(hasComment && decide.problem?.code === 'blank_text') && (
        <ProblemNote problem={decide.problem} />
      )}
      <Flex gap="2" justify="end" wrap="wrap">
        <GrayButton onClick={() => decide.run('drop')}>Drop</GrayButton>
        {hasComment ? (
          <>
            <GrayButton onClick={() => decide.run('send')}>Send it unchanged</GrayButton>
            <Button onClick={() => decide.run('return')}>Return</Button>
          </>
        ) : (
          <>
            <GrayButton onClick={() => decide.run('return')}>Return</GrayButton>
            <Button onClick={() => decide.run('send')}>Send</Button>
          </>
        )}
      </Flex>
    </>
  );
}
