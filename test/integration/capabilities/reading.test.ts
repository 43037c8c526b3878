import { Document, Packer, Paragraph, Table, TableCell, TableRow, TextRun } from 'docx';
import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate';
import { writeXlsx } from 'hucre';
import { expect, test } from 'vitest';
import { DocumentLibrary } from '../../../src-main/capabilities/index.ts';
import { fileRun, look, twoColours } from '../../support/file-run.ts';
import { libreOffice, requireOffice } from '../../support/office.ts';
import { smallPdf } from '../../support/small-pdf.ts';

const flatDocument = (type: string, body: string) =>
  `<?xml version="1.0" encoding="UTF-8"?><office:document ${Object.entries({
    office: 'office:1.0',
    text: 'text:1.0',
    table: 'table:1.0',
    draw: 'drawing:1.0',
    style: 'style:1.0',
    number: 'datastyle:1.0',
    svg: 'svg-compatible:1.0',
    of: 'of:1.2',
  })
    .map(([prefix, name]) => `xmlns:${prefix}="urn:oasis:names:tc:opendocument:xmlns:${name}"`)
    .join(' ')} office:mimetype="application/vnd.oasis.opendocument.${type}">
  <office:styles><style:style style:name="Heading 1" style:family="paragraph" style:default-outline-level="1"/></office:styles>
  <office:automatic-styles>
    <text:list-style style:name="dots"><text:list-level-style-bullet text:level="1" text:bullet-char="•"/></text:list-style>
    <number:date-style style:name="day"><number:day/><number:text>/</number:text><number:month/><number:text>/</number:text><number:year/></number:date-style>
    <number:time-style style:name="clock"><number:hours/><number:text>:</number:text><number:minutes number:style="long"/></number:time-style>
    <style:style style:name="date" style:family="table-cell" style:data-style-name="day"/>
    <style:style style:name="time" style:family="table-cell" style:data-style-name="clock"/>
  </office:automatic-styles>
  <office:body><office:${type}>${body}</office:${type}></office:body></office:document>`;

const words = (text: string) => `<table:table-cell><text:p>${text}</text:p></table:table-cell>`;
const figure = (value: number) =>
  `<table:table-cell office:value-type="float" office:value="${value}"/>`;
const row = (...cells: string[]) => `<table:table-row>${cells.join('')}</table:table-row>`;

const LEDGER = flatDocument(
  'spreadsheet',
  `<table:table table:name="Costs">${[
    row(words('Kiln costs')),
    row('<table:table-cell/>'),
    row(words('Item'), words('Paid on'), words('Euros')),
    row(
      words('Kiln'),
      '<table:table-cell table:style-name="date" office:value-type="date" office:date-value="2027-02-03"/>',
      figure(1210.5),
    ),
    row(
      words('Émail | bleu'),
      '<table:table-cell table:style-name="time" office:value-type="time" office:time-value="PT07H30M00S"/>',
      figure(39.25),
    ),
    row(
      words('Total'),
      '<table:table-cell/>',
      '<table:table-cell table:formula="of:=SUM([.C4:.C5])"/>',
    ),
  ].join(
    '',
  )}</table:table><table:table table:name="Staff">${row(words('Potter'), figure(38))}</table:table>`,
);

const bullet = (text: string) => `<text:list-item><text:p>${text}</text:p></text:list-item>`;

const LETTER = flatDocument(
  'text',
  `<text:h text:style-name="Heading 1" text:outline-level="1">Open day</text:h>
  <text:p>Doors open at 9:45 &amp; close at noon, café included. <text:a xmlns:xlink="http://www.w3.org/1999/xlink" xlink:href="https://pots.example/map">Map</text:a></text:p>
  <text:list text:style-name="dots">${bullet('Aprons')}${bullet('Clay')}</text:list>
  <table:table><table:table-column table:number-columns-repeated="2"/>
  ${row(words('Glaze'), words('Price'))}${row(words('Celadon'), words('12'))}</table:table>`,
);

const slide = (text: string) =>
  `<draw:page><draw:frame svg:width="20cm" svg:height="5cm"><draw:text-box><text:p>${text}</text:p></draw:text-box></draw:frame></draw:page>`;

test('what LibreOffice writes is read, and the document library finds it', async (context) => {
  requireOffice(context);
  const run = await fileRun({
    'ledger.fods': LEDGER,
    'letter.fodt': LETTER,
    'talk.fodp': flatDocument('presentation', slide('Wedging') + slide('Throwing &amp; trimming')),
  });
  const saveAs = libreOffice(run.folder);
  for (const format of ['xlsx', 'ods', 'xls']) await saveAs(format, 'ledger.fods');
  for (const format of ['odt', 'docx', 'pdf', 'doc']) await saveAs(format, 'letter.fodt');
  for (const format of ['pptx', 'odp']) await saveAs(format, 'talk.fodp');

  for (const path of ['ledger.xlsx', 'ledger.ods']) {
    expect(await run.call('files.read', { path })).toEqual({
      path,
      sheets: 2,
      content: [
        '--- Sheet "Costs" (6 rows) ---',
        'row | A | B | C',
        '1 | Kiln costs',
        '3 | Item | Paid on | Euros',
        '4 | Kiln | 2027-02-03 | 1210.5',
        '5 | Émail \\| bleu | 07:30 | 39.25',
        '6 | Total |  | 1249.75 {=SUM(C4:C5)}',
        '',
        '--- Sheet "Staff" (1 row) ---',
        'row | A | B',
        '1 | Potter | 38',
      ].join('\n'),
    });
  }
  expect(await run.text('ledger.xls')).toContain('4 | Kiln | 2027-02-03 | 1210.5');

  for (const path of ['letter.docx', 'letter.odt']) {
    const text = await run.text(path);
    expect(text).toMatch(/^# Open day\n/);
    expect(text).toContain(
      'at 9:45 & close at noon, café included. Map [https://pots.example/map]',
    );
    expect(text).toContain('- Aprons\n- Clay');
    expect(text).toContain('| Glaze | Price |\n| Celadon | 12 |');
  }
  expect(await run.text('letter.pdf')).toMatch(/Open day[^]*9:45[^]*Celadon/);
  expect(await run.refusal('files.read', { path: 'letter.doc' })).toContain('old Office format');
  for (const path of ['talk.pptx', 'talk.odp']) {
    expect(await run.call('files.read', { path })).toEqual({
      path,
      slides: 2,
      content: '--- Slide 1 ---\nWedging\n\n--- Slide 2 ---\nThrowing & trimming',
    });
  }

  run.put('no name', run.bytes('letter.docx'));
  expect(await run.text('no name')).toContain('Celadon');

  const library = new DocumentLibrary(run.folder, run.store.database);
  const found = async (query: string) =>
    (await library.search(query, 20)).map(({ document }) => document);
  expect(await found('potter')).toEqual(expect.arrayContaining(['ledger.xlsx', 'ledger.ods']));
  expect(await found('celadon')).toEqual(expect.arrayContaining(['letter.docx', 'letter.odt']));
  expect(await found('wedging')).toContain('talk.pptx');
}, 180_000);

/** A workbook of one sheet with these rows, whose styles from 1 on have these number formats. */
async function workbookOf(rows: string, formats: string[] = [], dateSystem?: '1904') {
  const cells = new Map(formats.map((numFmt, c) => [`0,${c}`, { value: 1, style: { numFmt } }]));
  const sheets = [{ name: 'Hours', rows: [[1, ...formats]], cells }];
  const parts = unzipSync(await writeXlsx({ sheets, dateSystem }));
  const name = 'xl/worksheets/sheet1.xml';
  const sheet = strFromU8(parts[name] as Uint8Array).replace(
    /(?<=<sheetData>).*(?=<\/sheetData>)/s,
    rows,
  );
  return zipSync({ ...parts, [name]: strToU8(sheet) });
}

test('hours, times, codes and filled formulas are read as the workbook shows them', async () => {
  const rows = `<row r="1">
    <c r="A1" s="1"><v>1.5625</v></c><c r="B1" s="2"><v>0.3125</v></c>
    <c r="C1" s="3"><v>501</v></c><c r="D1"><v>1234567890123456</v></c></row><row r="2">
    <c r="A2"><f t="shared" ref="A2:B2" si="0">A1*24</f><v>37.5</v></c>
    <c r="B2"><f t="shared" si="0"/><v>7.5</v></c></row>`;
  const formats = ['[h]:mm', 'h:mm', '00000'];
  const run = await fileRun({
    'windows.xlsx': await workbookOf(rows, formats),
    'mac.xlsx': await workbookOf(rows, formats, '1904'),
    'far.xlsx': await workbookOf('<row r="1048576"><c r="Z1048576"><v>1</v></c></row>'),
  });
  for (const path of ['windows.xlsx', 'mac.xlsx']) {
    expect(await run.text(path)).toContain(
      '1 | 37:30 | 07:30 | 00501 | 1234567890123456\n2 | 37.5 {=A1*24} | 7.5 {filled from A2}',
    );
  }
  expect(await run.refusal('files.read', { path: 'far.xlsx' })).toContain('20 million cells');
});

test('in a Word file merged cells keep their columns, and a power stays one', async () => {
  const box = (text: string, spans = {}) =>
    new TableCell({ children: [new Paragraph(text)], ...spans });
  const rows = [
    [box('Monday', { rowSpan: 2 }), box('Clay'), box('5')],
    [box('Glaze'), box('7')],
    [box('Total', { columnSpan: 2 }), box('12')],
  ].map((children) => new TableRow({ children }));
  const power = [new TextRun('10'), new TextRun({ text: '3', superScript: true })];
  const children = [new Paragraph({ children: power }), new Table({ rows })];
  const run = await fileRun({
    'a.docx': await Packer.toBuffer(new Document({ sections: [{ children }] })),
  });
  expect(await run.text('a.docx')).toBe(
    '10^3\n\n| Monday | Clay | 5 |\n|  | Glaze | 7 |\n| Total |  | 12 |',
  );
});

test('what a person filled in or wrote on a PDF is read', async () => {
  const field = '/Subtype /Widget /FT /Tx /T (name) /V (Ada Potter)';
  const note = '/Subtype /Text /Contents (Make it blue)';
  const annotations = [field, note].map((each) => `<< ${each} /Rect [90 690 200 710] >>`);
  const form = smallPdf('Name:')
    .toString()
    .replace('/MediaBox', `/Annots [6 0 R 7 0 R] /MediaBox`)
    .replace(
      'xref',
      `${annotations.map((each, n) => `${6 + n} 0 obj\n${each}\nendobj\n`).join('')}xref`,
    );
  const run = await fileRun({ 'form.pdf': form });
  expect(await run.text('form.pdf')).toBe(
    'Name:\n[comment: Make it blue]\n[field name: Ada Potter]',
  );
});

const SHIFT_JIS = Buffer.from('8ca993e082cc82a8926d82e782b9', 'hex');

test('text comes as its source in any usual encoding', async () => {
  const menu = 'Menu\r\n\r\nDish;Price\r\nCrêpe sucrée;4,50 €\r\n';
  const feed = (title: Buffer | string) =>
    Buffer.concat(
      ['<?xml version="1.0" encoding="Shift_JIS"?><t>', title, '</t>'].map((part) =>
        Buffer.from(part),
      ),
    );
  const run = await fileRun({
    'windows.csv': Buffer.from(menu.replace('€', '\x80'), 'latin1'),
    'wide.csv': Buffer.from(`\ufeff${menu}`, 'utf16le'),
    'wide-big.csv': Buffer.from(`\ufeff${menu}`, 'utf16le').swap16(),
    'feed.xml': feed(SHIFT_JIS),
    'unnamed.txt': SHIFT_JIS,
    'names.csv': Buffer.from('Ñuñez,Peña', 'latin1'),
    'quote.md': 'Café: write <meta charset="windows-1251">',
    'page.html': Buffer.from('<meta charset="windows-1251"><p>\xcf\xf0\xe8', 'latin1'),
    'late.csv': Buffer.from(`${'a,1\n'.repeat(60_000)}caf\xe9,2`, 'latin1'),
  });
  for (const path of ['windows.csv', 'wide.csv', 'wide-big.csv'])
    expect(await run.text(path)).toBe(menu);
  expect(await run.text('feed.xml')).toBe(feed('見内のお知らせ').toString());
  expect(await run.text('unnamed.txt')).toBe('見内のお知らせ');
  expect(await run.text('names.csv')).toBe('Ñuñez,Peña');
  await run.call('files.convert', { from: 'quote.md', to: 'quote.docx' });
  expect(await run.text('quote.docx')).toContain('Café');
  expect(await run.text('page.html')).toContain('<p>При');
  const last = await run.call('files.read', { path: 'late.csv', offset: 239_996 });
  expect(last.content).toBe('a,1\ncafé,2');
});

test('a picture is shown upright and within the limits of every vendor', async () => {
  const photo = twoColours(4000, 2000, 'jpeg');
  // An Exif block that says: turn it a quarter to the right.
  const turn = 'ffe100224578696600004d4d002a00000008000101120003000000010006000000000000';
  const run = await fileRun({
    'logo.png': twoColours(40, 20),
    'phone.jpg': Buffer.concat([photo.subarray(0, 2), Buffer.from(turn, 'hex'), photo.subarray(2)]),
  });
  const read = (path: string) => run.call('files.read', { path });
  expect(await read('logo.png')).toMatchObject({ path: 'logo.png', width: 40, height: 20 });
  expect((await look(run.shown())).colourAt(0.9, 0.5)).toBe('blue');

  expect(await read('phone.jpg')).toMatchObject({ width: 2000, height: 4000 });
  const upright = await look(run.shown());
  expect(upright).toMatchObject({ width: 784, height: 1568 });
  expect([upright.colourAt(0.5, 0.1), upright.colourAt(0.5, 0.9)]).toEqual(['red', 'blue']);
});

test('a PDF comes as numbered pages, and any of them can be looked at', async () => {
  const run = await fileRun({ 'a.pdf': smallPdf('First', ''), 'a.md': '# A' });
  expect(await run.call('files.read', { path: 'a.pdf' })).toEqual({
    path: 'a.pdf',
    pages: 2,
    content: '--- Page 1 ---\nFirst\n\n--- Page 2 ---\n',
    note: expect.stringContaining('may be a scan'),
  });
  const view = (page: number) => ({ path: 'a.pdf', view: true, page });
  expect(await run.call('files.read', view(1))).toMatchObject({ page: 1, pages: 2 });
  expect((await look(run.shown())).hasInk()).toBe(true);
  await run.call('files.read', view(2));
  expect((await look(run.shown())).hasInk()).toBe(false);
  expect(await run.refusal('files.read', view(3))).toContain('ends at page 2');
  expect(await run.call('files.read', { path: 'a.md', view: true })).toMatchObject({
    content: '# A',
    note: expect.stringContaining('can be viewed'),
  });
  expect((await run.call('files.list')).files).toMatchObject([{ path: 'a.md' }, { path: 'a.pdf' }]);
});

test('an edit replaces one exact passage, and the journal keeps the new version', async () => {
  const run = await fileRun({
    'a.md': 'one two two',
    'windows.csv': Buffer.from('caf\xe9;1\r\nth\xe9;2\r\n', 'latin1'),
    'a.pdf': smallPdf('one'),
  });
  const edit = (path: string, old: string, replacement = '') => ({ path, old, new: replacement });
  const { sha256 } = await run.call('files.edit', edit('a.md', 'one', '$& 1'));
  expect(await run.text('a.md')).toBe('$& 1 two two');
  expect(run.store.journal.read({ kinds: ['artifact.stored'] })).toMatchObject([
    { payload: { path: 'a.md', sha256 } },
  ]);
  expect(await run.refusal('files.edit', edit('a.md', 'two'))).toContain('more than once');
  expect(await run.refusal('files.edit', edit('a.md', 'three'))).toContain('does not hold');
  expect(await run.refusal('files.edit', edit('a.pdf', 'one'))).toContain('not a text file');
  expect(await run.text('a.md')).toBe('$& 1 two two');

  await run.call('files.edit', edit('windows.csv', '1\nthé', '3\nmaté'));
  expect(run.bytes('windows.csv').toString()).toBe('\ufeffcafé;3\r\nmaté;2\r\n');
});
