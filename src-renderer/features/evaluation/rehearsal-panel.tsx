import { Button, Checkbox, Flex, Select, Text } from '@radix-ui/themes';
import { Drama } from 'lucide-react';
import type { ReactNode } from 'react';
import {
  DEFAULT_REHEARSAL_WANTS,
  MOST_REHEARSAL_WANTS,
  outcomeWords,
  REHEARSAL_FIGURES,
  REHEARSAL_MEASURES,
  type RehearsalEstimate,
  type RehearsalWants,
  warningsAbout,
} from '../../../src-shared/audit-evaluation.ts';
import { formatDateTime, formatUsd, oneLine, plural } from '../../../src-shared/format.ts';
import type { PastRehearsal } from '../../../src-shared/ipc/rehearsal.ts';
import { EXERCISE_NAMES } from '../../../src-shared/practice.ts';
import { Card, Row } from '../../components/card.tsx';
import { Disclosure } from '../../components/disclosure.tsx';
import { EmptyState } from '../../components/empty-state.tsx';
import { JobProgress } from '../../components/job-progress.tsx';
import { ProblemNote, TextNote } from '../../components/note.tsx';
import { Page } from '../../components/page.tsx';
import { call } from '../../lib/ipc.ts';
import { attempt } from '../../lib/use-action.ts';
import { useQuery } from '../../lib/use-query.ts';
import { useAgents } from '../../stores/agents.ts';
import { navigate } from '../../stores/route.ts';
import { FiguresTable } from '../audit/figures-table.tsx';
import { useRehearsalChoice } from './rehearsal-choice.ts';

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

function Results({ rehearsal, startedAt }: PastRehearsal): ReactNode {
  const { agents, wants } = rehearsal;
  const figures = REHEARSAL_FIGURES.map(([label, cell]) => [label, ...agents.map(cell)]);
  const outcomes = wants.map((want, index) => [
    want,
    ...agents.map((agent) => outcomeWords(agent, index)),
  ]);
  return (
    <>
      {agents.flatMap(warningsAbout).map((text) => (
        <TextNote key={text} tone="warning" text={text} />
      ))}
      <Card flush title="Side by side" description={`Begun ${formatDateTime(startedAt)}`}>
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
  const status = useQuery('rehearsal.status', {}, { refreshOn: ['rehearsal'] });
  const { running, problem, past: [latest, ...earlier] = [] } = status.data ?? {};
  const [form, setForm] = useRehearsalChoice();
  const { wants } = form;
  const chosen = running?.agentIds ?? form.chosen;
  const ids = agents.map(({ id }) => id);
  const agentIds = chosen ? ids.filter((id) => chosen.includes(id)) : ids.slice(0, 1);
  const estimate = useQuery('rehearsal.estimate', agentIds.length > 0 ? { agentIds, wants } : null);
  const busy = Boolean(running);
  const cancel = (): void => attempt(call('rehearsal.cancel', {}));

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
        setForm({
          ...form,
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
      <ProblemNote problem={problem ?? status.problem ?? estimate.problem} />
      {latest && <Results {...latest} />}
      <Card
        flush
        title="Who rehearses"
        description="Each gets a private bench. Its real deals, mailbox and outside tools are left alone."
        actions={counts}
      >
        {agents.map(({ id, name, model, rail }) => {
          const likely = estimate.data?.agents.find((each) => each.id === id);
          const choose = (ticked: unknown): void =>
            setForm({
              ...form,
              chosen:
                ticked === true ? [...agentIds, id] : agentIds.filter((other) => other !== id),
            });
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
              <JobProgress job={{ busy, progress: running?.progress, cancel }} />
            ) : (
              <Flex align="center" justify="between" gap="4">
                <Text color="gray">
                  {estimate.data &&
                    `Likely spend: ${likelySpend(estimate.data)}. It counts against each agent’s caps.`}
                  {agentIds.length === 0 && 'Tick at least one agent.'}
                </Text>
                <Button
                  disabled={!estimate.data}
                  onClick={() => attempt(call('rehearsal.start', { agentIds, wants }))}
                >
                  Start the rehearsal
                </Button>
              </Flex>
            )}
          </div>
        </div>
      </Card>
      {earlier.map((past) => (
        <Disclosure
          key={past.startedAt}
          title={oneLine(past.rehearsal.agents.map(({ name }) => name).join(', '), 80)}
          note={formatDateTime(past.startedAt)}
        >
          <Results {...past} />
        </Disclosure>
      ))}
    </Page>
  );
}
