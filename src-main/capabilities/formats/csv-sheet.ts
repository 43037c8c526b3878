// A CSV as a sheet, with its numbers as numbers and its dates as dates. What could be read in two
// ways stays text, and is reported.
import { cellRef } from 'hucre';
import { readCsv } from './csv.ts';
import type { CellSpec, SheetSpec } from './workbook-spec.ts';

type DecimalMark = '.' | ',';
type DateOrder = 'day-first' | 'month-first';

/** A spreadsheet keeps this many digits, so a longer number is a card or an account. */
const MOST_DIGITS = 15;

const AMOUNT =
  /^(?<open>\()?(?<sign>[-−+])?(?<before>\p{Sc})?\s?(?<late>-)?(?<digits>\d(?:[\d.,'’\s]*\d)?)(?<power>[eE][+-]\d{1,2})?\s?(?<after>\p{Sc}|%)?(?<last>-)?(?<close>\))?$/u;

const DIGITS: Record<DecimalMark, RegExp> = {
  '.': /^(0|[1-9]\d*|[1-9]\d{0,2}(?:[,'’\s]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.(\d+))?$/,
  ',': /^(0|[1-9]\d*|[1-9]\d{0,2}(?:[.'’\s]\d{3})+)(?:,(\d+))?$/,
};

const ISO_DATE = /^(\d{4})[-/](\d\d?)[-/](\d\d?)(?:[T ](\d\d:\d\d(?::\d\d)?))?$/;
const LOCAL_DATE = /^(\d\d?)([-/.])(\d\d?)\2(\d{4})(?: (\d\d:\d\d(?::\d\d)?))?$/;

const NAMED_DATE = /^(\d\d?)[ -]([a-z]{3,9})[ -](\d{4})$/i;
const MONTHS =
  'january february march april may june july august september october november december';
const FULL_WIDTH = /[\uff01-\uff5e]/g;

function asNumber(text: string, mark: DecimalMark): CellSpec | undefined {
  const {
    open,
    close,
    sign,
    before,
    late,
    last,
    digits = '',
    power = '',
    after,
  } = AMOUNT.exec(text)?.groups ?? {};
  const [, whole, fraction = ''] = DIGITS[mark].exec(digits) ?? [];
  if (whole === undefined || !open !== !close) return undefined;
  const bare = whole.replace(/\D/g, '');
  const isPhoneNumber =
    bare.length > 6 && !fraction && !before && !after && (sign === '+' || whole.includes(' '));
  if (bare.length > MOST_DIGITS || isPhoneNumber) return undefined;
  const isNegative = open ?? late ?? last ?? (sign && sign !== '+');
  const number = Number(`${isNegative ? '-' : ''}${bare}.${fraction}0${power}`);
  if (power) return { value: number };
  const decimals = fraction && `.${'0'.repeat(Math.min(fraction.length, 10))}`;
  if (after === '%')
    return { value: Number((number / 100).toPrecision(15)), format: `0${decimals}%` };
  const pattern = `${bare === whole && !before && !after ? '0' : '#,##0'}${decimals}`;
  const format = `${before ? `"${before}"` : ''}${pattern}${after ? `" ${after}"` : ''}`;
  return format === '0' ? { value: number } : { value: number, format };
}

function dateCell(year = '', month = '', day = '', time?: string): CellSpec | undefined {
  const date = `${year}-${month.padStart(2, '0')}-${day.padStart(2, '0')}`;
  const moment = new Date(`${date}T${time ?? '00:00'}Z`);
  const exists = moment.getUTCFullYear() >= 1900 && moment.toISOString().startsWith(date);
  return exists ? { date: time ? `${date}T${time}` : date } : undefined;
}

function asDate(text: string, order: DateOrder): CellSpec | undefined {
  const iso = ISO_DATE.exec(text);
  if (iso) return dateCell(iso[1], iso[2], iso[3], iso[4]);
  const [, day, name = '?', namedYear] = NAMED_DATE.exec(text) ?? [];
  const month = MONTHS.split(' ').findIndex((each) => each.startsWith(name.toLowerCase())) + 1;
  if (month > 0) return dateCell(namedYear, String(month), day);
  const [, first, separator, second, year, time] = LOCAL_DATE.exec(text) ?? [];
  if (!year) return undefined;
  if (order === 'day-first') return dateCell(year, second, first, time);
  // Nobody writes the month first with dots.
  return separator === '.' ? undefined : dateCell(year, first, second, time);
}

/** Of two conventions, the one that alone can read some of the texts, if the other can read none alone. */
function conventionOf<Name>(
  texts: string[],
  names: readonly [Name, Name],
  read: (text: string, name: Name) => CellSpec | undefined,
): Name | undefined {
  const shown = names.filter((name, index) =>
    texts.some((text) => read(text, name) && !read(text, names[1 - index] as Name)),
  );
  return shown.length === 1 ? shown[0] : undefined;
}

const MARKS = ['.', ','] as const;
const ORDERS = ['day-first', 'month-first'] as const;

export function csvSheet(text: string, name: string): { sheet: SheetSpec; problems: string[] } {
  const { rows, delimiter } = readCsv(text);
  const trimmed = rows.map((row) =>
    row.map((each) => each.replace(FULL_WIDTH, (wide) => wide.normalize('NFKC')).trim()),
  );
  const width = rows.reduce((widest, row) => Math.max(widest, row.length), 0);
  const all = trimmed.flat();
  // Where commas part the fields, a point is the decimal mark unless the file shows otherwise.
  const fileMark = conventionOf(all, MARKS, asNumber) ?? (delimiter === ',' ? '.' : undefined);
  const fileOrder = conventionOf(all, ORDERS, asDate);
  const columns = Array.from({ length: width }, (_, c) => {
    const texts = trimmed.map((row) => row[c] ?? '');
    const mark = conventionOf(texts, MARKS, asNumber) ?? fileMark;
    const order = conventionOf(texts, ORDERS, asDate) ?? fileOrder;
    return { marks: mark ? [mark] : MARKS, orders: order ? [order] : ORDERS };
  });

  const problems = new Map<number, string>();
  const cells = trimmed.map((row, r) =>
    row.map((field, c): CellSpec => {
      const { marks = MARKS, orders = ORDERS } = columns[c] ?? {};
      const readings = [
        ...marks.map((mark) => asNumber(field, mark)),
        ...orders.map((order) => asDate(field, order)),
      ].filter((reading) => reading !== undefined);
      const [first, second = first] = readings;
      if (first && first.value === second?.value && first.date === second?.date) return first;
      if (first && !problems.has(c)) {
        const fix = first.date ? 'Write dates as 2027-02-03' : 'Write numbers as 1234.5';
        const place = `${cellRef(r, c)} (${field})`;
        problems.set(c, `${place} can be read in two ways, so it and its like stay text. ${fix}.`);
      }
      return { value: field === '' ? null : (rows[r]?.[c] ?? '').trim().slice(0, 32_767) };
    }),
  );

  const filled = cells.map((row) => row.filter(({ value }) => value !== null));
  const header = filled.findIndex((row) => row.length > width / 2);
  const isHeader = filled[header]?.every(({ value }) => typeof value === 'string');
  const sheetName =
    name
      .replace(/[\\/?*[\]:']/g, ' ')
      .slice(0, 31)
      .trim() || 'Sheet1';
  return {
    sheet: {
      name: sheetName,
      header_row: isHeader ? header + 1 : 0,
      columns: [],
      rows: cells,
      charts: [],
    },
    problems: [...problems.values()],
  };
}
