import { CsvError, parse } from 'csv-parse/sync';
import { InputError } from '../../../src-shared/failure.ts';
import type { JsonObject } from '../../../src-shared/json.ts';
import { readJsonLines, type Warn } from '../files/json-lines.ts';
import { damaged, type Input, type Line, readLines } from '../files/lines.ts';

const DELIMITERS = [',', ';', '\t', '|'];
/** How far down the first JSON line is looked for. */
const TITLE_LINES = 20;
const NEEDED = ['outcome', 'p_frozen'];
const MIXED_CASE = ['T_agent_minutes', 'C_usd', 'B_usd'];
const NUMERIC = new Set([
  ...NEEDED,
  ...MIXED_CASE,
  'final_toll',
  'toll_dollars_cents',
  'toll_days',
]);
const WHOLE = new Set(['T_agent_minutes', 'toll_dollars_cents']);

/** Around a table that was copied from a chat or an issue. */
const FENCE = /^```\w*\s*$/;

/** What a spreadsheet's user writes at the start of a row that sums up the others. */
const TOTALS = /^(grand |sub)?(totals?|sum|average|mean|count)\b(?![-_])/i;

/** `1,500` or `1.500`: fifteen hundred, or one and a half. */
const EITHER_WAY = /^-?[1-9]\d{0,2}[.,]\d{3}$/;

interface CsvRow {
  line: number;
  cells: Record<string, string>;
}

function columnOf(heading: string): string {
  const name = heading
    .trim()
    .toLowerCase()
    .replace(/[\s-]+/g, '_');
  return MIXED_CASE.find((column) => column.toLowerCase() === name) ?? name;
}

/** The header is the first line that names the needed columns. Whatever is above it is a title. */
function findHeader(input: Input, lines: Line[]): { index: number; delimiter: string } {
  for (const [index, { text }] of lines.entries()) {
    const delimiter = DELIMITERS.find((each) => {
      const columns = text.replaceAll('"', '').split(each).map(columnOf);
      return NEEDED.every((column) => columns.includes(column));
    });
    if (delimiter) return { index, delimiter };
  }
  const message = `${input.name} has no header with the columns ${NEEDED.join(' and ')}. Name the bench’s deals.csv or receipts.jsonl.`;
  throw new InputError('not_a_record', message);
}

function cellsOf(
  input: Input,
  lines: Line[],
  start: number,
  delimiter: string,
): { line: number; cells: string[] }[] {
  const records: { line: number; cells: string[] }[] = [];
  try {
    parse(
      lines
        .slice(start)
        .map(({ text }) => text)
        .join('\n'),
      {
        delimiter,
        trim: true,
        relax_quotes: true,
        relax_column_count: true,
        skip_records_with_empty_values: true,
        on_record(cells, { lines: line }) {
          records.push({ line: start + line, cells });
          return null;
        },
      },
    );
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    throw damaged(
      input,
      (records.at(-1)?.line ?? start) + 1,
      'a quoted cell is not closed properly.',
    );
  }
  return records;
}

function csvRows(input: Input, lines: Line[]): CsvRow[] {
  const { index, delimiter } = findHeader(input, lines);
  const [header, ...records] = cellsOf(input, lines, index, delimiter);
  const columns = header?.cells.map(columnOf) ?? [];
  const twice = columns.find((column, at) => column && columns.indexOf(column) < at);
  if (twice) throw damaged(input, index + 1, `the column ${twice} is there twice. Remove one.`);
  const width = columns.findLastIndex(Boolean) + 1;
  return records
    .filter(({ cells }) => cells.map(columnOf).join() !== columns.join())
    .map(({ line, cells }) => {
      const label = cells.find((cell, at) => cell && (at === 0 || !NUMERIC.has(columns[at] ?? '')));
      const hasNoId = columns.includes('deal_id') && !cells[columns.indexOf('deal_id')];
      if (TOTALS.test(label ?? '') || (hasNoId && !label))
        throw damaged(input, line, 'it is a row of totals, not a deal. Remove it.');
      if (cells.length < width || cells.slice(columns.length).some(Boolean))
        throw damaged(input, line, `it has ${cells.length} cells where the header has ${width}.`);
      return {
        line,
        cells: Object.fromEntries(columns.map((column, at) => [column, cells[at] ?? ''])),
      };
    });
}

/** A figure without a spreadsheet's dress: a currency sign, grouping spaces, its own minus. */
function bare(cell: string): string {
  return cell
    .normalize('NFKC')
    .replace(/[\s$']/g, '')
    .replace('\u2212', '-');
}

/** The file's decimal mark, by the figures that can be read only one way. */
function decimalMarkOf(rows: CsvRow[]): string | undefined {
  for (const { cells } of rows) {
    for (const column of NUMERIC) {
      const figure = bare(cells[column] ?? '');
      const mark = /^-?\d*(?:[.,]\d+)?([.,])\d+%?$/.exec(figure)?.[1];
      const isOnce = mark && figure.indexOf(mark) === figure.lastIndexOf(mark);
      if (isOnce && !EITHER_WAY.test(figure)) return mark;
    }
  }
  return undefined;
}

function withPlainFigures(input: Input, rows: CsvRow[]): JsonObject[] {
  const fileMark = decimalMarkOf(rows);
  const plain = (column: string, cell: string, line: number): string => {
    const [, figure, percent] = /^(-?[\d.,]+)(%?)$/.exec(bare(cell)) ?? [];
    if (figure === undefined) return cell;
    let mark = /[.,](?=\d*$)/.exec(figure)?.[0];
    if (/^-?[1-9]\d{0,2}([.,])\d{3}(\1\d{3})+$/.test(figure)) mark = undefined;
    else if (EITHER_WAY.test(figure)) {
      if (!fileMark && !WHOLE.has(column) && mark === ',')
        throw damaged(
          input,
          line,
          `${column} is "${cell}", which can be read two ways. Write it with a decimal point and no grouping.`,
        );
      mark = fileMark ?? (WHOLE.has(column) ? undefined : mark);
    }
    const grouping = mark === '.' ? /,(?=\d{3})/g : mark === ',' ? /\.(?=\d{3})/g : /[.,]/g;
    return figure.replace(grouping, '').replace(',', '.') + (percent ? 'e-2' : '');
  };
  return rows.map(({ line, cells }) => {
    for (const column of NUMERIC)
      if (cells[column]) cells[column] = plain(column, cells[column], line);
    return cells;
  });
}

/** The rows of a `deals.csv` or a `receipts.jsonl`, told apart by content and read as people save them. */
export async function readRows(input: Input, warn: Warn): Promise<JsonObject[]> {
  const lines: Line[] = [];
  for await (const { number, text } of readLines(input))
    lines.push({ number, text: FENCE.test(text) ? '' : text });
  if (lines.every(({ text }) => text.trim() === '')) return [];
  if (!lines.slice(0, TITLE_LINES).some(({ text }) => /^\s*\{/.test(text)))
    return withPlainFigures(input, csvRows(input, lines));
  const rows: JsonObject[] = [];
  for await (const { number, value } of readJsonLines(input, warn, lines)) {
    if (!('deal_id' in value || 'outcome' in value || 'is_scored' in value))
      throw damaged(
        input,
        number,
        'it is not a row of the public record. Name the bench’s deals.csv or receipts.jsonl.',
      );
    rows.push(value);
  }
  return rows;
}
