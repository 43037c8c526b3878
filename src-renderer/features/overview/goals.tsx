import { Badge, Flex, Text } from '@radix-ui/themes';
import type { ReactNode } from 'react';
import type { AgentSummary } from '../../../src-shared/agent.ts';
import type { GoalSummary } from '../../../src-shared/ipc/overview.ts';
import { Card } from '../../components/card.tsx';
import { Composer } from '../../components/composer.tsx';
import { RelativeTime } from '../../components/relative-time.tsx';
import { StrangerText } from '../../components/stranger-text.tsx';
import { call } from '../../lib/ipc.ts';
import { openAgent } from '../../stores/route.ts';

const STATUS_BADGES = {
  running: <Badge>Running</Badge>,
  waiting: <Badge color="amber">Waiting</Badge>,
  completed: <Badge color="green">Done</Badge>,
  failed: <Badge color="red">Failed</Badge>,
  limit_reached: <Badge color="red">Hit its limit</Badge>,
};

export function Goals({ agent, goals }: { agent: AgentSummary; goals: GoalSummary[] }): ReactNode {
  const openRun = (run: string): void => openAgent(agent.id, 'timeline', { run });
  return (
    <Card title="Run a goal" description="Give it a task of your own, with its usual model, tools and caps.">
      <Composer
        label="Goal"
        action="Run"
        placeholder={agent.paused ? 'Resume the agent to run a goal' : 'What should it do?'}
        disabled={agent.paused}
        send={async (goal) => openRun(await call('goals.run', { agentId: agent.id, goal }))}
      />
      {goals.map(({ runId, goal, status, held, outcome, updatedAt }) => (
        <button key={runId} type="button" className="goal" onClick={() => openRun(runId)}>
          <Flex as="span" gap="3" align="center">
            <span className="grow">
              <Text weight="medium">
                <StrangerText text={goal} lines={1} />
              </Text>
              <Text color="gray">{outcome && <StrangerText text={outcome} lines={2} />}</Text>
            </span>
            <Text size="1" color="gray">
              <RelativeTime time={updatedAt} />
            </Text>
            {held ? <Badge color="gray">On hold</Badge> : STATUS_BADGES[status]}
          </Flex>
        </button>
      ))}
    </Card>
  );
}
