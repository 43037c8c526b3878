import { randomBytes } from 'node:crypto';
import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { crc32, deflateRawSync, deflateSync, constants } from 'node:zlib';
import { strToU8, zipSync } from 'fflate';
import { writeXlsx } from 'hucre';
import { expect, test } from 'vitest';
import { fileRun, twoColours } from '../../support/file-run.ts';
import { smallPdf } from '../../support/small-pdf.ts';

const MIB = 1024 * 1024;
const sheets = [{ name: 'A', rows: [[1]] }];

/** A deflate stream of so many MiB of spaces, made without ever holding them. */
function deflatedSpaces(mebibytes: number) {
  const block = deflateRawSync(Buffer.alloc(MIB, ' '), { finishFlush: constants.Z_FULL_FLUSH });
  return Buffer.concat([...Array<Buffer>(mebibytes).fill(block), Buffer.from([3, 0])]);
}

function inflatingPdf() {
  const stream = deflateSync(Buffer.concat([Buffer.from([0x78, 0x9c]), deflatedSpaces(3000)]));
  return Buffer.from(
    `%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 99 99]/Contents 4 0 R>> endobj
4 0 obj <</Filter[/FlateDecode/FlateDecode]/Length ${stream.length}>> stream
${stream.toString('latin1')}
endstream endobj
trailer <</Root 1 0 R>>`,
    'latin1',
  );
}

function inflatingZip(part: string) {
  const zip = Buffer.from(zipSync({ [part]: [deflatedSpaces(300), { level: 0 }] }));
  const directory = zip.lastIndexOf('PK\x01\x02');
  for (const method of [8, directory + 10]) zip.writeUInt16LE(8, method);
  for (const size of [22, directory + 24]) zip.writeUInt32LE(300 * MIB, size);
  return zip;
}

function billionPixels() {
  const png = twoColours(2, 2);
  png.writeUInt32BE(40_000, 16);
  png.writeUInt32BE(25_000, 20);
  png.writeUInt32BE(crc32(png.subarray(12, 29)), 29);
  return png;
}

function lockedPdf() {
  const key = () => `<${randomBytes(32).toString('hex')}>`;
  const lock = `/Encrypt <</Filter/Standard/V 1/R 2/P -4/O${key()}/U${key()}>> /ID[<01><01>] /Root`;
  return Buffer.from(smallPdf('Hidden').toString('latin1').replace('/Root', lock), 'latin1');
}

test('a damaged, locked or inflating file is one error that names the cause', async () => {
  const workbook = await writeXlsx({ sheets });
  const cases: [string, Uint8Array, string][] = [
    ['cut.xlsx', workbook.subarray(0, workbook.length / 2), 'is damaged'],
    ['hollow.docx', zipSync({ 'a.txt': strToU8('a') }), 'is damaged'],
    ['hollow.pptx', zipSync({ 'a.txt': strToU8('a') }), 'is damaged'],
    ['cut.pdf', smallPdf('A').subarray(0, 40), 'could not be read'],
    ['cut.png', twoColours(9, 9).subarray(0, 30), 'is damaged'],
    ['locked.pdf', lockedPdf(), 'locked with a password'],
    [
      'locked.xlsx',
      await writeXlsx({ sheets, encryption: { password: 'a', spinCount: 1 } }),
      'locked with a password',
    ],
    [
      'locked.odt',
      zipSync({ 'META-INF/manifest.xml': strToU8('<manifest:encryption-data/>') }),
      'locked with a password',
    ],
    ['inflates.docx', inflatingZip('word/document.xml'), 'limit of 200 MiB'],
    ['inflates.xlsx', inflatingZip('xl/workbook.xml'), 'limit of 200 MiB'],
    ['inflates.pdf', inflatingPdf(), 'more than 1024 MB of memory'],
    ['huge.png', billionPixels(), '40000×25000 pixels'],
    ['oversized.pdf', smallPdf('A'), 'limit of 50 MiB'],
  ];
  const run = await fileRun(Object.fromEntries(cases.map(([name, bytes]) => [name, bytes])));
  truncateSync(join(run.folder, 'oversized.pdf'), 51 * MIB);
  const before = process.memoryUsage.rss();
  for (const [path, , cause] of cases) {
    const refusal = await run.refusal('files.read', { path });
    expect(refusal).toContain(`${path} was not read`);
    expect(refusal).toContain(cause);
  }
  expect(process.memoryUsage.rss() - before).toBeLessThan(200 * MIB);

  run.put('fine.pdf', smallPdf('Fine'));
  expect(await run.text('fine.pdf')).toBe('Fine');
  expect((await run.finish()).status).toBe('completed');
}, 120_000);
