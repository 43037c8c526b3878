import { Badge, Flex, Text } from '@radix-ui/themes';
import { ShieldCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import type { AgentSummary } from '../../../src-shared/agent.ts';
import { oneLine } from '../../../src-shared/format.ts';
import { ATTEMPT_LIMIT, type LoopGuardState } from '../../../src-shared/market.ts';
import { Card } from '../../components/card.tsx';
import { CopyButton } from '../../components/code-block.tsx';
import { Disclosure } from '../../components/disclosure.tsx';
import { EmptyState } from '../../components/empty-state.tsx';
import { Loaded } from '../../components/note.tsx';
import { Page } from '../../components/page.tsx';
import { RelativeTime } from '../../components/relative-time.tsx';
import { RunLink } from '../../components/run-link.tsx';
import { StrangerText } from '../../components/stranger-text.tsx';
import { useQuery } from '../../lib/use-query.ts';
import { ResetButton } from './reset-button.tsx';
import './loop-guard.css';

const MOST_QUIET_SHOWN = 50;

interface Work {
  key: string;
  /** Newest first. */
  states: LoopGuardState[];
}

function Tries({ state }: { state: LoopGuardState }): ReactNode {
  return (
    <span
      className="tries"
      data-parked={state.parked}
      role="img"
      aria-label={`${state.attempts} of ${ATTEMPT_LIMIT} tries used`}
    >
      {Array.from({ length: ATTEMPT_LIMIT }, (_slot, index) => (
        <span key={index} data-used={index < state.attempts}>
          {index + 1}
        </span>
      ))}
    </span>
  );
}

function StateRow(props: { agentId: string; state: LoopGuardState; latest: boolean }): ReactNode {
  const { agentId, state, latest } = props;
  return (
    <div className="row">
      <Tries state={state} />
      <div className="grow">
        <Text as="div" color="gray">
          {latest ? 'Last tried ' : 'An earlier state, tried '}
          <RelativeTime time={state.last_attempt_at} />
        </Text>
        {state.reason && <StrangerText text={state.reason} lines={4} />}
      </div>
      <Flex gap="1" wrap="wrap" justify="end" maxWidth="40%">
        {state.runs.map((run, index) => (
          <RunLink key={run} agentId={agentId} run={run}>
            Run {index + 1}
          </RunLink>
        ))}
      </Flex>
    </div>
  );
}

function WorkCard({ agentId, work }: { agentId: string; work: Work }): ReactNode {
  const { summary, parked = false, done = false } = work.states[0] ?? {};
  return (
    <Card
      flush
      title={oneLine(summary || work.key, 140)}
      actions={
        <>
          <CopyButton text={work.key} label="Copy its work key" />
          {parked && <Badge color="amber">Parked</Badge>}
          {done ? (
            <Badge color="green">Done</Badge>
          ) : (
            <ResetButton agentId={agentId} workKey={work.key} parked={parked} />
          )}
        </>
      }
    >
      {work.states.map((state, index) => (
        <StateRow key={state.fingerprint} agentId={agentId} state={state} latest={index === 0} />
      ))}
    </Card>
  );
}

function Inspector({ agentId, states }: { agentId: string; states: LoopGuardState[] }): ReactNode {
  const newestFirst = states.toSorted((a, b) => b.last_attempt_at.localeCompare(a.last_attempt_at));
  const all = [...Map.groupBy(newestFirst, (state) => state.work_key)].map(([key, states]) => ({
    key,
    states,
  }));
  const troubled = new Set([
    ...all.filter(({ states }) => states[0]?.parked),
    ...all.filter(({ states }) => states.some(({ attempts, reason }) => attempts > 1 || reason)),
  ]);
  const quiet = all.filter((work) => !troubled.has(work));
  const cards = (list: Work[]): ReactNode =>
    list.map((work) => <WorkCard key={work.key} agentId={agentId} work={work} />);
  return (
    <Page
      title="Loop guard"
      description={`Each piece of work gets ${ATTEMPT_LIMIT} tries while nothing about it changes. Then it is parked, so that a stuck agent cannot keep spending.`}
    >
      {troubled.size === 0 && (
        <Card>
          <EmptyState compact icon={ShieldCheck} title="Nothing is stuck">
            Work that fails or needs a second try appears here, with the reason and its runs.
          </EmptyState>
        </Card>
      )}
      {cards([...troubled])}
      {quiet.length > 0 && (
        <Disclosure title={`Tried once, with no trouble (${quiet.length})`}>
          {cards(quiet.slice(0, MOST_QUIET_SHOWN))}
        </Disclosure>
      )}
    </Page>
  );
}

export default function LoopGuardTab({ agent }: { agent: AgentSummary }): ReactNode {
  const query = useQuery('loopGuard.report', { agentId: agent.id });
  return (
    <Loaded query={query}>
      {({ states }) => <Inspector agentId={agent.id} states={states} />}
    </Loaded>
  );
}
