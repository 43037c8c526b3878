import { IconButton } from '@radix-ui/themes';
import { FileText, FileUp, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { InputError } from '../../../src-shared/failure.ts';
import { formatBytes, plural } from '../../../src-shared/format.ts';
import { Card, Row } from '../../components/card.tsx';
import { ProblemNote } from '../../components/note.tsx';
import { Page } from '../../components/page.tsx';
import { StrangerText } from '../../components/stranger-text.tsx';
import { call } from '../../lib/ipc.ts';
import { useInlineAction } from '../../lib/use-action.ts';
import { useQuery } from '../../lib/use-query.ts';
import { confirm } from '../../stores/confirm.ts';
import { QuietButton, SwitchRow } from '../../components/inputs.tsx';
import { SavedByDeals } from './saved-by-deals.tsx';
import { changeNow, type SectionProps } from './section.tsx';
import { StatusIcon } from './status-icon.tsx';

const LARGEST_DROP = 100e6;

const SWITCHES = [
  ['todos', 'To-do list', 'It keeps a list during a run, which the timeline shows.'],
  ['memory', 'Memory', 'It can remember facts from one run to the next.'],
  ['learning', 'Learning', 'It draws rules from what went wrong. That takes extra model calls.'],
  ['documents', 'Documents', 'It can search files that you give it.'],
] as const;

async function addDropped(agentId: string, files: File[]): Promise<void> {
  for (const file of files) {
    const { name, size } = file;
    if (size > LARGEST_DROP)
      throw new InputError('too-large', `${name} is too large. Split it into smaller files.`);
    const contents = await file.arrayBuffer().catch(() => {
      throw new InputError('unreadable', `${name} cannot be read. Drop files, not folders.`);
    });
    await call('documents.drop', { agentId, name, bytes: new Uint8Array(contents) });
  }
}

async function removeDocument(agentId: string, name: string): Promise<void> {
  const body = 'The agent’s copy is deleted. The file that you added it from is not touched.';
  if (await confirm({ title: `Remove ${name}?`, body, action: 'Remove', danger: true })) {
    await call('documents.remove', { agentId, name });
  }
}

function Documents({ agentId }: { agentId: string }): ReactNode {
  const [over, setOver] = useState(false);
  const list = useQuery('documents.list', { agentId }, { refreshOn: [] });
  const change = useInlineAction((work: () => Promise<void>) =>
    work().finally(() => list.refresh()),
  );
  return (
    <>
      <div
        className="drop-zone"
        data-over={over}
        onDragOver={(event) => {
          event.preventDefault();
          setOver(true);
        }}
        onDragLeave={() => setOver(false)}
        onDrop={(event) => {
          event.preventDefault();
          setOver(false);
          const files = [...event.dataTransfer.files];
          change.run(() => addDropped(agentId, files));
        }}
      >
        <FileUp size={18} />
        Drop text, Markdown, HTML or PDF files here
        <QuietButton
          busy={change.busy}
          onClick={() => change.run(() => call('documents.choose', { agentId }))}
        >
          Choose files
        </QuietButton>
      </div>
      <ProblemNote problem={change.problem ?? list.problem} />
      {Boolean(list.data?.length) && (
        <Card flush>
          {list.data?.map(({ name, size, passages, problem }) => (
            <Row
              key={name}
              icon={
                problem ? <StatusIcon status="warning" /> : <FileText size={16} className="muted" />
              }
              title={<StrangerText text={name} lines={1} />}
              description={
                <StrangerText
                  text={problem ?? `${formatBytes(size)}, ${plural(passages, 'passage')}`}
                  lines={3}
                />
              }
            >
              <IconButton
                variant="soft"
                color="gray"
                aria-label={`Remove ${name}`}
                onClick={() => change.run(() => removeDocument(agentId, name))}
              >
                <Trash2 size={14} />
              </IconButton>
            </Row>
          ))}
        </Card>
      )}
    </>
  );
}

export function KnowledgeSection({ agent, settings }: SectionProps): ReactNode {
  return (
    <Page
      narrow
      title="Knowledge"
      description="What it can keep and look up. Each costs a little on every turn, so switch on only what helps."
    >
      <Card flush>
        {SWITCHES.map(([name, title, description]) => (
          <SwitchRow
            key={name}
            title={title}
            description={description}
            on={settings[name]}
            onChange={(on) => changeNow(agent, { [name]: on })}
          />
        ))}
      </Card>
      {settings.documents && <Documents agentId={agent.id} />}
      {agent.bench !== 'standalone' && <SavedByDeals agent={agent} settings={settings} />}
    </Page>
  );
}
