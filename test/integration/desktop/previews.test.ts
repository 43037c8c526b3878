import { describe, expect, test } from 'vitest';
import { parse } from '../../../src-main/capabilities/formats/parser.ts';
import { canRender } from '../../../src-main/capabilities/render/index.ts';
import { previewBytes, previewKept } from '../../../src-main/api/file-preview.ts';
import { eventually, marketAgent } from '../../support/market.ts';
import { startTestBench } from '../../support/practice.ts';
import { smallPdf } from '../../support/small-pdf.ts';
import {
  LOGO_SVG,
  TOTAL_COMMAND,
  WORKING_TOOLS,
  workingBrain,
} from '../../support/work-samples.ts';

const preview = (name: string, content: string | Uint8Array, page?: number) =>
  previewBytes(Buffer.from(content), { name, page });

describe.each(['attention', 'items'] as const)('a deal on the %s line', (line) => {
  test('shows its commands, its workbook, and its page with the pictures of its folder', async () => {
    const bench = await startTestBench();
    const config = { runtime: { tools: WORKING_TOOLS } };
    const wren = await marketAgent(bench, { line, config, rail: workingBrain() });
    const want = await bench.postWant({ script: {} });
    const stop = wren.watch();
    await eventually(() => wren.events('deal.handed_in').length);
    await stop();

    expect(await wren.agent.timeline.commands(want.id, 1)).toMatchObject({
      more: false,
      commands: [
        {
          command: TOTAL_COMMAND,
          output: { exit_code: 0, stdout: '2850\n', files: [{ path: 'total.txt' }] },
        },
        { output: { exit_code: 1, stderr: expect.stringContaining('prices.csv') } },
      ],
    });
    expect((await wren.agent.timeline.commands(want.id, 2)).commands).toEqual([]);

    const kept = (name: string) => {
      const { seq, payload } = wren
        .events('artifact.stored')
        .find((event) => event.payload.path === name)!;
      return { name, seq, sha256: payload.sha256 };
    };
    const { store } = wren.agent;
    expect(await previewKept(store, kept('budget.xlsx'))).toMatchObject({
      sheets: [
        { name: 'Budget', rows: expect.arrayContaining([['Total', '1500']]) },
        { name: 'Notes' },
      ],
    });
    const inFolder = await previewKept(store, kept('flyer.html'));
    const alone = await previewKept(store, { ...kept('flyer.html'), seq: undefined });
    expect([inFolder.kind, alone.kind]).toEqual(['image', 'image']);
    expect(inFolder).not.toEqual(alone);
  });
});

test('a drawing comes as a picture with its source, whatever its name says', async () => {
  expect(await canRender()).toBe(true);
  expect(await preview('logo.png', LOGO_SVG)).toMatchObject({
    kind: 'image',
    mediaType: 'image/png',
    source: { text: LOGO_SVG, cutOff: false },
  });
});

test('a PDF comes a page at a time, and Word and slides as text', async () => {
  const pdf = smallPdf('One', 'Two');
  expect(await preview('a.pdf', pdf, 2)).toMatchObject({ kind: 'image', page: 2, pages: 2 });
  expect(await preview('a.pdf', pdf, 2)).not.toMatchObject({
    bytes: ((await preview('a.pdf', pdf)) as { bytes?: unknown }).bytes,
  });

  const job = { text: '# Opening hours\n\nFrom seven.', pictures: new Map() };
  for (const [name, maker] of [
    ['a.docx', 'makeWord'],
    ['a.pptx', 'makeSlides'],
  ] as const) {
    const { bytes } = await parse(maker, job, AbortSignal.timeout(60_000));
    expect(await preview(name, bytes)).toMatchObject({
      kind: 'text',
      text: expect.stringContaining('From seven.'),
    });
  }
});

test('a long text and a wide table are cut, and say so', async () => {
  expect(await preview('log.txt', 'é'.repeat(200_001))).toEqual({
    kind: 'text',
    text: 'é'.repeat(200_000),
    cutOff: true,
  });
  const row = Array.from({ length: 60 }, (_, column) => `c${column}`);
  expect(await preview('wide.csv', `${row.join()}\n${row.join()}`)).toMatchObject({
    sheets: [{ totalRows: 2, totalColumns: 60, rows: [row.slice(0, 40), row.slice(0, 40)] }],
  });
});

test('a damaged file gives a sentence, and an unknown kind no preview', async () => {
  const damaged = {
    'a.pdf': '%PDF-1.4 and then nothing',
    'a.xlsx': `PK\x03\x04${'\0'.repeat(60)}`,
    'a.gif': 'GIF89a\0\0\0\0\0\0\0',
  };
  for (const [name, content] of Object.entries(damaged))
    expect(await preview(name, content), name).toEqual({
      kind: 'none',
      kept: true,
      problem: expect.stringMatching(/^[A-Z].* /),
    });
  expect(await preview('a.bin', new Uint8Array([1, 0, 2]))).toEqual({ kind: 'none', kept: true });
});
