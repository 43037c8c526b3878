import { ArchiveRestore } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { formatBytes, formatDateTime, oneLine } from '../../../src-shared/format.ts';
import type { Chosen } from '../../../src-shared/ipc/import.ts';
import type { BackupPreview } from '../../../src-shared/settings.ts';
import { Card, Facts, IconTile, Row } from '../../components/card.tsx';
import { JobProgress } from '../../components/job-progress.tsx';
import { Note } from '../../components/note.tsx';
import { Screen } from '../../components/page.tsx';
import { StrangerText } from '../../components/stranger-text.tsx';
import { call } from '../../lib/ipc.ts';
import { useAction, useInlineAction, useInlineJob } from '../../lib/use-action.ts';
import { loadAgents } from '../../stores/agents.ts';
import { navigate, openAgent } from '../../stores/route.ts';
import { toast } from '../../stores/toasts.ts';
import { Input, QuietButton } from '../../components/inputs.tsx';
import { AllowPrograms, Programs } from './programs.tsx';
import { Step } from './step.tsx';

const BENCHES = { live: 'Toll Bench', practice: 'Practice Bench', standalone: 'Standalone' };

function Review(props: {
  id: string;
  passphrase: string;
  backup: BackupPreview;
  onBack(): void;
}): ReactNode {
  const { id, passphrase, backup } = props;
  const name = oneLine(backup.name, 40);
  const [allowed, setAllowed] = useState(false);
  const restore = useInlineJob(async (jobId) => {
    const agentId = await call('restore.run', { id, passphrase, jobId });
    await loadAgents();
    openAgent(agentId);
    toast(`${name} is restored, and paused until you resume it`);
  });
  return (
    <Step
      title={`Restore ${name}`}
      description="With its settings, token, keys, history and files."
      action="Restore"
      onAction={() => restore.run()}
      onBack={() => props.onBack()}
      busy={restore.busy}
      consent={backup.programs.length > 0 && <AllowPrograms on={allowed} onChange={setAllowed} />}
      disabled={backup.programs.length > 0 && !allowed}
      failure={restore.problem?.message}
    >
      <JobProgress job={restore} />
      <Card>
        <Facts
          facts={[
            ['Company', backup.company && <StrangerText text={backup.company} lines={1} />],
            ['Works on', BENCHES[backup.bench]],
            ['Backed up', formatDateTime(backup.madeAt)],
            ['Size', formatBytes(backup.bytes)],
          ]}
        />
      </Card>
      {backup.bench === 'live' && (
        <Note tone="warning">
          It comes back paused. Remove it on the old computer before you resume it here, or both
          will act.
        </Note>
      )}
      {backup.bench === 'practice' && (
        <Note>
          Its token works only on the Practice Bench of the computer where it was made. Anywhere
          else, you can read its history and go live.
        </Note>
      )}
      <Programs programs={backup.programs} />
    </Step>
  );
}

export function RestoreWizard(): ReactNode {
  const [file, setFile] = useState<Chosen>();
  const [passphrase, setPassphrase] = useState('');
  const [backup, setBackup] = useState<BackupPreview>();
  const choose = useAction(async () => setFile((await call('restore.choose', {})) ?? file));
  const unlock = useInlineAction(async (id: string) =>
    setBackup(await call('restore.preview', { id, passphrase })),
  );
  const isWrong = unlock.problem?.code === 'wrong_passphrase';
  return (
    <Screen title="Restore a backup">
      {file && backup ? (
        <Review
          id={file.id}
          passphrase={passphrase}
          backup={backup}
          onBack={() => setBackup(undefined)}
        />
      ) : (
        <Step
          title="Open the backup"
          description="You see what it holds before anything is restored."
          action="Continue"
          onAction={() => file && unlock.run(file.id)}
          onBack={() => navigate({ screen: 'welcome' })}
          busy={unlock.busy}
          disabled={!file || !passphrase}
          failure={isWrong ? undefined : unlock.problem?.message}
        >
          <Card flush>
            <Row
              icon={<IconTile icon={ArchiveRestore} tone="accent" />}
              title={<StrangerText text={file?.name ?? 'No file chosen yet'} lines={1} />}
              description="A backup is made in an agent’s Settings."
            >
              <QuietButton onClick={() => choose.run()}>Choose a file</QuietButton>
            </Row>
          </Card>
          <Input
            secret
            label="Passphrase"
            value={passphrase}
            onChange={setPassphrase}
            problem={isWrong ? unlock.problem?.message : undefined}
          />
        </Step>
      )}
    </Screen>
  );
}
