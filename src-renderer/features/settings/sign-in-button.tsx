import { Button } from '@radix-ui/themes';
import type { ReactNode } from 'react';
import type { AgentSummary } from '../../../src-shared/agent.ts';
import { call } from '../../lib/ipc.ts';
import { useJob } from '../../lib/use-action.ts';
import { toast } from '../../stores/toasts.ts';
import { SigningIn } from '../rail/rail-status.tsx';

/** Starts the vendor's sign-in. A rail with a key has none, and shows nothing. */
export function SignInButton({ agent }: { agent: AgentSummary }): ReactNode {
  const rail = agent.rail === 'claude_code' || agent.rail === 'codex' ? agent.rail : undefined;
  const signIn = useJob(async (jobId) => {
    await call('rail.signIn', { agentId: agent.id, choice: { rail }, jobId });
    toast('Signed in. The agent goes on.');
  });
  if (!rail) return null;
  if (signIn.busy) return <SigningIn job={signIn} />;
  return <Button onClick={() => signIn.run()}>Sign in again</Button>;
}
