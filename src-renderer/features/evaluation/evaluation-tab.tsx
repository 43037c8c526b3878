import { SegmentedControl } from '@radix-ui/themes';
import { Gauge } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { AgentSummary } from '../../../src-shared/agent.ts';
import { type Columns, MODEL_COLUMNS, TOOL_COLUMNS } from '../../../src-shared/audit-evaluation.ts';
import { GrayButton } from '../../components/buttons.tsx';
import { Card, Row } from '../../components/card.tsx';
import { EmptyState } from '../../components/empty-state.tsx';
import { Page } from '../../components/page.tsx';
import { call } from '../../lib/ipc.ts';
import { navigate } from '../../stores/route.ts';
import { FiguresTable } from '../audit/figures-table.tsx';
import { JobStatus } from '../audit/job-status.tsx';
import { useJobResult } from '../audit/use-job-result.ts';
import { useRehearsalChoice } from './rehearsal-choice.ts';

const PERIODS = { '7 days': 7, '30 days': 30, 'All time': undefined };
type Period = keyof typeof PERIODS;

function FiguresCard<Figures>(props: {
  title: string;
  description?: string;
  columns: Columns<Figures>;
  rows: Figures[];
}): ReactNode {
  const { title, description, columns, rows } = props;
  if (rows.length === 0) return null;
  return (
    <Card flush title={title} description={description}>
      <FiguresTable
        headings={columns.map(([heading]) => heading)}
        rows={rows.map((row) => ({ cells: columns.map(([, cell]) => cell(row)) }))}
      />
    </Card>
  );
}

function Figures({ agentId, days }: { agentId: string; days: number | undefined }): ReactNode {
  const job = useJobResult((jobId) => call('audit.evaluate', { agentId, days, jobId }));
  if (!job.result) return <JobStatus job={job} />;
  const { models, tools } = job.result;
  if (models.length + tools.length === 0)
    return (
      <Card>
        <EmptyState compact icon={Gauge} title="Nothing to measure in this period">
          Once the agent has worked, this shows which tools fail or are slow, and what each model
          costs.
        </EmptyState>
      </Card>
    );
  const estimate = models.some(({ estimated }) => estimated)
    ? '≈ marks a subscription’s estimate, which is not billed.'
    : undefined;
  return (
    <>
      <FiguresCard title="Models" description={estimate} columns={MODEL_COLUMNS} rows={models} />
      <FiguresCard title="Tools" columns={TOOL_COLUMNS} rows={tools} />
    </>
  );
}

export default function EvaluationTab({ agent }: { agent: AgentSummary }): ReactNode {
  const [period, setPeriod] = useState<Period>('30 days');
  const periods = (
    <SegmentedControl.Root
      size="1"
      aria-label="Period"
      value={period}
      onValueChange={(next) => setPeriod(next as Period)}
    >
      {Object.keys(PERIODS).map((name) => (
        <SegmentedControl.Item key={name} value={name}>
          {name}
        </SegmentedControl.Item>
      ))}
    </SegmentedControl.Root>
  );
  const [choice, setChoice] = useRehearsalChoice();
  const rehearse = (): void => {
    setChoice({ ...choice, chosen: [agent.id] });
    navigate({ screen: 'practice', view: 'rehearsal' });
  };
  return (
    <Page
      title="Evaluation"
      description="How its models and tools have done, from its own record."
      actions={periods}
    >
      <Figures key={`${agent.id} ${period}`} agentId={agent.id} days={PERIODS[period]} />
      <Card flush>
        <Row
          title="Can it work the bench?"
          description="Run it over a few practice wants, alone or beside other agents."
        >
          <GrayButton onClick={rehearse}>Rehearse…</GrayButton>
        </Row>
      </Card>
    </Page>
  );
}
