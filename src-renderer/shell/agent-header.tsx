import { Badge, Button, Flex, Heading, Text } from '@radix-ui/themes';
import { Pause, Play } from 'lucide-react';
import type { ReactNode } from 'react';
import type { AgentSummary } from '../../src-shared/agent.ts';
import { formatGuess, formatSpend, humanize, oneLine } from '../../src-shared/format.ts';
import { isUnbilled } from '../../src-shared/spend.ts';
import { ActivityIcon, PracticeBadge } from '../components/badges.tsx';
import { DealsAtRisk } from '../components/deals-at-risk.tsx';
import { call } from '../lib/ipc.ts';
import { useAction } from '../lib/use-action.ts';
import { confirm } from '../stores/confirm.ts';

async function pause({ id: agentId, name }: AgentSummary): Promise<void> {
  const deals = await call('agent.dealsAtRisk', { agentId });
  const agreed =
    deals.length === 0 ||
    (await confirm({
      title: `Pause ${name}?`,
      body: 'Its work is kept and goes on when you resume. The bench’s deadlines keep running, and a missed one fails the deal.',
      detail: <DealsAtRisk deals={deals} />,
      action: 'Pause anyway',
    }));
  if (agreed) await call('agent.pause', { agentId });
}

async function start({ id: agentId, name, retired }: AgentSummary): Promise<void> {
  if (retired) {
    const agreed = await confirm({
      title: `Bring ${name} back to this machine?`,
      body: 'Do this only if the other copy never ran or has stopped for good. This one knows nothing of what the other did: to keep that, move it back with a backup instead.',
      action: 'Bring it back',
    });
    if (!agreed) return;
    await call('agent.bringBack', { agentId });
  }
  await call('agent.start', { agentId });
}

function RunButton({ agent }: { agent: AgentSummary }): ReactNode {
  const stopped = agent.paused || agent.runner === 'none';
  const toggle = useAction(() => (stopped ? start(agent) : pause(agent)));
  return stopped ? (
    <Button size="1" onClick={toggle.run}>
      <Play size={12} /> {agent.retired ? 'Bring back' : agent.paused ? 'Resume' : 'Start'}
    </Button>
  ) : (
    <Button size="1" variant="surface" color="gray" highContrast onClick={toggle.run}>
      <Pause size={12} /> Pause
    </Button>
  );
}

export function AgentHeader({ agent }: { agent: AgentSummary }): ReactNode {
  const brain = agent.rail === 'demo' ? 'Scripted demo' : (agent.brand ?? agent.model);
  const facts = [brain && oneLine(brain, 40), humanize(agent.mode)].filter(Boolean);
  const estimate = isUnbilled(agent.spentToday)
    ? 'An estimate: a subscription is not billed by the call'
    : formatGuess(agent.spentToday);
  return (
    <header className="title-bar">
      <ActivityIcon activity={agent.activity} size={16} />
      <Heading as="h1" size="3" truncate>
        <bdi>{oneLine(agent.name, 80)}</bdi>
      </Heading>
      <Text size="2" color="gray" truncate className="wide-only">
        {facts.join(' · ')}
      </Text>
      {agent.bench === 'practice' && <PracticeBadge />}
      {agent.bench === 'standalone' && <Badge color="gray">Standalone</Badge>}
      <Flex ml="auto" pl="3" gap="3" align="center" flexShrink="0">
        <Text size="2" color="gray" title={estimate || undefined} className="wide-only">
          {formatSpend(agent.spentToday)} today
        </Text>
        <RunButton agent={agent} />
      </Flex>
    </header>
  );
}
