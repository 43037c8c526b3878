import { Button } from '@radix-ui/themes';
import { GraduationCap } from 'lucide-react';
import type { ReactNode } from 'react';
import type { AgentSummary } from '../../../src-shared/agent.ts';
import { formatCount, formatSpend, humanize, plural } from '../../../src-shared/format.ts';
import {
  DEMO_CANNOT_LEARN,
  type LearningOverview,
  type RuleView,
  standingOf,
} from '../../../src-shared/learning.ts';
import { Card, Stats } from '../../components/card.tsx';
import { Disclosure } from '../../components/disclosure.tsx';
import { EmptyState } from '../../components/empty-state.tsx';
import { Loaded, Note, NoteButton } from '../../components/note.tsx';
import { Page } from '../../components/page.tsx';
import { call } from '../../lib/ipc.ts';
import { useAction } from '../../lib/use-action.ts';
import { useQuery } from '../../lib/use-query.ts';
import { openAgent } from '../../stores/route.ts';
import { RuleRow } from './rule-row.tsx';

function Figures({ overview: { rules, tasks, cost } }: { overview: LearningOverview }): ReactNode {
  const count = (standing: ReturnType<typeof standingOf>): number =>
    rules.filter((rule) => standingOf(rule) === standing).length;
  const spent = [
    `${formatSpend(cost.repair)} writing`,
    `${formatSpend(cost.lookup)} reading`,
    ...(cost.regression.calls > 0 ? [`${formatSpend(cost.regression)} replaying`] : []),
  ];
  return (
    <Stats
      stats={[
        {
          label: 'Active rules',
          value: count('active'),
          note: `${count('provisional')} provisional, ${count('retired')} retired`,
        },
        {
          label: 'Runs that read a rule',
          value: formatCount(tasks.read_a_rule),
          note: `of the last ${formatCount(tasks.scored)}`,
        },
        { label: 'Learning has cost', value: formatSpend(cost.total), note: spent.join(', ') },
      ]}
    />
  );
}

function Rules(props: {
  agent: AgentSummary;
  overview: LearningOverview;
  onSwitched(): void;
}): ReactNode {
  const { overview, onSwitched } = props;
  const { id: agentId, rail } = props.agent;
  const { enabled, rules, pending_notices, cost } = overview;
  const toggle = useAction(() =>
    call('rules.switchLearning', { agentId, on: !enabled }).then(onSwitched),
  );
  const button = (
    <Button
      variant={enabled ? 'soft' : 'solid'}
      color={enabled ? 'gray' : undefined}
      onClick={toggle.run}
    >
      Turn learning {enabled ? 'off' : 'on'}
    </Button>
  );
  const isDemo = rail === 'demo';
  const chooseModel = (
    <NoteButton onClick={() => openAgent(agentId, 'settings', { section: 'rail' })}>
      Choose a model
    </NoteButton>
  );
  const isUnused = !enabled && rules.length === 0;
  const retired = rules.filter(({ status }) => status === 'retired').reverse();
  const kept = rules
    .filter(({ status }) => status !== 'retired')
    .sort((a, b) => Number(b.scope === 'global') - Number(a.scope === 'global'));
  const rows = (list: RuleView[]): ReactNode =>
    list.map((rule) => <RuleRow key={rule.id} agentId={agentId} rule={rule} />);
  return (
    <Page
      title="Rules"
      description="Your agent writes rules from its mistakes, and keeps those that help."
      actions={!isUnused && button}
    >
      {!enabled && !isUnused && (
        <Note>Learning is off. These rules are kept, and no run reads them.</Note>
      )}
      {isDemo && <Note action={chooseModel}>{DEMO_CANNOT_LEARN}</Note>}
      {(rules.length > 0 || cost.total.calls > 0) && <Figures overview={overview} />}
      {enabled && !isDemo && pending_notices > 0 && (
        <Note>
          {plural(pending_notices, 'mistake')} to learn from. Your agent does that while it is
          running, has no work to do and is well inside its spend caps.
        </Note>
      )}
      {isUnused && (
        <Card>
          <EmptyState icon={GraduationCap} title="Learning is off" actions={button}>
            It costs extra model calls, inside your spend caps, and it is not proven to help a real
            model. Try it on the Practice Bench first.
          </EmptyState>
        </Card>
      )}
      {enabled && kept.length === 0 && (
        <Card>
          <EmptyState
            compact
            icon={GraduationCap}
            title={retired.length > 0 ? 'No rules in use' : 'No rules yet'}
          >
            {isDemo ? 'On a real model, when' : 'When'} the bench refuses something, a person sends
            work back or a run gets stuck, a provisional rule may appear here with its evidence.
          </EmptyState>
        </Card>
      )}
      {[...Map.groupBy(kept, ({ scope }) => scope)].map(([scope, ofScope]) => (
        <Card
          key={scope}
          flush
          title={scope === 'global' ? 'All work' : humanize(scope.replaceAll('-', ' '))}
        >
          {rows(ofScope)}
        </Card>
      ))}
      {retired.length > 0 && (
        <Disclosure title={`Retired (${retired.length})`}>
          <Card flush>{rows(retired)}</Card>
        </Disclosure>
      )}
    </Page>
  );
}

export default function RulesTab({ agent }: { agent: AgentSummary }): ReactNode {
  const query = useQuery('rules.overview', { agentId: agent.id });
  return (
    <Loaded query={query}>
      {(overview) => <Rules agent={agent} overview={overview} onSwitched={query.refresh} />}
    </Loaded>
  );
}
