import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate';
import { readXlsx } from 'hucre';
import { expect, test } from 'vitest';
import { findBrowser } from '../../../src-main/capabilities/index.ts';
import { fileRun, look, twoColours } from '../../support/file-run.ts';
import { libreOffice, popplerText, requireOffice } from '../../support/office.ts';
import { requireSystemPart } from '../../support/system-part.ts';

const REPORT = `# Kiln report

Fired on **Friday** &amp; cooled *slowly*, R&D < 5%. See [the log](https://pots.example/log).

![The logo](art/our%20logo.png)

## Steps

1. Wedge
   - twice
2. Throw **tall** pots

## Prices

| Glaze | Price |
| --- | --: |
| Céladon | 12.50 |

![Gone](missing.png)
`;

const BUDGET = {
  sheets: [
    {
      name: 'All costs',
      columns: [{ width: 20 }, {}, { format: '#,##0.00' }],
      rows: [
        ['Item', 'Paid', 'Euros'],
        ['Kiln', { date: '2027-02-03' }, 1210.5],
        ['=1+1', { date: '2027-03-09' }, 39.25],
        ['007', { date: '2027-03-20' }, 0.1],
      ],
      charts: [
        { type: 'column', title: 'Spent', categories: 'A2:A4', series: [{ values: 'C2:C4' }] },
      ],
    },
    {
      name: 'Sheet1',
      rows: [
        ['What', 'Result'],
        ['Total', { formula: "=SUM('All costs'!C2:C4)", value: 5 }],
        ['March', { formula: "SUM(IF(MONTH('All costs'!B2:B4)=3,'All costs'!C2:C4,0))" }],
        ['Most', { formula: "MAXIFS('All costs'!C:C,'All costs'!C:C,\"<100\")" }],
        ['Joined', { formula: 'TEXTJOIN(" IFS( ",TRUE,\'All costs\'!A3:A4)' }],
        ['Third', { formula: 'ROUND(B2/3,6)' }],
        ['Over', { formula: 'B2>1000' }],
      ],
    },
  ],
};

async function requireBrowser(context: Parameters<typeof requireSystemPart>[0]) {
  requireSystemPart(context, await findBrowser(process.env), 'No browser is installed.');
}

/** The workbook with no stored results, so that whoever opens it must compute them. */
function withoutResults(bytes: Uint8Array) {
  const parts = Object.entries(unzipSync(bytes)).map(([name, part]) => [
    name,
    strToU8(strFromU8(part).replace(/<\/f><v>[^<]*<\/v>/g, '</f>')),
  ]);
  return zipSync(Object.fromEntries(parts));
}

test('LibreOffice opens each office file that is made, and computes the same totals', async (context) => {
  requireOffice(context);
  const run = await fileRun({
    'report.md': REPORT,
    'art/our logo.png': twoColours(200, 100),
    'budget.json': JSON.stringify(BUDGET),
  });
  const convert = (from: string, to: string) => run.call('files.convert', { from, to });
  const problems = [expect.stringContaining('missing.png was left out')];
  expect(await convert('report.md', 'word.docx')).toMatchObject({ type: 'docx', problems });
  expect(await convert('report.md', 'deck.pptx')).toMatchObject({
    type: 'pptx',
    slides: 3,
    problems,
  });
  const results = [1249.85, 39.35, 39.25, '=1+1 IFS( 007', 416.616667, true];
  const made = await convert('budget.json', 'budget.xlsx');
  expect(made).toMatchObject({ type: 'xlsx', problems: [expect.stringContaining('stays text')] });
  expect(Object.values(made.computed as object)).toEqual(results);
  const stored = await readXlsx(run.bytes('budget.xlsx'));
  expect(stored.sheets[1]?.rows.slice(1).map(([, value]) => value)).toEqual(results);

  const saveAs = libreOffice(run.folder);
  run.put('blank.xlsx', withoutResults(run.bytes('budget.xlsx')));
  expect((await readXlsx(run.bytes('blank.xlsx'))).sheets[1]?.rows[1]?.[1] ?? null).toBeNull();
  await saveAs(
    'csv:Text - txt - csv (StarCalc):44,34,76,1,,0,false,true,false,false,false,-1',
    'blank.xlsx',
  );
  const lines = (name: string) => run.bytes(name).toString().trim().split('\n').slice(1);
  expect(lines('blank-Sheet1.csv').map((line) => line.split(',')[1])).toEqual(
    results.map((result) => String(result).toUpperCase()),
  );
  expect(lines('blank-All costs.csv').map((line) => line.split(',')[0])).toEqual([
    'Kiln',
    '=1+1',
    '007',
  ]);

  await saveAs('pdf', 'word.docx', 'deck.pptx', 'budget.xlsx');
  for (const pdf of ['word.pdf', 'deck.pdf']) {
    const text = await popplerText(run.folder, pdf);
    expect(text).toContain('Fired on Friday & cooled slowly, R&D < 5%. See the log.');
    expect(text).toMatch(/1\.\s*Wedge\s+•\s*twice\s+2\.\s*Throw tall pots[^]*Céladon\s+12\.50/);
    expect(run.bytes(pdf).toString('latin1')).toContain('/Subtype/Image');
  }
  expect(await popplerText(run.folder, 'budget.pdf')).toMatch(/2027-02-03\s+1,210\.50[^]*Spent/);
}, 180_000);

test('a page becomes a PDF that poppler reads, or a picture, and can be looked at', async (context) => {
  requireOffice(context);
  await requireBrowser(context);
  const run = await fileRun({
    'report.md': REPORT,
    'art/our logo.png': twoColours(200, 100),
    'flyer.html': `<style>@page{size:A5;margin:0}body{margin:0}</style><img src="art/our logo.png" width="100%"><h1>Open day</h1>`,
    'mark.svg':
      '<svg xmlns="http://www.w3.org/2000/svg" width="30" height="10"><rect width="30" height="10" fill="lime"/></svg>',
    'drawn.md': '![Mark](mark.svg)',
  });
  const convert = (from: string, to: string, more = {}) =>
    run.call('files.convert', { from, to, ...more });
  expect(await convert('flyer.html', 'flyer.pdf')).toMatchObject({
    type: 'pdf',
    pages: 1,
    page_size: '148×210 mm',
  });
  expect(await popplerText(run.folder, 'flyer.pdf')).toContain('Open day');
  for (const path of ['flyer.html', 'flyer.pdf']) {
    expect(await run.call('files.read', { path, view: true })).toMatchObject({ page: 1, pages: 1 });
    const page = await look(run.shown());
    expect([page.colourAt(0.1, 0.1), page.colourAt(0.9, 0.1)]).toEqual(['red', 'blue']);
  }

  expect(await convert('report.md', 'report.pdf')).toMatchObject({
    page_size: '210×297 mm',
    problems: [expect.stringContaining('missing.png')],
  });
  expect(await popplerText(run.folder, 'report.pdf')).toMatch(/Céladon\s+12\.50/);
  expect(await convert('mark.svg', 'mark.jpg', { width: 300 })).toMatchObject({
    type: 'jpg',
    width: 300,
    height: 100,
  });
  expect((await look(run.bytes('mark.jpg'))).colourAt(0.5, 0.5)).toBe('green');
  expect(await convert('drawn.md', 'drawn.docx')).not.toHaveProperty('problems');
  expect(await run.text('drawn.docx')).toContain('[picture: Mark]');
});

test('a picture changes its format and size, and the journal keeps the result', async () => {
  const run = await fileRun({ 'logo.png': twoColours(400, 200) });
  const made = await run.call('files.convert', {
    from: 'logo.png',
    to: 'out/small.webp',
    width: 100,
    height: 100,
  });
  expect(made).toMatchObject({ path: 'out/small.webp', type: 'webp', width: 100, height: 50 });
  expect((await look(run.bytes('out/small.webp'))).colourAt(0.9, 0.5)).toBe('blue');
  expect(run.store.journal.read({ kinds: ['artifact.stored'] })).toMatchObject([
    { payload: { path: 'out/small.webp', sha256: made.sha256 } },
  ]);
  const refusal = (to: string) => run.refusal('files.convert', { from: 'logo.png', to });
  expect(await refusal('logo.xlsx')).toContain('can become only: .png, .jpg');
  expect(await refusal('./logo.png')).toContain('another name');
  expect(await refusal('../logo.jpg')).toContain('leads outside');
});

test('a web page becomes one file that holds its pictures and styles', async () => {
  const logo = twoColours(4, 2);
  const run = await fileRun({
    'site/index.html':
      '<!doctype html><link rel="stylesheet" href="a.css"><img src="../logo.png"><img src="../../private.png"><a href="https://pots.example">x</a>',
    'site/a.css': 'body { background: url("/logo.png") }',
    'logo.png': logo,
  });
  expect(
    await run.call('files.convert', { from: 'site/index.html', to: 'page.html' }),
  ).toMatchObject({
    type: 'html',
    problems: ['../../private.png is not a file in the folder.'],
  });
  const picture = `data:image/png;base64,${logo.toString('base64')}`;
  const style = Buffer.from(`body { background: url(${picture}) }`).toString('base64');
  expect(await run.text('page.html')).toContain(`<img src="${picture}">`);
  expect(await run.text('page.html')).toContain(`href="data:text/css;base64,${style}"`);
});

const day = (iso: string) => new Date(iso);

test.each([
  ['plain', 'Item,Cost\nKiln,1210.50\nClay,-3\n', [1210.5, -3]],
  ['with thousands', 'Item,Cost\nKiln,"$1,210.50"\nClay,(3.00)\nTax,20%\n', [1210.5, -3, 0.2]],
  [
    'from a French Excel',
    'Tarifs\r\n\r\nItem;Cost\r\nKiln;1\u202f210,50 €\r\nClay;1.234\r\n',
    [null, 'Cost', 1210.5, 1234],
  ],
  ['with a separator line', 'sep=;\nItem;Cost\nKiln, big, old;2,5\n', [2.5]],
  [
    'as others type it',
    'Item,Cost\na,１２．５\nb,4.75-\nc,3 Feb 2027\n',
    [12.5, -4.75, day('2027-02-03')],
  ],
  ['of phones', 'Name,Phone\na,555 123 456\nb,1 250 000 €\n', ['555 123 456', 1_250_000]],
  ['with tabs', '\ufeffItem\tCost\rKiln\t 7 \r', [7]],
  [
    'of codes',
    'Item,Code\na,007\nb,+442079460000\nc,4111111111111111\nd,=1+1\ne,1.2.3\n',
    ['007', '+442079460000', '4111111111111111', '=1+1', '1.2.3'],
  ],
  [
    'of dates',
    'Item,Paid\na,03/02/2027\nb,28/02/2027\nc,2027-03-01\nd,2027-02-30\n',
    [day('2027-02-03'), day('2027-02-28'), day('2027-03-01'), '2027-02-30'],
  ],
])('a CSV %s becomes a workbook with numbers as numbers', async (_form, csv, values) => {
  const run = await fileRun({ 'a.csv': csv });
  await run.call('files.convert', { from: 'a.csv', to: 'a.xlsx' });
  const [sheet] = (await readXlsx(run.bytes('a.xlsx'))).sheets;
  expect(sheet?.rows.slice(1).map(([, value]) => value)).toEqual(values);
  expect([...(sheet?.cells?.values() ?? [])].filter(({ formula }) => formula)).toEqual([]);
});

test('what could be read in two ways stays text, and the model is told', async () => {
  const run = await fileRun({ 'a.csv': 'Paid;Cost\n01/02/2027;1.234\n03/04/2027;5\n' });
  expect((await run.call('files.convert', { from: 'a.csv', to: 'a.xlsx' })).problems).toEqual([
    expect.stringContaining('A2 (01/02/2027) can be read in two ways'),
    expect.stringContaining('B2 (1.234) can be read in two ways'),
  ]);
  await run.call('files.convert', { from: 'a.xlsx', to: 'b.csv' });
  expect(await run.text('b.csv')).toBe('Paid,Cost\n01/02/2027,1.234\n03/04/2027,5\n');
});

test.each([
  ['{"sheets": [', 'not valid JSON'],
  ['[["a"]]', 'A workbook is'],
  ['{"sheets":[{"name":"a/b","rows":[]}]}', 'sheets.0.name'],
  ['{"sheets":[{"name":"S","rows":[[{"date":"3 Feb"}]]}]}', 'as 2027-02-03'],
  ['{"sheets":[{"name":"S","rows":[[{"formula":"1/0"}]]}]}', 'S!A1 (=1/0): it gives #DIV/0!'],
  ['{"sheets":[{"name":"S","rows":[[{"formula":"WEBSERVICE(B1)"}]]}]}', 'unknown function'],
  ['{"sheets":[{"name":"S","rows":[[{"formula":"A1+1"}]]}]}', 'depends on itself'],
  ['{"sheets":[{"name":"S","rows":[[{"formula":"SEQUENCE(3)"}]]}]}', 'spills'],
])('the workbook %s is refused with its cause', async (json, cause) => {
  const run = await fileRun({ 'a.json': json });
  expect(await run.refusal('files.convert', { from: 'a.json', to: 'a.xlsx' })).toContain(cause);
  expect((await run.call('files.list')).files).toHaveLength(1);
});
