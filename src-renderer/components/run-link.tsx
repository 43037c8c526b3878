import type { ReactNode } from 'react';
import { openAgent } from '../stores/route.ts';
import { SmallButton } from './buttons.tsx';

/** Opens the timeline, narrowed to one run. */
export function RunLink(props: { agentId: string; run?: string; children: ReactNode }): ReactNode {
  const open = (): void => openAgent(props.agentId, 'timeline', { run: props.run });
  return <SmallButton onClick={open}>{props.children}</SmallButton>;
}
