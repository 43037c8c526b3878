import { Text } from '@radix-ui/themes';
import { type ReactNode, useState } from 'react';
import { humanize, plural } from '../../../src-shared/format.ts';
import type { DoctorReport } from '../../../src-shared/onboarding.ts';
import { Card, Row } from '../../components/card.tsx';
import { Loaded, Note, NoteButton } from '../../components/note.tsx';
import { Page } from '../../components/page.tsx';
import { StrangerText } from '../../components/stranger-text.tsx';
import { call } from '../../lib/ipc.ts';
import { useAction } from '../../lib/use-action.ts';
import { useLoad, useQuery } from '../../lib/use-query.ts';
import { QuietButton } from '../../components/inputs.tsx';
import { RemedyButton } from './remedy-button.tsx';
import type { SectionProps } from './section.tsx';
import { StatusIcon } from './status-icon.tsx';

const WORST_FIRST = ['failed', 'warning', 'ok'];

function PythonService({ agentId, onStopped }: { agentId: string; onStopped(): void }): ReactNode {
  const { data: watcher } = useQuery('settings.pythonWatcher', { agentId }, { refreshOn: [] });
  const stop = useAction(() => call('settings.stopPython', { agentId }).then(onStopped));
  if (!watcher?.units.length) return null;
  const button = (
    <NoteButton busy={stop.busy} onClick={() => stop.run()}>
      Stop and disable it
    </NoteButton>
  );
  return (
    <Note tone="warning" action={button}>
      A service of the Python harness still runs this agent, so this app leaves it alone.
    </Note>
  );
}

function Findings(props: { agentId: string; report: DoctorReport; onFixed(): void }): ReactNode {
  const { agentId, report } = props;
  const checks = report.checks.toSorted(
    (a, b) => WORST_FIRST.indexOf(a.status) - WORST_FIRST.indexOf(b.status),
  );
  const failed = checks.filter(({ status }) => status === 'failed').length;
  return (
    <Card
      flush
      title={failed > 0 ? `${plural(failed, 'thing')} to fix` : 'Nothing stands in its way'}
    >
      {checks.map(({ name, status, detail, fix, remedy }) => (
        <Row
          key={name}
          icon={<StatusIcon status={status} />}
          title={humanize(name).replace('Mcp', 'MCP')}
          description={
            <>
              <StrangerText text={detail} />
              {fix && (
                <Text as="div" color="gray" highContrast>
                  <StrangerText text={remedy?.advice ?? fix} />
                </Text>
              )}
            </>
          }
        >
          {remedy?.opens && (
            <RemedyButton agentId={agentId} opens={remedy.opens} onDone={() => props.onFixed()} />
          )}
        </Row>
      ))}
    </Card>
  );
}

export function DoctorSection({ agent: { id: agentId } }: SectionProps): ReactNode {
  const [round, setRound] = useState(0);
  const query = useLoad(String(round), () => call('settings.doctor', { agentId }));
  const again = (): void => setRound(round + 1);
  return (
    <Page
      narrow
      title="Doctor"
      description="Checks what this agent really uses. It calls no model and costs nothing."
      actions={<QuietButton onClick={again}>Check again</QuietButton>}
    >
      <PythonService key={round} agentId={agentId} onStopped={again} />
      <Loaded query={query}>
        {(report) => <Findings agentId={agentId} report={report} onFixed={again} />}
      </Loaded>
    </Page>
  );
}
