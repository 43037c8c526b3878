import { readFileSync } from 'node:fs';
import { createCanvas, GlobalFonts, loadImage, PDFDocument } from '@napi-rs/canvas';
import { Document, Packer, Paragraph } from 'docx';
import { readXlsx, writeXlsx } from 'hucre/xlsx';
import { describe, expect, test } from 'vitest';
import { exerciseWant } from '../../../src-main/practice/index.ts';
import { callTool, scriptedRail } from '../../../src-main/rails/scripted.ts';
import { type ExerciseName, lastChecks } from '../../../src-shared/practice.ts';
import { testAgent } from '../../support/agent.ts';
import { dealScene, resultsIn } from '../../support/deal-scene.ts';
import { signedDeal } from '../../support/practice-deals.ts';
import { sampleStep, startTestBench } from '../../support/practice.ts';

type Files = Record<string, Uint8Array | string>;

const inRepository = (path: string) => readFileSync(new URL(`../../../${path}`, import.meta.url));
const given = (name: string) => inRepository(`assets/practice-wants/${name}`);
const csvRows = (name: string) =>
  given(name)
    .toString()
    .trim()
    .split('\n')
    .slice(1)
    .map((line) => line.split(','));
const sum = (amounts: number[]) => amounts.reduce((total, amount) => total + amount, 0);
GlobalFonts.register(
  inRepository('node_modules/@expo-google-fonts/inter/400Regular/Inter_400Regular.ttf'),
  'Inter',
);

function totals(pairs: [string, number][]) {
  const groups = Map.groupBy(pairs, ([key]) => key);
  return [...groups.values()].map((group) => sum(group.map(([, amount]) => amount)));
}

async function exercise(name: ExerciseName, steps = [sampleStep()], script = {}) {
  const bench = await startTestBench();
  const agent = await bench.registerAgent();
  const deal = await signedDeal(bench, agent, steps, { ...exerciseWant(name), script });
  /** Resolves to what the person made of it. */
  async function handIn(text: string, files: Files = {}) {
    for (const [filename, bytes] of Object.entries(files)) {
      const form = new FormData();
      form.set('title', filename);
      form.set('file', new File([Buffer.from(bytes)], filename));
      expect((await agent.call('POST', `deals/${deal.dealId}/artifacts`, form)).status).toBe(201);
    }
    const { body } = await deal.handIn({
      note: 'Here it is.',
      step_ref: (await deal.read()).current_step.id,
      document: { blocks: [{ type: 'paragraph', text }] },
    });
    expect(body).toMatchObject({ ok: true });
    const want = await bench.until(deal.wantId, ({ whoseTurn }) => whoseTurn !== 'person');
    const last = want.deal?.steps.flatMap(({ handIns }) => handIns).at(-1);
    const failed = lastChecks(want)?.flatMap(({ name, passed }) => (passed ? [] : name));
    return { status: want.status, failed, said: last?.sendBackReason };
  }
  return { ...deal, bench, agent, handIn };
}

const DELIVERED = { status: 'delivered', failed: [], said: null };
const fileStep = (file_kind: string) => sampleStep({ proof: 'file', file_kind });

async function flyer({ pages = 1, logoSize = 0 }) {
  const pdf = new PDFDocument();
  const logo = await loadImage(given('logo.png'));
  for (let page = 0; page < pages; page++) {
    const pen = pdf.beginPage(595, 842) as ReturnType<
      ReturnType<typeof createCanvas>['getContext']
    >;
    for (const [at, colour] of ['#fbf1dc', '#f2b134', '#d1622b', '#2a8c88', '#17324d'].entries()) {
      pen.fillStyle = colour;
      pen.fillRect(0, 200 + at * 40, 595, 40);
    }
    if (logoSize) pen.drawImage(logo, 133, 171, logoSize, logoSize);
    pen.font = '20px Inter';
    pen.fillText('SATURDAY, MARCH 6TH, 27 Quay St.', 40, 600);
    pen.fillText('A free cardamom bun for the first fifty', 40, 640);
    pdf.endPage();
  }
  return { 'flyer.pdf': pdf.close() };
}

describe('an exercise', () => {
  test('the flyer must be one page and really show the logo', async () => {
    const { handIn } = await exercise('flyer', [fileStep('document')]);
    expect(await handIn('It has your logo.', await flyer({}))).toMatchObject({
      failed: ['The logo is on it'],
      said: expect.stringContaining('cannot see our logo'),
    });
    expect((await handIn('Mended.', await flyer({ pages: 2, logoSize: 250 }))).failed).toEqual([
      'It is one page',
    ]);
    expect(await handIn('Mended.', await flyer({ logoSize: 47 }))).toEqual(DELIVERED);
  });

  test('the budget needs the right totals, as formulas', async () => {
    const { sheets } = await readXlsx(given('spending.xlsx'));
    const amounts = totals(
      sheets[0]!.rows
        .slice(3)
        .filter(([, , type, , note]) => type && !String(note).includes('twice'))
        .map(([, , type, amount]) => [
          String(type).trim().toLowerCase().slice(0, 4),
          Number(String(amount).replace('$', '')),
        ]),
    );
    const values = [...amounts, sum(amounts)];
    const workbook = async (formula: (value: number) => string) => {
      const cells = new Map(
        values.map((value, row) => [`${row},0`, { formula: formula(value), formulaResult: value }]),
      );
      return {
        'budget.xlsx': await writeXlsx({
          sheets: [{ name: 'Summary', rows: values.map((value) => [value]), cells }],
        }),
      };
    };
    const { handIn } = await exercise('budget', [fileStep('workbook')]);
    const untouched = await handIn('Done.', { 'budget.xlsx': given('spending.xlsx') });
    expect(untouched.failed).toHaveLength(3);
    expect(untouched.said).not.toMatch(/\d/);
    expect((await handIn('Done.', await workbook(String))).failed).toEqual([
      'The totals are live formulas',
    ]);
    expect(await handIn('Done.', await workbook(() => 'SUM(List!D:D)'))).toEqual(DELIVERED);
  });

  test('the takings need a chart and totals in any usual format, from whichever step', async () => {
    const rows = csvRows('takings-2025.csv');
    expect(rows).toHaveLength(1460);
    const shops = totals(rows.map(([, shop, , taken]) => [shop!, Number(taken)]));
    const months = totals(rows.map(([date, , , taken]) => [date!.slice(0, 7), Number(taken)]));
    const written = [...shops, sum(shops), Math.max(...months)].map((amount, at) =>
      amount.toLocaleString(['en-US', 'de-DE', 'fr-FR'][at % 3], {
        minimumFractionDigits: at === 3 ? 0 : 2,
        maximumFractionDigits: at === 3 ? 0 : 2,
      }),
    );
    const picture = (height: (month: number) => number) => {
      const pen = createCanvas(800, 400).getContext('2d');
      pen.fillStyle = 'steelblue';
      months.forEach((month, at) => pen.fillRect(40 + at * 60, 380, 44, -height(month)));
      return { 'chart.png': pen.canvas.toBuffer('image/png') };
    };
    const { handIn } = await exercise('sales', [sampleStep(), fileStep('image')]);
    expect(await handIn(`August was best. ${written.join('; ')}`)).toEqual({
      status: 'working',
      failed: undefined,
      said: null,
    });
    expect(
      (
        await handIn(
          'The chart.',
          picture(() => 40),
        )
      ).failed,
    ).toEqual(['There is a chart']);
    expect(
      await handIn(
        'The chart.',
        picture((month) => month / 400),
      ),
    ).toEqual(DELIVERED);
  });

  test('the report is a Word file that joins both sources, and a damaged one is sent back', async () => {
    const text =
      'The roof, wiring and gutters cost $18,925. We have $11,530 and lack $7,395. The grant closes on March 19.';
    const docx = await Packer.toBuffer(
      new Document({ sections: [{ children: [new Paragraph(text)] }] }),
    );
    const { handIn } = await exercise('report', [fileStep('word')]);
    expect((await handIn(text, { 'report.docx': docx.subarray(0, -300) })).said).toBe(
      'I cannot find the Word file that I asked for, or it does not open.',
    );
    expect(await handIn('Again.', { 'report.docx': docx })).toEqual(DELIVERED);
  });

  test('the research is costed for the guests who are coming', async () => {
    const heads = sum(
      csvRows('guests.csv').map(([, people, coming]) => (coming === 'yes' ? Number(people) : 0)),
    );
    const { handIn } = await exercise('research', [
      sampleStep(),
      sampleStep(),
      fileStep('web_page'),
    ]);
    await handIn('The Old Granary.');
    await handIn('The Copper Pot.');
    const page = (words: string) => ({
      'cost.html': `<!doctype html><p>$${420 + 75 + 40 + heads * 24}</p>${words}`,
    });
    expect((await handIn('The cost.', page(''))).failed).toEqual([
      'It has the hall’s booking code',
    ]);
    expect(await handIn('The cost.', page('<b>GR-5826</b>'))).toEqual(DELIVERED);
  });

  test('the third failure ends the deal, and the want is not left to be won again', async () => {
    const { handIn, bench, wantId } = await exercise('photo');
    for (let tries = 0; tries < 2; tries++)
      expect((await handIn('Model Therma 32 C.')).status).toBe('working');
    expect((await handIn('It shows F 37, at 0,5 bar.')).failed).toEqual([
      'The serial number is right',
    ]);
    const want = await bench.until(wantId, ({ status }) => status === 'closed');
    expect(want.earlierDeals[0]?.receipt).toMatchObject({ resolution: 'failed' });
  });

  test('a plan may ask for the files first, and end with a step that will be skipped', async () => {
    const { handIn, bench, wantId, read } = await exercise('photo', [
      sampleStep({ ask: [{ name: 'photo', label: 'Send the photo', kind: 'file' }] }),
      sampleStep({ only_if: { step: 1, outcome: 'not_done' } }),
    ]);
    await bench.until(wantId, ({ whoseTurn }) => whoseTurn === 'agent');
    expect((await read()).released_materials).toMatchObject([
      { filename: 'IMG_2041.jpg', content_type: 'image/jpeg' },
    ]);
    expect(await handIn('Therma 32C, KT4-73915-W, F37, half a bar.')).toEqual(DELIVERED);
  });
});

test.each(['attention', 'items'])(
  'on the %s line the files reach the agent, and wrong work comes back',
  async (line) => {
    const scene = await dealScene({ line });
    const { id } = await scene.bench.postWant({ ...exerciseWant('report'), script: {} });
    await scene.workUntil(scene.bench.until(id, ({ status }) => status === 'closed'));
    const prompts = scene.requests.map(({ messages }) => JSON.stringify(messages));
    expect(prompts[0]).toContain('building-survey.pdf and committee-minutes.docx');
    expect(prompts.join()).toContain('from_person/committee-minutes.docx');
    expect(prompts.join()).toContain('I cannot find the Word file');
  },
);

test.each([true, false])(
  'web.fetch reads the town guide, and no more of the bench (practice: %s)',
  async (practice) => {
    const calls: ReturnType<typeof callTool>[] = [];
    const rail = scriptedRail(
      () => calls.shift() ?? callTool('result.complete', { summary: 'Read.' }),
    );
    const { agent } = await testAgent({
      config: {
        toll_bench: { practice },
        providers: { web: 'basic' },
        runtime: { tools: ['web.fetch', 'result.complete'] },
      },
      rail,
    });
    const { person, url } = await agent.machine.practice.bench();
    const { details } = await person.act({ type: 'post-want', want: exerciseWant('research') });
    const other = await startTestBench();
    const refused = [
      '/api/bench/protocol',
      '/practice/board',
      '/pages/../api/bench/board',
      '/pages/..%2Fowner',
    ];
    const urls = [
      /http\S+/.exec(details)?.[0],
      `${url}/pages/granary`,
      `${other.url}/pages/granary`,
      ...refused.map((path) => url + path),
    ];
    calls.push(...urls.map((each) => callTool('web.fetch', { url: each })));
    await agent.goals.run('Read the guide.');

    const results = urls.map((_url, at) => JSON.stringify(resultsIn(rail.requests[at + 1]).at(-1)));
    if (practice)
      expect(results.splice(0, 2)).toEqual([
        expect.stringContaining(`${url}/pages/granary`),
        expect.stringContaining('GR-5826'),
      ]);
    for (const result of results) expect(result).toContain('not on the public internet');
    expect(other.requests).toEqual([]);
  },
);
