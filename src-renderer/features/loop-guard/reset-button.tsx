import { Button } from '@radix-ui/themes';
import type { ReactNode } from 'react';
import { ATTEMPT_LIMIT } from '../../../src-shared/market.ts';
import { call } from '../../lib/ipc.ts';
import { useAction } from '../../lib/use-action.ts';
import { confirm } from '../../stores/confirm.ts';
import { toast, toastProblem } from '../../stores/toasts.ts';

export function ResetButton(props: {
  agentId: string;
  workKey: string;
  parked: boolean;
}): ReactNode {
  const { agentId, workKey, parked } = props;
  const reset = useAction(async () => {
    const agreed = await confirm({
      title: 'Reset this work?',
      body: `It gets ${ATTEMPT_LIMIT} new tries, and each one calls the model. Fix the cause first, or it will be parked again.`,
      action: 'Reset',
    });
    if (!agreed) return;
    const { note } = await call('loopGuard.reset', { agentId, workKey });
    if (note) toastProblem({ code: 'only_the_bench', message: note });
    else toast('Reset. The work will be tried again.');
  });
  return (
    <Button
      variant={parked ? 'solid' : 'soft'}
      color={parked ? undefined : 'gray'}
      onClick={reset.run}
    >
      Reset
    </Button>
  );
}
