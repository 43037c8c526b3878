import { Badge } from '@radix-ui/themes';
import { FolderInput } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { formatDateTime, oneLine } from '../../../src-shared/format.ts';
import type { ResultOf } from '../../../src-shared/ipc/index.ts';
import { Card, IconTile, Row } from '../../components/card.tsx';
import { Note, TextNote } from '../../components/note.tsx';
import { Screen } from '../../components/page.tsx';
import { StrangerText } from '../../components/stranger-text.tsx';
import { call } from '../../lib/ipc.ts';
import { useAction, useInlineAction } from '../../lib/use-action.ts';
import { useQuery } from '../../lib/use-query.ts';
import { loadAgents } from '../../stores/agents.ts';
import { navigate, openAgent } from '../../stores/route.ts';
import { QuietButton, SwitchRow } from '../../components/inputs.tsx';
import { AllowPrograms, Programs } from './programs.tsx';
import { Step } from './step.tsx';

type Folder = NonNullable<ResultOf<'import.choose'>>;
type Imported = ResultOf<'import.run'>;

function Removed(): ReactNode {
  const { data: removed } = useQuery('import.removed', {});
  const bringBack = useAction(async (id: string, copy: string) => {
    const agentId = await call('import.bringBack', { id, copy });
    await loadAgents();
    openAgent(agentId);
  });
  if (!removed?.length) return null;
  return (
    <Card flush title="Agents that you removed">
      {removed.map(({ id, copy, name, configPath, removedAt, restoredFrom }) => (
        <Row
          key={copy}
          title={<StrangerText text={name} lines={1} />}
          description={
            <>
              <div>
                Removed {formatDateTime(removedAt)}
                {restoredFrom && ` · Restored from the backup of ${formatDateTime(restoredFrom)}`}
              </div>
              <StrangerText text={configPath} lines={1} />
            </>
          }
        >
          <QuietButton label={`Bring back ${name}`} onClick={() => bringBack.run(id, copy)}>
            Bring back
          </QuietButton>
        </Row>
      ))}
    </Card>
  );
}

function Choose({ onChosen }: { onChosen(folder: Folder | null): void }): ReactNode {
  const choose = useInlineAction(async () => onChosen(await call('import.choose', {})));
  return (
    <Step
      title="Bring an agent over"
      description="From the Python harness, or from a folder that this app made."
      action="Choose a folder"
      onAction={() => choose.run()}
      onBack={() => navigate({ screen: 'welcome' })}
      busy={choose.busy}
      failure={choose.problem?.message}
    >
      <Card flush>
        <Row
          icon={<IconTile icon={FolderInput} tone="accent" />}
          title="Choose the folder that holds its agent.yaml"
          description="You see what will differ before anything runs. The folder stays where it is, and the Python harness’s files are left as they are, so you can go back."
        />
      </Card>
      <Removed />
    </Step>
  );
}

function Review(props: {
  folder: Folder;
  onBack(): void;
  onDone(imported: Imported): void;
}): ReactNode {
  const { id, name, configPath, programs, differences, pythonWatcher, secretsIn } = props.folder;
  const [allowPrograms, setAllowPrograms] = useState(false);
  const [stopPython, setStopPython] = useState(false);
  const [moveSecrets, setMoveSecrets] = useState(false);
  const { data: canMove } = useQuery('wizard.hasKeychain', secretsIn === 'keychain' ? null : {});
  const hasService = Boolean(pythonWatcher?.units.length);
  const run = useInlineAction(async () => {
    const imported = await call('import.run', { id, allowPrograms, stopPython, moveSecrets });
    await loadAgents();
    props.onDone(imported);
  });
  return (
    <Step
      title={`Import ${oneLine(name, 40)}`}
      description={<StrangerText text={configPath} lines={2} />}
      action="Import and start"
      onAction={() => run.run()}
      onBack={() => props.onBack()}
      busy={run.busy}
      consent={
        programs.length > 0 && <AllowPrograms on={allowPrograms} onChange={setAllowPrograms} />
      }
      disabled={programs.length > 0 && !allowPrograms}
      failure={run.problem?.message}
    >
      <Programs programs={programs} />
      {pythonWatcher && !stopPython && (
        <Note tone="warning">
          The Python harness still runs this agent. Two would act twice, so this app waits until
          that one is stopped.
        </Note>
      )}
      {(hasService || canMove) && (
        <Card flush>
          {hasService && (
            <SwitchRow
              title="Stop and disable the Python service"
              description="A copy of its service file is kept."
              on={stopPython}
              onChange={setStopPython}
            />
          )}
          {canMove && (
            <SwitchRow
              title="Move its secrets into the keychain"
              description="Safer, but the Python harness cannot start this agent afterwards."
              on={moveSecrets}
              onChange={setMoveSecrets}
            />
          )}
        </Card>
      )}
      {differences.length === 0 ? (
        <Note tone="good">All of its settings work here as they are.</Note>
      ) : (
        <Card flush title="What will differ" description="Every other setting works as it did.">
          {differences.map(({ key, fate, note }) => (
            <Row
              key={key + note}
              title={<span className="mono">{oneLine(key, 120)}</span>}
              description={<StrangerText text={note} />}
            >
              <Badge color="gray">{fate === 'ignored' ? 'Ignored' : 'Differs'}</Badge>
            </Row>
          ))}
        </Card>
      )}
    </Step>
  );
}

function Done({ name, imported }: { name: string; imported: Imported }): ReactNode {
  return (
    <Step
      title={`${name} has moved in`}
      action={`Open ${name}`}
      onAction={() => openAgent(imported.agentId)}
    >
      <Note tone="good">{imported.summary ?? 'Its settings and its history came along.'}</Note>
      {imported.problems.map((problem) => (
        <TextNote key={problem} tone="warning" text={problem} />
      ))}
    </Step>
  );
}

export function ImportWizard(): ReactNode {
  const [folder, setFolder] = useState<Folder | null>(null);
  const [imported, setImported] = useState<Imported>();
  return (
    <Screen title="Import an agent folder">
      {!folder && <Choose onChosen={setFolder} />}
      {folder && !imported && (
        <Review folder={folder} onBack={() => setFolder(null)} onDone={setImported} />
      )}
      {folder && imported && <Done name={oneLine(folder.name, 40)} imported={imported} />}
    </Screen>
  );
}
