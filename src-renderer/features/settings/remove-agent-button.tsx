import { Button } from '@radix-ui/themes';
import type { ReactNode } from 'react';
import type { AgentEntry } from '../../../src-shared/agent.ts';
import { oneLine, plural } from '../../../src-shared/format.ts';
import { DealsAtRisk } from '../../components/deals-at-risk.tsx';
import { call } from '../../lib/ipc.ts';
import { useAction } from '../../lib/use-action.ts';
import { loadAgents } from '../../stores/agents.ts';
import { confirm } from '../../stores/confirm.ts';
import { navigate } from '../../stores/route.ts';
import { toast } from '../../stores/toasts.ts';

export function RemoveAgentButton({ agent }: { agent: AgentEntry }): ReactNode {
  const remove = useAction(async () => {
    const name = oneLine(agent.name, 40);
    const deals = agent.ok ? await call('agent.dealsAtRisk', { agentId: agent.id }) : [];
    const sentences = [
      agent.ok && agent.runner === 'elsewhere'
        ? 'It leaves this list, but the service or terminal that runs it goes on.'
        : 'It stops working and leaves this list.',
      'Its history and token are kept, and “Import an agent folder” brings it back.',
      deals.length > 0 &&
        `That leaves ${plural(deals.length, 'deal')} unattended, and a missed deadline stays on the record.`,
    ];
    const agreed = await confirm({
      title: `Remove ${name}?`,
      body: sentences.filter(Boolean).join(' '),
      detail: deals.length > 0 && <DealsAtRisk deals={deals} />,
      action: 'Remove',
      danger: true,
    });
    if (!agreed) return;
    await call('settings.remove', { agentId: agent.id });
    navigate({ screen: 'welcome' });
    await loadAgents();
    toast(`${name} was removed`);
  });
  return (
    <Button variant="soft" color="red" onClick={() => remove.run()}>
      Remove agent
    </Button>
  );
}
