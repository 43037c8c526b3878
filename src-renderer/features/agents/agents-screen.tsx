import { Badge, Button, Flex, Text } from '@radix-ui/themes';
import { CircleX } from 'lucide-react';
import type { ReactNode } from 'react';
import type { AgentEntry, AgentSummary } from '../../../src-shared/agent.ts';
import { formatCents, formatSpend, oneLine, plural } from '../../../src-shared/format.ts';
import type { AgentGlance } from '../../../src-shared/ipc/agents.ts';
import { ACTIVITY_WORDS } from '../../../src-shared/sentences/activity.ts';
import { ActivityIcon, PracticeBadge } from '../../components/badges.tsx';
import { GrayButton, TextButton } from '../../components/buttons.tsx';
import { Row } from '../../components/card.tsx';
import { Loaded } from '../../components/note.tsx';
import { Page, Screen } from '../../components/page.tsx';
import { RelativeTime } from '../../components/relative-time.tsx';
import { StrangerText } from '../../components/stranger-text.tsx';
import { useQuery } from '../../lib/use-query.ts';
import { useAgents } from '../../stores/agents.ts';
import { openAgent } from '../../stores/route.ts';
import './agents.css';

function Figures({ agent, glance }: { agent: AgentSummary; glance: AgentGlance }): ReactNode {
  const { nextDeadline: next, openDeals, earnedCents } = glance;
  const due = next && (
    <TextButton
      onClick={() => openAgent(agent.id, 'deals', { want: next.want, round: next.round })}
    >
      <RelativeTime time={next.deadline} />
    </TextButton>
  );
  const ofBench = (value: ReactNode): ReactNode => (agent.bench === 'standalone' ? '–' : value);
  const figures: [string, ReactNode][] = [
    ['Deals in flight', ofBench(openDeals)],
    ['Next deadline', ofBench(due ?? (openDeals > 0 ? 'Not known' : 'None'))],
    ['Spent today', formatSpend(agent.spentToday)],
    [
      agent.bench === 'practice' ? 'Earned in practice' : 'Earned',
      ofBench(formatCents(earnedCents)),
    ],
  ];
  return (
    <dl className="glance-figures">
      {figures.map(([label, value]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

function whatItNeeds([first, ...others]: string[]): string | undefined {
  return others.length > 0 ? `${first}, and ${plural(others.length, 'other thing')}` : first;
}

function AgentCard({ agent, glance }: { agent: AgentEntry; glance?: AgentGlance }): ReactNode {
  const name = oneLine(agent.name, 60);
  const needs = whatItNeeds(glance?.needs ?? []);
  return (
    <section className="card" aria-label={name}>
      <Row
        icon={
          agent.ok ? (
            <ActivityIcon activity={agent.activity} size={18} />
          ) : (
            <CircleX size={18} color="var(--red-11)" />
          )
        }
        title={
          <Flex gap="2" align="center" wrap="wrap">
            <bdi>{name}</bdi>
            <Text color="gray" weight="regular">
              {agent.ok ? ACTIVITY_WORDS[agent.activity] : 'Cannot be opened'}
            </Text>
            {agent.ok && agent.bench === 'practice' && <PracticeBadge />}
            {agent.ok && agent.bench === 'standalone' && <Badge color="gray">Standalone</Badge>}
          </Flex>
        }
        description={
          <StrangerText
            text={agent.ok ? (needs ?? agent.sentence) : agent.problem.message}
            lines={2}
          />
        }
      >
        {needs && <Button onClick={() => openAgent(agent.id, 'inbox')}>Open Inbox</Button>}
        <GrayButton aria-label={`Open ${name}`} onClick={() => openAgent(agent.id)}>
          Open
        </GrayButton>
      </Row>
      {agent.ok && glance && <Figures agent={agent} glance={glance} />}
    </section>
  );
}

function needsOwner(agent: AgentEntry): number {
  return Number(!agent.ok || agent.activity === 'needs-you');
}

export default function AgentsScreen(): ReactNode {
  const agents = useAgents((state) => state.agents);
  const query = useQuery('agents.glance', {}, { refreshOn: ['agents'] });
  return (
    <Screen title="All agents">
      <Page>
        <Loaded query={query}>
          {(glances) =>
            agents
              .toSorted((a, b) => needsOwner(b) - needsOwner(a))
              .map((agent) => (
                <AgentCard
                  key={agent.id}
                  agent={agent}
                  glance={glances.find(({ agentId }) => agentId === agent.id)}
                />
              ))
          }
        </Loaded>
      </Page>
    </Screen>
  );
}
