import type { ReactNode } from 'react';
import { SmallButton } from '../../components/buttons.tsx';
import { call } from '../../lib/ipc.ts';
import { useAction } from '../../lib/use-action.ts';
import { confirm } from '../../stores/confirm.ts';

export function CloseButton({ agentId, want }: { agentId: string; want: string }): ReactNode {
  const close = useAction(async () => {
    const agreed = await confirm({
      title: 'Close this deal?',
      body: 'Do this once you have seen on the bench that it is over. Its queued work is dropped and the bench is told nothing. It opens again if the bench sends more work for it.',
      action: 'Close deal',
    });
    if (agreed) await call('deals.close', { agentId, deal: want });
  });
  return <SmallButton onClick={close.run}>Close deal</SmallButton>;
}
