import { Flex, IconButton } from '@radix-ui/themes';
import { ChevronLeft, ChevronRight, Download } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { formatBytes, oneLine } from '../../src-shared/format.ts';
import type { FilePreview } from '../../src-shared/ipc/deals.ts';
import { call } from '../lib/ipc.ts';
import { useAction } from '../lib/use-action.ts';
import { useLoad } from '../lib/use-query.ts';
import { toast } from '../stores/toasts.ts';
import { SmallButton } from './buttons.tsx';
import { Caption } from './caption.tsx';
import { CodeBlock } from './code-block.tsx';
import { Disclosure } from './disclosure.tsx';
import { Loaded } from './note.tsx';
import { Sheets, sheetWords } from './sheets.tsx';
import { StrangerText } from './stranger-text.tsx';

export interface FileSource {
  id: string;
  name: string;
  /** Pages count from 1. */
  preview(page: number): Promise<FilePreview>;
  /** False if the owner cancels. */
  save(): Promise<boolean>;
}

/** A file that an agent keeps under its hash. `seq` is the event that names it. */
export function keptFile(agentId: string, sha256: string, name: string, seq?: number): FileSource {
  return {
    id: sha256,
    name,
    preview: (page) => call('files.preview', { agentId, sha256, name, page, seq }),
    save: () => call('files.save', { agentId, sha256, filename: name }),
  };
}

function Picture(props: {
  name: string;
  image: Extract<FilePreview, { kind: 'image' }>;
}): ReactNode {
  const { name, image } = props;
  const [url, setUrl] = useState<string>();
  const [large, setLarge] = useState(false);
  useEffect(() => {
    const created = URL.createObjectURL(new Blob([image.bytes], { type: image.mediaType }));
    setUrl(created);
    return () => URL.revokeObjectURL(created);
  }, [image]);
  return (
    <button
      type="button"
      className="picture"
      title={large ? 'Shrink' : 'Enlarge'}
      aria-pressed={large}
      onClick={() => setLarge(!large)}
    >
      <img src={url} alt={oneLine(name, 120)} />
    </button>
  );
}

function Pager(props: { page: number; pages: number; onTurn(page: number): void }): ReactNode {
  const { page, pages } = props;
  const turn = (label: string, to: number, icon: ReactNode): ReactNode => (
    <IconButton
      size="1"
      variant="soft"
      color="gray"
      aria-label={label}
      disabled={to < 1 || to > pages}
      onClick={() => props.onTurn(to)}
    >
      {icon}
    </IconButton>
  );
  return (
    <Flex align="center" gap="2" flexShrink="0">
      {turn('Previous page', page - 1, <ChevronLeft size={14} />)}
      <Caption aria-live="polite">
        Page {page} of {pages}
      </Caption>
      {turn('Next page', page + 1, <ChevronRight size={14} />)}
    </Flex>
  );
}

function remarkOn(preview: FilePreview, showsSource: boolean, sheet: number): string {
  const asText = (cutOff: boolean): string =>
    cutOff ? 'Only the start is shown.' : 'Shown as plain text.';
  switch (preview.kind) {
    case 'image':
      if (!preview.source) return '';
      return showsSource ? asText(preview.source.cutOff) : 'Drawn as a picture.';
    case 'tables': {
      const { sheets, totalSheets } = preview;
      const leftOut =
        totalSheets > sheets.length ? ` The first ${sheets.length} of ${totalSheets} sheets.` : '';
      const shown = sheets[sheet];
      return (shown ? sheetWords(shown) : 'It has no sheet.') + leftOut;
    }
    case 'text':
      return preview.problem ?? asText(preview.cutOff);
    case 'none':
      if (preview.problem) return `No preview. ${preview.problem}`;
      return preview.kept
        ? 'This kind of file has no preview.'
        : 'This machine keeps no copy of it.';
  }
}

function Preview({ file }: { file: FileSource }): ReactNode {
  const [page, setPage] = useState(1);
  const [sheet, setSheet] = useState(0);
  const [showsSource, setShowsSource] = useState(false);
  const query = useLoad(file.id, () => file.preview(page), [], String(page));
  const save = useAction(async () => (await file.save()) && toast('Saved'));
  return (
    <Loaded query={query}>
      {(preview) => {
        const source = preview.kind === 'image' ? preview.source : undefined;
        const text = preview.kind === 'text' ? preview : showsSource ? source : undefined;
        const image = preview.kind === 'image' && !text ? preview : undefined;
        return (
          <>
            {image && <Picture name={file.name} image={image} />}
            {text && <CodeBlock value={text.text} />}
            {preview.kind === 'tables' && (
              <Sheets name={file.name} sheets={preview.sheets} chosen={sheet} onChoose={setSheet} />
            )}
            <Flex align="center" gap="3" wrap="wrap">
              {image && image.pages > 1 && (
                <Pager page={image.page} pages={image.pages} onTurn={setPage} />
              )}
              <Caption className="grow stranger">{remarkOn(preview, showsSource, sheet)}</Caption>
              <Flex gap="2">
                {!image && !source && page > 1 && (
                  <SmallButton onClick={() => setPage(1)}>First page</SmallButton>
                )}
                {source && (
                  <SmallButton onClick={() => setShowsSource(!showsSource)}>
                    {showsSource ? 'Show the picture' : 'Show the source'}
                  </SmallButton>
                )}
                {(preview.kind !== 'none' || preview.kept) && (
                  <SmallButton onClick={save.run}>
                    <Download size={12} /> Save a copy
                  </SmallButton>
                )}
              </Flex>
            </Flex>
          </>
        );
      }}
    </Loaded>
  );
}

export function FileContents({ file }: { file: FileSource }): ReactNode {
  // Another file starts at its first page.
  return <Preview key={file.id} file={file} />;
}

export function FileRow(props: {
  file: FileSource;
  size: number;
  from?: string;
  defaultOpen?: boolean;
}): ReactNode {
  const from = props.from ? `From ${oneLine(props.from, 24)} · ` : '';
  return (
    <Disclosure
      title={<StrangerText text={props.file.name} lines={1} />}
      note={from + formatBytes(props.size)}
      defaultOpen={props.defaultOpen}
    >
      <FileContents file={props.file} />
    </Disclosure>
  );
}
