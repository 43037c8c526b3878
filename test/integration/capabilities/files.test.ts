import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fileTools } from '../../../src-main/capabilities/index.ts';
import { sniff } from '../../../src-main/runtime/run-files.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { smallPdf } from '../../support/small-pdf.ts';
import { scratchStorage, startToolRun } from '../../support/tool-run.ts';

async function start() {
  const { store } = await scratchStorage();
  return { store, ...(await startToolRun(store, fileTools())) };
}

test('a written file can be listed and read, and the journal keeps a copy', async () => {
  const run = await start();
  const written = await run.call('files.write', { path: 'notes/plan.md', content: '# Plan' });
  const kind = { type: 'md', family: 'document', media_type: 'text/markdown' };
  expect(written).toMatchObject({ path: 'notes/plan.md', size: 6, encoding: 'utf-8', ...kind });
  expect(await run.call('files.list')).toEqual({
    files: [{ path: 'notes/plan.md', size: 6, ...kind }],
  });
  expect(await run.call('files.list', { prefix: 'note' })).toEqual({ files: [] });
  expect(await run.call('files.read', { path: 'notes/plan.md' })).toEqual({
    path: 'notes/plan.md',
    content: '# Plan',
  });
  const [stored] = run.store.journal.read({ kinds: ['artifact.stored'] });
  expect(stored?.payload.sha256).toBe(written.sha256);
  expect(readFileSync(run.store.artifacts.pathOf(String(written.sha256)), 'utf8')).toBe('# Plan');
});

test('no path or link leads out of the folder', async () => {
  const run = await start();
  const outside = scratchFolder();
  writeFileSync(join(outside, 'private.txt'), 'private');
  symlinkSync(outside, join(run.folder, 'door'));
  symlinkSync(join(outside, 'private.txt'), join(run.folder, 'link.txt'));
  symlinkSync(join(outside, 'new.txt'), join(run.folder, 'dangling.txt'));
  mkdirSync(join(run.folder, 'inner'));
  symlinkSync(run.folder, join(run.folder, 'inner', 'loop'));

  const paths = [
    '../x',
    join(outside, 'private.txt'),
    'door/a/b',
    'link.txt',
    'dangling.txt',
    'a\0',
  ];
  for (const path of paths) {
    expect(await run.refusal('files.write', { path, content: 'x' })).toContain('leads outside');
    expect(await run.refusal('files.read', { path })).toContain('leads outside');
  }
  expect(await run.call('files.list')).toEqual({ files: [] });
  expect(readdirSync(outside)).toEqual(['private.txt']);
});

test('a big file comes in pages that split no character', async () => {
  const run = await start();
  const content = 'añ€😀x'.repeat(12_000);
  writeFileSync(join(run.folder, 'big.txt'), content);
  const pages = [];
  for (let offset: unknown = 0; offset !== undefined;) {
    const page = await run.call('files.read', { path: 'big.txt', offset });
    pages.push(page.content);
    offset = page.next_offset;
  }
  expect(pages).toHaveLength(4);
  expect(pages.join('')).toBe(content);
});

test('binary content is checked going in and refused coming out', async () => {
  const run = await start();
  const write = (content: string) => ({ path: 'a.bin', encoding: 'base64', content });
  expect(await run.refusal('files.write', write('not*base64'))).toContain('not valid base64');
  await run.call('files.write', write('AAEC/w=='));
  expect(await run.refusal('files.read', { path: 'a.bin' })).toContain('not UTF-8 text');
  expect(await run.refusal('files.read', { path: 'b.bin' })).toContain('has no file');
  expect(await run.refusal('files.write', { path: 'a.bin/b', content: '' })).toContain('a file');
});

test.each([
  ['map.txt', smallPdf('Map'), 'pdf', 'document'],
  ['photo.pdf', Buffer.from([0xff, 0xd8, 0xff, 0xe0, 0, 16]), 'jpg', 'image'],
  ['film.mp4', Buffer.from('Only words'), 'txt', 'document'],
  ['cars.csv', Buffer.from('BMW,3\n'), 'csv', 'document'],
  ['logo', Buffer.from('<?xml version="1.0"?>\n<svg xmlns="x"/>'), 'svg', 'image'],
  ['page.txt', Buffer.from('<!DOCTYPE html><p>Hi'), 'html', 'document'],
  ['run.py', Buffer.from('print(1)'), 'py', 'code'],
  ['empty.txt', Buffer.alloc(0), null, null],
])('%s is judged by its bytes', async (name, bytes, type, family) => {
  expect(await sniff(bytes, name)).toMatchObject({ type, family });
});
