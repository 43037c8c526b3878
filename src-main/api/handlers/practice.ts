import { writeFile } from 'node:fs/promises';
import type { practiceCommands } from '../../../src-shared/ipc/practice.ts';
import type { PracticePerson } from '../../../src-shared/practice.ts';
import type { Desktop, Handlers } from '../../desktop/desktop.ts';
import { safeFilename } from '../safe-filename.ts';

const followed = new WeakSet<PracticePerson>();

/** The person's side of the Practice Bench, whose changes reach the window from first use on. */
async function personOf(desktop: Desktop): Promise<PracticePerson> {
  const { person } = await desktop.harness.machine.practice.bench();
  if (!followed.has(person)) person.subscribe(() => desktop.changed('practice'));
  followed.add(person);
  return person;
}

export const practiceHandlers: Handlers<typeof practiceCommands> = {
  'practice.demo': async (_args, { harness }) =>
    (await import('../../rehearsal/index.ts')).startDemo(harness),
  'practice.board': async (_args, desktop) => (await personOf(desktop)).board(),
  'practice.want': async ({ wantId }, desktop) => (await personOf(desktop)).want(wantId),
  'practice.act': async ({ action }, desktop) => (await personOf(desktop)).act(action),

  async 'practice.actAsOwner'({ action }, desktop) {
    await (await personOf(desktop)).actAsOwner(action);
  },

  async 'practice.previewFile'({ wantId, fileId, page }, desktop) {
    const { filename, contentBase64 } = await (await personOf(desktop)).readFile(wantId, fileId);
    const { previewBytes } = await import('../file-preview.ts');
    return previewBytes(Buffer.from(contentBase64, 'base64'), { name: filename, page });
  },

  async 'practice.saveFile'({ wantId, fileId }, desktop) {
    const { filename, contentBase64 } = await (await personOf(desktop)).readFile(wantId, fileId);
    const path = await desktop.dialogs.save({ defaultPath: safeFilename(filename) });
    if (path) await writeFile(path, contentBase64, 'base64');
    return path !== null;
  },
};
