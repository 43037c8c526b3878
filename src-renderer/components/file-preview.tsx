import { Button, Flex, Text } from '@radix-ui/themes';
import { Download } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { formatBytes, oneLine } from '../../src-shared/format.ts';
import type { FilePreview } from '../../src-shared/ipc/deals.ts';
import { call } from '../lib/ipc.ts';
import { useAction } from '../lib/use-action.ts';
import { useLoad } from '../lib/use-query.ts';
import { toast } from '../stores/toasts.ts';
import { CodeBlock } from './code-block.tsx';
import { Disclosure } from './disclosure.tsx';
import { Loaded } from './note.tsx';
import { StrangerText } from './stranger-text.tsx';

export interface FileSource {
  id: string;
  name: string;
  preview(): Promise<FilePreview>;
  /** False if the owner cancels. */
  save(): Promise<boolean>;
}

/** A file that an agent keeps under its hash. */
export function keptFile(agentId: string, sha256: string, name: string): FileSource {
  return {
    id: sha256,
    name,
    preview: () => call('files.preview', { agentId, sha256 }),
    save: () => call('files.save', { agentId, sha256, filename: name }),
  };
}

function Picture({
  name,
  image,
}: {
  name: string;
  image: Extract<FilePreview, { kind: 'image' }>;
}): ReactNode {
  const [url, setUrl] = useState<string>();
  useEffect(() => {
    const created = URL.createObjectURL(new Blob([image.bytes], { type: image.mediaType }));
    setUrl(created);
    return () => URL.revokeObjectURL(created);
  }, [image]);
  return <img className="picture" src={url} alt={oneLine(name, 120)} />;
}

function remarkOn(preview: FilePreview): string {
  if (preview.kind === 'image') return '';
  if (preview.kind === 'text')
    return preview.cutOff ? 'Only the start is shown.' : 'Shown as plain text.';
  return preview.kept ? 'This kind of file has no preview.' : 'This machine keeps no copy of it.';
}

export function FileContents({ file }: { file: FileSource }): ReactNode {
  const query = useLoad(file.id, file.preview);
  const save = useAction(async () => (await file.save()) && toast('Saved'));
  return (
    <Loaded query={query}>
      {(preview) => (
        <>
          {preview.kind === 'image' && <Picture name={file.name} image={preview} />}
          {preview.kind === 'text' && <CodeBlock value={preview.text} />}
          <Flex align="center" justify="between" gap="3">
            <Text size="1" color="gray">
              {remarkOn(preview)}
            </Text>
            {(preview.kind !== 'none' || preview.kept) && (
              <Button size="1" variant="soft" color="gray" onClick={save.run}>
                <Download size={12} /> Save a copy
              </Button>
            )}
          </Flex>
        </>
      )}
    </Loaded>
  );
}

export function FileRow(props: { file: FileSource; size: number; from: string }): ReactNode {
  return (
    <Disclosure
      title={<StrangerText text={props.file.name} lines={1} />}
      note={`From ${oneLine(props.from, 24)} · ${formatBytes(props.size)}`}
    >
      <FileContents file={props.file} />
    </Disclosure>
  );
}
