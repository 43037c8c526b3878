import { call } from '../../lib/ipc.ts';
import { confirm } from '../../stores/confirm.ts';
import { navigate } from '../../stores/route.ts';

/** There is one setup at a time. Resolves to false if the owner keeps the one that they began. */
export async function mayReplaceSetup(action: string): Promise<boolean> {
  const { draft, committed } = await call('wizard.place', {});
  const body = 'You began setting up another agent. Its answers will be forgotten.';
  return !draft || committed || confirm({ title: 'Leave the other setup?', body, action });
}

export async function finishSetup(agentId: string): Promise<void> {
  if (!(await mayReplaceSetup('Go on'))) return;
  await call('wizard.reopen', { agentId });
  navigate({ screen: 'wizard', path: 'unfinished' });
}
