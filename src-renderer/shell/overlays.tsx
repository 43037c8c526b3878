import { AlertDialog, Box, Button, Flex } from '@radix-ui/themes';
import { CircleAlert, CircleCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import { CloseButton, GrayButton } from '../components/buttons.tsx';
import { StrangerText } from '../components/stranger-text.tsx';
import { useConfirm } from '../stores/confirm.ts';
import { dismissToast, useToasts } from '../stores/toasts.ts';

export function ConfirmDialog(): ReactNode {
  const question = useConfirm((state) => state.open);
  if (!question) return null;
  return (
    <AlertDialog.Root open onOpenChange={() => question.answer(false)}>
      <AlertDialog.Content maxWidth="460px">
        <AlertDialog.Title size="4">
          <StrangerText text={question.title} lines={2} />
        </AlertDialog.Title>
        <AlertDialog.Description size="2" color="gray">
          <StrangerText text={question.body} />
        </AlertDialog.Description>
        {question.detail && <Box mt="4">{question.detail}</Box>}
        <Flex gap="2" mt="5" justify="end">
          <AlertDialog.Cancel>
            <GrayButton>Cancel</GrayButton>
          </AlertDialog.Cancel>
          <Button color={question.danger ? 'red' : undefined} onClick={() => question.answer(true)}>
            {question.action}
          </Button>
        </Flex>
      </AlertDialog.Content>
    </AlertDialog.Root>
  );
}

export function Toasts(): ReactNode {
  const toasts = useToasts((state) => state.toasts);
  return (
    <div className="toasts" role="status">
      {toasts.map(({ id, tone, message }) => (
        <div key={id} className="toast" data-tone={tone}>
          {tone === 'done' ? <CircleCheck size={16} /> : <CircleAlert size={16} />}
          <div className="grow">
            <StrangerText text={message} lines={5} />
          </div>
          <CloseButton label="Close message" onClick={() => dismissToast(id)} />
        </div>
      ))}
    </div>
  );
}
