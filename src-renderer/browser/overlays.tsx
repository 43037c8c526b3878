import { Button, Dialog, Flex } from '@radix-ui/themes';
import { type ReactNode, useRef, useState } from 'react';
import { type FileRequest, LARGEST_UPLOAD_BYTES } from '../../src-shared/dashboard.ts';
import { InputError } from '../../src-shared/failure.ts';
import { formatBytes } from '../../src-shared/format.ts';
import { Form, Input, QuietButton } from '../components/inputs.tsx';
import { Note, ProblemNote } from '../components/note.tsx';
import { useInlineAction } from '../lib/use-action.ts';
import { request } from './requests.ts';
import { useBrowser } from './store.ts';

/** Stands in for the system's dialog, which a page can open only from a click of its own. */
function PickDialog({ id, title, what, extensions }: FileRequest): ReactNode {
  const [folder, setFolder] = useState('');
  const [leaving] = useState(() => new AbortController());
  const chooser = useRef<HTMLInputElement>(null);
  const close = (): void => useBrowser.setState({ pick: undefined });
  const answer = (body: object): Promise<Response> =>
    request(`/picks/${id}`, { method: 'POST', body: JSON.stringify(body) });

  const send = useInlineAction(async (files: File[]) => {
    const large = files.find((file) => file.size > LARGEST_UPLOAD_BYTES);
    if (large) {
      const message = `${large.name} is over the limit of ${formatBytes(LARGEST_UPLOAD_BYTES)}.`;
      throw new InputError('too_large', message);
    }
    for (const file of files) {
      const path = `/picks/${id}?name=${encodeURIComponent(file.name)}`;
      await request(path, { method: 'PUT', body: file, signal: leaving.signal });
    }
    await answer({ folder });
    close();
  });

  function cancel(): void {
    leaving.abort();
    close();
    // The server gives up by itself when this page's connection ends.
    answer({ cancelled: true }).catch(() => undefined);
  }

  const isFolder = what === 'folder';
  return (
    <Dialog.Root open onOpenChange={cancel}>
      <Dialog.Content maxWidth="460px">
        <Dialog.Title size="4" mb="1">
          {title}
        </Dialog.Title>
        <Dialog.Description size="2" color="gray" mb="4">
          {isFolder
            ? 'Name a folder on the server. To bring an agent from another computer, restore its backup instead.'
            : 'What you choose is uploaded to the server that runs your agents.'}
        </Dialog.Description>
        <Form
          className="stack"
          onSubmit={() => (isFolder ? send.run([]) : chooser.current?.click())}
        >
          {isFolder ? (
            <Input label="Folder on the server" value={folder} onChange={setFolder} />
          ) : (
            <input
              hidden
              ref={chooser}
              type="file"
              multiple={what === 'files'}
              accept={extensions.map((extension) => `.${extension}`).join(',')}
              onChange={({ target }) => {
                const files = Array.from(target.files ?? []);
                target.value = '';
                if (files.length > 0) send.run(files);
              }}
            />
          )}
          <ProblemNote problem={send.problem} />
          <Flex gap="2" justify="end">
            <QuietButton onClick={cancel}>Cancel</QuietButton>
            <Button type="submit" loading={send.busy}>
              {{ file: 'Choose a file', files: 'Choose files', folder: 'Open' }[what]}
            </Button>
          </Flex>
        </Form>
      </Dialog.Content>
    </Dialog.Root>
  );
}

export default function BrowserOverlays(): ReactNode {
  const { isCutOff, pick } = useBrowser();
  return (
    <>
      {isCutOff && (
        <div className="cut-off" role="status">
          <Note tone="warning">
            The server does not answer, so what you see may be out of date. Reconnecting…
          </Note>
        </div>
      )}
      {pick && <PickDialog key={pick.id} {...pick} />}
    </>
  );
}
