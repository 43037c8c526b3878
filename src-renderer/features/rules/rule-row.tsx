import { Badge, Flex, Switch, Text } from '@radix-ui/themes';
import type { ReactNode } from 'react';
import { oneLine, plural } from '../../../src-shared/format.ts';
import {
  evidenceSentence,
  type RuleDetail,
  type RuleView,
  type ScoredTask,
  standingOf,
} from '../../../src-shared/learning.ts';
import type { TimelineQuery } from '../../../src-shared/timeline.ts';
import { SmallButton } from '../../components/buttons.tsx';
import { Facts } from '../../components/card.tsx';
import { Disclosure } from '../../components/disclosure.tsx';
import { Loaded } from '../../components/note.tsx';
import { RelativeTime } from '../../components/relative-time.tsx';
import { RunLink } from '../../components/run-link.tsx';
import { StrangerText } from '../../components/stranger-text.tsx';
import { call } from '../../lib/ipc.ts';
import { attempt, useAction } from '../../lib/use-action.ts';
import { useQuery } from '../../lib/use-query.ts';
import { openAgent } from '../../stores/route.ts';

const BADGES = {
  active: { label: 'Active', color: 'green' },
  provisional: { label: 'Provisional', color: 'amber' },
  retired: { label: 'Retired', color: 'gray' },
  off: { label: 'Switched off', color: 'gray' },
} as const;

function Reader({ agentId, task }: { agentId: string; task: ScoredTask }): ReactNode {
  const verdict = task.awaits_verdict ? 'Awaits the person' : 'Went well';
  return (
    <Flex gap="2" align="center" wrap="wrap">
      <RunLink agentId={agentId} run={task.runs[0]}>
        <bdi>{oneLine(task.title, 40)}</bdi>
      </RunLink>
      <Text color="gray">
        {task.alerts.length > 0 ? 'Went wrong' : verdict}, <RelativeTime time={task.time} />
      </Text>
    </Flex>
  );
}

/** Opens the refusal or the send-back itself, which the timeline shows with the turn that caused it. */
async function openMistake(agentId: string, { want, round, runs, seq }: ScoredTask): Promise<void> {
  const within = want ? { want, round: round ?? undefined } : { run: runs[0] };
  const last = async (which: TimelineQuery): Promise<number | undefined> => {
    const query = { ...within, ...which, before: seq + 1, limit: 1 };
    return (await call('timeline.page', { agentId, query })).events[0]?.seq;
  };
  const answer = await last({ kinds: ['bench.refusal', 'deal.sent_back'] });
  openAgent(agentId, 'timeline', { ...within, seq: answer ?? (await last({ problems: true })) });
}

function EvidenceFacts({ agentId, detail }: { agentId: string; detail: RuleDetail }): ReactNode {
  const { rationale, notice, readers, created_at } = detail;
  const mistake = notice && (
    <Flex direction="column" gap="1">
      <StrangerText text={notice.summary} />
      <Flex gap="1" wrap="wrap">
        <SmallButton onClick={() => attempt(openMistake(agentId, notice.task))}>
          See the mistake
        </SmallButton>
        <RunLink agentId={agentId} run={notice.repairs.at(-1)}>
          See the rule being written
        </RunLink>
      </Flex>
    </Flex>
  );
  const readBy = readers.length > 0 && (
    <Flex direction="column" gap="1">
      {readers.map((task) => (
        <Reader key={task.seq} agentId={agentId} task={task} />
      ))}
    </Flex>
  );
  return (
    <Facts
      facts={[
        ['The mistake', mistake],
        ['Its reason', <StrangerText text={rationale} />],
        ['Written', <RelativeTime time={created_at} />],
        ['Read by', readBy],
      ]}
    />
  );
}

function Evidence({ agentId, ruleId }: { agentId: string; ruleId: string }): ReactNode {
  const query = useQuery('rules.detail', { agentId, ruleId });
  return (
    <Loaded query={query}>{(detail) => <EvidenceFacts agentId={agentId} detail={detail} />}</Loaded>
  );
}

export function RuleRow({ agentId, rule }: { agentId: string; rule: RuleView }): ReactNode {
  const { label, color } = BADGES[standingOf(rule)];
  const change = useAction((on: boolean) =>
    call('rules.switchRule', { agentId, ruleId: rule.id, on }),
  );
  return (
    <div className="row">
      <Flex direction="column" gap="1" className="grow">
        <Flex gap="3" align="start">
          <Text as="div" weight="medium" className="grow">
            <StrangerText text={rule.rule} />
          </Text>
          <Badge color={color}>{label}</Badge>
          {rule.status !== 'retired' && (
            <Switch
              aria-label={`Use the rule: ${oneLine(rule.rule, 80)}`}
              checked={!rule.switched_off}
              onCheckedChange={change.run}
            />
          )}
        </Flex>
        <Text as="div" color="gray">
          {evidenceSentence(rule)}
        </Text>
        <Disclosure title="Evidence" note={`Read by ${plural(rule.times_read, 'run')}`}>
          <Evidence agentId={agentId} ruleId={rule.id} />
        </Disclosure>
      </Flex>
    </div>
  );
}
