import type { ReactNode } from 'react';
import type { AgentSummary } from '../../../src-shared/agent.ts';

export function SignInButton(_props: { agent: AgentSummary }): ReactNode {
  return null;
}
