import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { DocumentLibrary, documentTools } from '../../../src-main/capabilities/index.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { smallPdf } from '../../support/small-pdf.ts';
import { scratchStorage, startToolRun } from '../../support/tool-run.ts';

function put(folder: string, name: string, content: string | Buffer) {
  mkdirSync(dirname(join(folder, name)), { recursive: true });
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

async function start(files: Record<string, string | Buffer> = {}) {
  const { folder, store } = await scratchStorage();
  const library = new DocumentLibrary(join(folder, 'documents'), store.database);
  for (const [name, content] of Object.entries(files)) put(library.folder, name, content);
  return { store, library };
}

test('dropped-in text, Markdown, HTML and PDF are found, and a broken file costs only itself', async () => {
  const { store, library } = await start({
    'hours.txt': 'We open at nine.',
    'policy/refunds.md': '# Refunds\n\nA torn kite is refunded within 30 days.',
    'about.html': '<html><script>var hidden</script><p>Founded in <b>Oslo</b></p></html>',
    'manual.pdf': smallPdf('Unfold the frame', 'Tie the bridle'),
    'broken.pdf': '%PDF-1.4 and nothing more',
    '.DS_Store': 'clutter',
  });
  const run = await startToolRun(store, documentTools(library));
  const best = async (query: string) =>
    (await run.call<{ passages: unknown[] }>('documents.search', { query })).passages[0];

  expect(await best('opening')).toEqual({ document: 'hours.txt', text: 'We open at nine.' });
  expect(await best('refund for "torn" kites NEAR(*')).toMatchObject({
    document: 'policy/refunds.md',
  });
  expect(await best('oslo')).toEqual({ document: 'about.html', text: 'Founded in Oslo' });
  expect(await best('bridle')).toEqual({ document: 'manual.pdf', page: 2, text: 'Tie the bridle' });
  expect(await run.call('documents.search', { query: 'hidden clutter' })).toEqual({
    passages: [],
    documents: ['about.html', 'hours.txt', 'manual.pdf', 'policy/refunds.md'],
  });
  expect((await library.list()).filter(({ problem }) => problem)).toMatchObject([
    { name: 'broken.pdf', passages: 0, problem: expect.stringContaining('could not be read') },
  ]);
});

test.each([
  ['UTF-16', Buffer.from('\ufeffThe café\r\nis open', 'utf16le'), 'cafe', 'The café\nis open'],
  ['UTF-8 with a mark', '\ufeffThe café', 'CAFÉ', 'The café'],
  ['Windows-1252', Buffer.from('caf\xe9 \x80 5', 'latin1'), 'café', 'café € 5'],
  ['Chinese', '我们出售风筝和线轴', '风筝', '我们出售风筝和线轴'],
])('a text saved as %s is read', async (_form, content, query, text) => {
  const { library } = await start({ 'note.txt': content });
  expect(await library.search(query, 5)).toMatchObject([{ text }]);
});

test('the index follows edits and deletions in the folder', async () => {
  const { library } = await start({ 'a.txt': 'red', 'b.txt': 'green' });
  expect(await library.search('red green', 5)).toHaveLength(2);
  put(library.folder, 'a.txt', 'blue');
  rmSync(join(library.folder, 'b.txt'));
  expect(await library.search('red green blue', 5)).toMatchObject([{ text: 'blue' }]);
  expect(await library.search('red green', 5)).toEqual([]);
});

test('Settings adds without overwriting, refuses what cannot be read, and removes', async () => {
  const { library } = await start();
  const desk = scratchFolder();
  const add = (name: string, content: string | Buffer) => library.add(put(desk, name, content));
  expect(await add('a.md', 'red')).toEqual({ name: 'a.md', size: 3, passages: 1 });
  expect((await add('a.md', 'red')).name).toBe('a.md');
  expect((await add('a.md', 'blue')).name).toBe('a (2).md');
  await expect(add('a.docx', Buffer.from('PK\x03\x04\0'))).rejects.toThrow('is damaged');
  await expect(add('a.bin', Buffer.from([0, 1, 2]))).rejects.toThrow('Only text, Markdown');
  await expect(add('scan.pdf', smallPdf(''))).rejects.toThrow('holds no text');
  await expect(library.remove('../journal.sqlite3')).rejects.toThrow('no document named');
  await library.remove('a.md');
  expect(await library.list()).toMatchObject([{ name: 'a (2).md' }]);
});

test('a big document is indexed in steps, and an interrupted one is taken up again', async () => {
  const { store, library } = await start({
    'big.txt': `${'Kites rise against the wind. '.repeat(40_000)}The end is a zeppelin.`,
  });
  const indexed = () => store.database.get<{ n: number }>('SELECT count(*) AS n FROM passages')?.n;
  const interrupted = expect(library.list()).rejects.toThrow(/abort/i);
  while (!indexed()) await new Promise(setImmediate);
  await library.close();
  await interrupted;
  expect(indexed()).toBeLessThan(500);

  const [found] = await library.search('zeppelin', 5);
  expect(found?.text).toMatch(/The end is a zeppelin\.$/);
  expect(found?.text.length).toBeLessThanOrEqual(1000);
  expect(indexed()).toBeGreaterThan(1200);
});
