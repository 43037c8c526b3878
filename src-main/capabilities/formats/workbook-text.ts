// Reading xlsx, ods and xls files.
import { stringify } from 'csv-stringify/sync';
import {
  cellRef,
  type CellValue,
  colToLetter,
  dateToSerial,
  read,
  type Sheet,
  type Workbook,
} from 'hucre';
import { decodeText } from '../../../src-shared/decode-text.ts';
import { InputError } from '../../../src-shared/failure.ts';
import { damaged, LOCKED, openArchive } from './archive.ts';
import { readCsv } from './csv.ts';

export interface Table {
  name: string;
  rows: string[][];
  totalRows: number;
}

/** A time of day is stored as a moment of the day on which a workbook's calendar starts. */
const FIRST_REAL_DAY = Date.UTC(1900, 0, 1);

const ODS_TIME = /^PT(\d+)H(\d\d)M(\d\d)S$/;

const clockTime = (_: string, hours: string, minutes: string, seconds: string): string =>
  `${hours}:${minutes}${seconds === '00' ? '' : `:${seconds}`}`;

const holdsStream = (bytes: Buffer, name: string): boolean =>
  bytes.includes(Buffer.from(name, 'utf16le'));

/** Hours that run past a day, times of day and codes padded with zeros are told only by their format. */
function asFormatted(value: CellValue, format: string, is1904: boolean): CellValue {
  if (typeof value === 'number' && /^00+$/.test(format) && Number.isInteger(value) && value >= 0)
    return String(value).padStart(format.length, '0');
  if (!(value instanceof Date)) return value;
  const days = dateToSerial(value, is1904);
  if (!/\[(h+|m+|s+)\]/i.test(format) && !(days >= 0 && days < 1)) return value;
  const seconds = Math.round(Math.abs(days) * 86_400);
  const parts = [seconds / 3600, (seconds / 60) % 60, seconds % 60];
  const clock = parts.map((part) => String(Math.floor(part)).padStart(2, '0')).join(':');
  return `${days < 0 ? '-' : ''}${clock.replace(/:00$/, '')}`;
}

function withFormats({ sheets, dateSystem }: Workbook): Sheet[] {
  for (const { rows, cells } of sheets) {
    for (const [place, { style }] of cells ?? []) {
      const [r = 0, c = 0] = place.split(',').map(Number);
      const row = rows[r];
      if (row && style?.numFmt)
        row[c] = asFormatted(row[c] ?? null, style.numFmt, dateSystem === '1904');
    }
  }
  return sheets;
}

async function readSheets(bytes: Uint8Array): Promise<Sheet[]> {
  const file = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  if (file.toString('latin1', 0, 2) === 'PK') openArchive(bytes);
  else if (holdsStream(file, 'EncryptedPackage')) throw new InputError('unreadable', LOCKED);
  else if (!holdsStream(file, 'Workbook')) {
    const problem = 'It is in an old Office format. Ask for it as .docx, .pptx or PDF.';
    throw new InputError('unreadable', problem);
  }
  try {
    return withFormats(await read(bytes, { readStyles: true }));
  } catch (error) {
    const span = /Sheet .* spans \d+ rows x \d+ columns/.exec(String(error))?.[0];
    if (span) {
      const problem = `${span}, which is over the limit of 20 million cells. Ask for it as CSV, or without its far-off cells.`;
      throw new InputError('file-too-large', problem);
    }
    throw /encrypt|password/i.test(String(error))
      ? new InputError('unreadable', LOCKED)
      : damaged();
  }
}

function valueText(value: CellValue | undefined): string {
  if (Number.isSafeInteger(value)) return String(value);
  if (typeof value === 'number') return String(Number(value.toPrecision(15)));
  if (!(value instanceof Date)) return String(value ?? '').replace(ODS_TIME, clockTime);
  if (Number.isNaN(value.getTime())) return '#VALUE!';
  const moment = new Date(Math.round(value.getTime() / 1000) * 1000);
  const [day = '', time = ''] = moment.toISOString().split(/T|(?::00)?\.000Z/);
  if (moment.getTime() < FIRST_REAL_DAY) return time;
  return time === '00:00' ? day : `${day} ${time}`;
}

function withoutEmptyEnd<Item>(items: Item[], isEmpty: (item: Item) => boolean): Item[] {
  return items.slice(0, items.findLastIndex((item) => !isEmpty(item)) + 1);
}

function valuesOf({ rows }: Sheet): string[][] {
  const texts = rows.map((row) => Array.from(row, valueText));
  return withoutEmptyEnd(texts, (row) => row.every((text) => text === ''));
}

function sheetText(sheet: Sheet): string {
  // A formula that was filled over a range is stored only in the first of its cells.
  const firstCells = new Map<number, string>();
  const rows = sheet.rows.map((row, r) => {
    const texts = Array.from(row, (value, c) => {
      const { formula, formulaSharedIndex: shared, comment } = sheet.cells?.get(`${r},${c}`) ?? {};
      if (formula && shared !== undefined) firstCells.set(shared, cellRef(r, c));
      const first = shared === undefined ? undefined : firstCells.get(shared);
      const source = formula ? `{=${formula}}` : first && `{filled from ${first}}`;
      const parts = [valueText(value), source, comment && `[${comment.text}]`];
      return parts.filter(Boolean).join(' ').replace(/\r?\n/g, '\\n').replaceAll('|', '\\|');
    });
    return withoutEmptyEnd(texts, (text) => text === '');
  });
  const width = rows.reduce((widest, row) => Math.max(widest, row.length), 0);
  const hidden = sheet.hidden || sheet.veryHidden ? ', hidden' : '';
  const height = rows.findLastIndex((row) => row.length > 0) + 1;
  return [
    `--- Sheet ${JSON.stringify(sheet.name)} (${height} ${height === 1 ? 'row' : 'rows'}${hidden}) ---`,
    ['row', ...Array.from({ length: width }, (_, column) => colToLetter(column))].join(' | '),
    ...rows.flatMap((row, r) => (row.length > 0 ? [r + 1, ...row].join(' | ') : [])),
  ].join('\n');
}

/** One text for each sheet: numbered rows of values, each formula in braces after its value. */
export async function workbookText({ bytes }: { bytes: Uint8Array }): Promise<string[]> {
  return (await readSheets(bytes)).map(sheetText);
}

/** The values of one sheet, counted from 1, as CSV; and the names of all. */
export async function sheetAsCsv({
  bytes,
  sheet,
}: {
  bytes: Uint8Array;
  sheet: number;
}): Promise<{ csv: string; sheets: string[] }> {
  const sheets = await readSheets(bytes);
  const wanted = sheets[sheet - 1];
  if (!wanted) throw new InputError('no-such-page', `The workbook ends at sheet ${sheets.length}.`);
  // A spreadsheet that opens the CSV would run a text that starts as a formula does.
  const rows = valuesOf(wanted).map((row) =>
    row.map((text) => (/^([=@]|[+-].*[(|])/.test(text) ? `'${text}` : text)),
  );
  return { csv: stringify(rows), sheets: sheets.map(({ name }) => name) };
}

/** The first rows of each sheet, as text. */
export async function tables({
  bytes,
  type,
  maxRows,
}: {
  bytes: Uint8Array;
  type: 'csv' | 'workbook';
  maxRows: number;
}): Promise<Table[]> {
  const whole =
    type === 'csv'
      ? [{ name: '', rows: readCsv((await decodeText(bytes)) ?? '').rows }]
      : (await readSheets(bytes)).map((sheet) => ({ name: sheet.name, rows: valuesOf(sheet) }));
  return whole.map(({ name, rows }) => ({
    name,
    rows: rows.slice(0, maxRows),
    totalRows: rows.length,
  }));
}
