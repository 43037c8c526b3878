import { Badge, Button, Flex, Text } from '@radix-ui/themes';
import type { ReactNode } from 'react';
import type { AgentSummary } from '../../../src-shared/agent.ts';
import type { GoalSummary } from '../../../src-shared/ipc/overview.ts';
import { SmallButton } from '../../components/buttons.tsx';
import { Caption } from '../../components/caption.tsx';
import { Card } from '../../components/card.tsx';
import { Composer } from '../../components/composer.tsx';
import { RelativeTime } from '../../components/relative-time.tsx';
import { StrangerText } from '../../components/stranger-text.tsx';
import { call } from '../../lib/ipc.ts';
import { attempt } from '../../lib/use-action.ts';
import { confirm } from '../../stores/confirm.ts';
import { openAgent } from '../../stores/route.ts';

const STATUS_BADGES = {
  running: <Badge>Running</Badge>,
  waiting: <Badge color="amber">Waiting</Badge>,
  completed: <Badge color="green">Done</Badge>,
  failed: <Badge color="red">Failed</Badge>,
  limit_reached: <Badge color="red">Hit its limit</Badge>,
};

async function cancelGoal(agentId: string, runId: string): Promise<void> {
  const body = 'It ends as failed and cannot be resumed. What it has done stays in the timeline.';
  if (await confirm({ title: 'Stop this goal?', body, action: 'Stop it', danger: true })) {
    await call('goals.cancel', { agentId, runId });
  }
}

function GoalButtons(props: { agentId: string; goal: GoalSummary }): ReactNode {
  const { agentId } = props;
  const { runId, status } = props.goal;
  if (status === 'completed' || status === 'failed') return null;
  return (
    <>
      {status === 'limit_reached' && (
        <Button
          size="1"
          variant="soft"
          onClick={() => attempt(call('goals.wake', { agentId, runId }))}
        >
          Go on
        </Button>
      )}
      <SmallButton onClick={() => attempt(cancelGoal(agentId, runId))}>Stop</SmallButton>
    </>
  );
}

export function Goals({ agent, goals }: { agent: AgentSummary; goals: GoalSummary[] }): ReactNode {
  const openRun = (run: string): void => openAgent(agent.id, 'timeline', { run });
  return (
    <Card
      title="Run a goal"
      description="Give it a task of your own, with its usual model, tools and caps."
    >
      <Composer
        draft={`${agent.id}:goal`}
        label="Goal"
        action="Run"
        placeholder={agent.paused ? 'Resume the agent to run a goal' : 'What should it do?'}
        disabled={agent.paused}
        send={async (goal) => openRun(await call('goals.run', { agentId: agent.id, goal }))}
      />
      {goals.map((goal) => (
        <Flex key={goal.runId} gap="3" align="center">
          <button type="button" className="goal grow" onClick={() => openRun(goal.runId)}>
            <Text weight="medium">
              <StrangerText text={goal.goal} lines={1} />
            </Text>
            <Text color="gray">
              {goal.outcome && <StrangerText text={goal.outcome} lines={2} />}
            </Text>
          </button>
          <Caption ml="2">
            <RelativeTime time={goal.updatedAt} />
          </Caption>
          {goal.held ? <Badge color="gray">On hold</Badge> : STATUS_BADGES[goal.status]}
          <GoalButtons agentId={agent.id} goal={goal} />
        </Flex>
      ))}
    </Card>
  );
}
