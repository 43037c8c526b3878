import { Button, Checkbox, Flex, Select, Text } from '@radix-ui/themes';
import { Drama } from 'lucide-react';
import type { ReactNode } from 'react';
import {
  DEFAULT_REHEARSAL_WANTS,
  MOST_REHEARSAL_WANTS,
  outcomeWords,
  type Rehearsal,
  REHEARSAL_FIGURES,
  REHEARSAL_MEASURES,
  type RehearsalEstimate,
  type RehearsalWants,
} from '../../../src-shared/audit-evaluation.ts';
import { formatUsd, oneLine, plural } from '../../../src-shared/format.ts';
import { EXERCISE_NAMES } from '../../../src-shared/practice.ts';
import { Card, Row } from '../../components/card.tsx';
import { EmptyState } from '../../components/empty-state.tsx';
import { JobProgress } from '../../components/job-progress.tsx';
import { Note, ProblemNote } from '../../components/note.tsx';
import { Page } from '../../components/page.tsx';
import { attempt } from '../../lib/use-action.ts';
import { useQuery } from '../../lib/use-query.ts';
import { useAgents } from '../../stores/agents.ts';
import { navigate } from '../../stores/route.ts';
import { FiguresTable } from '../audit/figures-table.tsx';
import {
  cancelRehearsal,
  chooseForRehearsal,
  startRehearsal,
  useRehearsal,
} from './rehearsal-store.ts';

const CHOICES: { label: string; wants: RehearsalWants }[] = [
  { label: `All ${EXERCISE_NAMES.length} wants with checks`, wants: DEFAULT_REHEARSAL_WANTS },
  ...EXERCISE_NAMES.map((name) => ({ label: `Only the ${name.replace('-', ' ')}`, wants: [name] })),
  ...[1, 3, 6, MOST_REHEARSAL_WANTS].map((wants) => ({
    label: `${plural(wants, 'want')}, unchecked`,
    wants,
  })),
];

function likelySpend({ agents }: RehearsalEstimate): string {
  const known = formatUsd(agents.reduce((sum, { usd }) => sum + (usd ?? 0), 0));
  const unknown = agents.filter(({ usd }) => usd === null).length;
  if (unknown === agents.length) return 'unknown';
  return unknown > 0 ? `more than ${known}` : known;
}

function Results({ rehearsal }: { rehearsal: Rehearsal }): ReactNode {
  const { agents, wants } = rehearsal;
  const figures = REHEARSAL_FIGURES.map(([label, cell]) => [label, ...agents.map(cell)]);
  const outcomes = wants.map((want, index) => [
    want,
    ...agents.map((agent) => outcomeWords(agent, index)),
  ]);
  return (
    <>
      {agents.map(
        ({ id, name, stopped }) =>
          stopped && (
            <Note key={id} tone="warning">
              {name} stopped early. {stopped}
            </Note>
          ),
      )}
      <Card flush title="Side by side">
        <FiguresTable
          headings={['Agent', ...agents.map(({ name }) => oneLine(name, 40))]}
          rows={[...figures, ...outcomes].map((cells) => ({ cells }))}
        />
      </Card>
    </>
  );
}

export default function RehearsalPanel(): ReactNode {
  const agents = useAgents((state) => state.agents).filter((agent) => agent.ok);
  const { chosen, wants, jobId, progress, result, problem } = useRehearsal();
  const ids = agents.map(({ id }) => id);
  const agentIds = chosen ? ids.filter((id) => chosen.includes(id)) : ids.slice(0, 1);
  const estimate = useQuery('rehearsal.estimate', agentIds.length > 0 ? { agentIds, wants } : null);
  const busy = jobId !== undefined;

  if (agents.length === 0)
    return (
      <div className="fill">
        <EmptyState
          icon={Drama}
          title="No agent to rehearse yet"
          actions={
            <Button onClick={() => navigate({ screen: 'wizard', path: 'new' })}>
              Set up an agent
            </Button>
          }
        >
          A rehearsal runs your agents over the same practice wants and compares them.
        </EmptyState>
      </div>
    );

  const counts = (
    <Select.Root
      value={String(wants)}
      disabled={busy}
      onValueChange={(next) =>
        useRehearsal.setState({
          wants: CHOICES.find((choice) => String(choice.wants) === next)?.wants ?? wants,
        })
      }
    >
      <Select.Trigger aria-label="How many wants" />
      <Select.Content position="popper">
        {CHOICES.map((choice) => (
          <Select.Item key={choice.label} value={String(choice.wants)}>
            {choice.label}
          </Select.Item>
        ))}
      </Select.Content>
    </Select.Root>
  );
  return (
    <Page title="Rehearsal" description={REHEARSAL_MEASURES}>
      <ProblemNote problem={problem ?? estimate.problem} />
      {result && <Results rehearsal={result} />}
      <Card
        flush
        title="Who rehearses"
        description="Each gets a private bench. Its real deals, mailbox and outside tools are left alone."
        actions={counts}
      >
        {agents.map(({ id, name, model, rail }) => {
          const likely = estimate.data?.agents.find((each) => each.id === id);
          const choose = (ticked: unknown): void =>
            chooseForRehearsal(
              ticked === true ? [...agentIds, id] : agentIds.filter((other) => other !== id),
            );
          return (
            <Row
              key={id}
              icon={
                <Checkbox
                  aria-label={name}
                  checked={agentIds.includes(id)}
                  disabled={busy}
                  onCheckedChange={choose}
                />
              }
              title={oneLine(name, 60)}
              description={
                likely
                  ? `About ${likely.calls} model calls. ${likely.basis}`
                  : oneLine(model ?? rail, 60)
              }
            >
              {likely && (likely.usd === null ? 'Unknown' : formatUsd(likely.usd))}
            </Row>
          );
        })}
        <div className="row">
          <div className="grow">
            {busy ? (
              <JobProgress job={{ busy, progress, cancel: cancelRehearsal }} />
            ) : (
              <Flex align="center" justify="between" gap="4">
                <Text color="gray">
                  {estimate.data &&
                    `Likely spend: ${likelySpend(estimate.data)}. It counts against each agent’s caps.`}
                  {agentIds.length === 0 && 'Tick at least one agent.'}
                </Text>
                <Button disabled={!estimate.data} onClick={() => attempt(startRehearsal(agentIds))}>
                  Start the rehearsal
                </Button>
              </Flex>
            )}
          </div>
        </div>
      </Card>
    </Page>
  );
}
