import { Button, SegmentedControl } from '@radix-ui/themes';
import { Trophy } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { RecordSource, RecordView } from '../../../src-shared/audit-record.ts';
import { oneLine } from '../../../src-shared/format.ts';
import { GrayButton, SmallButton } from '../../components/buttons.tsx';
import { Card } from '../../components/card.tsx';
import { EmptyState } from '../../components/empty-state.tsx';
import { Loaded } from '../../components/note.tsx';
import { Page, Screen } from '../../components/page.tsx';
import { call } from '../../lib/ipc.ts';
import { useJob } from '../../lib/use-action.ts';
import { useQuery } from '../../lib/use-query.ts';
import { JobStatus } from '../audit/job-status.tsx';
import { useJobResult } from '../audit/use-job-result.ts';
import { OfficialRanking, RecordFigures } from './record-figures.tsx';

function FetchedRecord({ source }: { source: RecordSource }): ReactNode {
  const job = useJobResult((jobId) => call('record.view', { source: source.id, jobId }));
  const refresh = (
    <GrayButton disabled={job.busy} onClick={() => job.run()}>
      Refresh
    </GrayButton>
  );
  return (
    <Page
      title={source.label}
      description="Scores rebuilt on this computer from the published rows."
      actions={refresh}
    >
      <JobStatus job={job} />
      {job.result && <RecordFigures view={job.result} />}
      <OfficialRanking />
    </Page>
  );
}

/** A bench on which the owner has no agent is left alone until they ask. */
function BenchRecord({ source }: { source: RecordSource }): ReactNode {
  const [asked, setAsked] = useState(false);
  if (asked || source.agents.length > 0) return <FetchedRecord source={source} />;
  return (
    <Page>
      <Card>
        <EmptyState
          compact
          icon={Trophy}
          title={`See how agents do on the ${source.label}`}
          actions={<Button onClick={() => setAsked(true)}>Fetch the record</Button>}
        >
          You have no agent there, so nothing has been fetched. Fetching reads its public rows and
          sends nothing about you.
        </EmptyState>
      </Card>
      <OfficialRanking />
    </Page>
  );
}

export default function RecordScreen(): ReactNode {
  const sources = useQuery('record.sources', {});
  const [chosen, setChosen] = useState<string>();
  const [file, setFile] = useState<{ name: string; view: RecordView }>();
  const opening = useJob(async (jobId) =>
    setFile((await call('record.openFile', { jobId })) ?? file),
  );
  const source = sources.data?.find(({ id }) => id === chosen) ?? sources.data?.[0];
  const choose = (id: string): void => {
    setChosen(id);
    setFile(undefined);
  };
  const actions = (
    <>
      {source && (
        <SegmentedControl.Root
          size="1"
          aria-label="Bench"
          value={file ? '' : source.id}
          onValueChange={choose}
        >
          {sources.data?.map(({ id, label }) => (
            <SegmentedControl.Item key={id} value={id}>
              {oneLine(label, 24)}
            </SegmentedControl.Item>
          ))}
        </SegmentedControl.Root>
      )}
      <SmallButton loading={opening.busy} onClick={() => opening.run()}>
        Open a file…
      </SmallButton>
    </>
  );
  return (
    <Screen title="Public record" actions={actions}>
      {file ? (
        <Page
          title={oneLine(file.name, 80)}
          description="Scores rebuilt from the rows in this file."
        >
          <RecordFigures view={file.view} />
          <OfficialRanking />
        </Page>
      ) : (
        <Loaded query={sources}>
          {() => source && <BenchRecord key={source.id} source={source} />}
        </Loaded>
      )}
    </Screen>
  );
}
