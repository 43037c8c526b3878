import { writeFile } from 'node:fs/promises';
import type { practiceCommands } from '../../../src-shared/ipc/practice.ts';
import type { Handlers } from '../handler.ts';
import { safeFilename } from '../safe-filename.ts';

export const practiceHandlers: Handlers<typeof practiceCommands> = {
  'practice.demo': async (_args, { harness }) =>
    (await import('../../rehearsal/index.ts')).startDemo(harness),
  'practice.board': async (_args, { api }) => (await api.practicePerson()).board(),
  'practice.want': async ({ wantId }, { api }) => (await api.practicePerson()).want(wantId),
  'practice.act': async ({ action }, { api }) => (await api.practicePerson()).act(action),

  async 'practice.actAsOwner'({ action }, { api }) {
    await (await api.practicePerson()).actAsOwner(action);
  },

  async 'practice.previewFile'({ wantId, fileId, page }, { api }) {
    const { filename, contentBase64 } = await (await api.practicePerson()).readFile(wantId, fileId);
    const { previewBytes } = await import('../file-preview.ts');
    return previewBytes(Buffer.from(contentBase64, 'base64'), { name: filename, page });
  },

  async 'practice.saveFile'({ wantId, fileId }, { api, client }) {
    const { filename, contentBase64 } = await (await api.practicePerson()).readFile(wantId, fileId);
    const saved = await client.files.save({ name: safeFilename(filename) }, (path) =>
      writeFile(path, contentBase64, 'base64'),
    );
    return saved !== null;
  },
};
