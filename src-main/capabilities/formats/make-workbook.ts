import {
  type Cell,
  cellRef,
  type CellStyle,
  type CellValue,
  formatValue,
  parseCellRef,
  type SheetChart,
  type WriteSheet,
  writeXlsx,
} from 'hucre';
import { csvSheet } from './csv-sheet.ts';
import { computeFormulas, dateOf, storedFormula } from './formulas.ts';
import { type CellSpec, readWorkbookSpec, type SheetSpec } from './workbook-spec.ts';

export interface MadeWorkbook {
  bytes: Uint8Array;
  sheets: { name: string; rows: number }[];
  /** The results of the first formulas, by their cells. */
  computed: Record<string, CellValue>;
  problems: string[];
}

type Results = ReadonlyMap<CellSpec, string | number | boolean>;

const NARROWEST_COLUMN = 9;
const WIDEST_COLUMN = 60;
const CHART_SIZE = { rows: 16, columns: 8 };
const MOST_RESULTS_SHOWN = 40;

function isFigure(cell: CellSpec = {}, results: Results): boolean {
  return cell.date !== undefined || typeof (results.get(cell) ?? cell.value) === 'number';
}

/** A heading stands on the side of its column that the values do. */
function headerOver(below: CellSpec | undefined, results: Results): CellSpec {
  return { bold: true, fill: 'E8ECF4', align: isFigure(below, results) ? 'right' : undefined };
}

/** With `indented`, a text keeps clear of the figures that end at its left edge. */
function styleOf(cell: CellSpec, indented: boolean): CellStyle {
  const { format, date, bold, italic, size = 11, color, fill, align, wrap } = cell;
  const dateFormat = date && (date.includes('T') ? 'yyyy-mm-dd hh:mm' : 'yyyy-mm-dd');
  return {
    numFmt: format ?? dateFormat,
    font: { name: 'Calibri', size, bold, italic, color: color ? { rgb: color } : undefined },
    fill: fill ? { type: 'pattern', pattern: 'solid', fgColor: { rgb: fill } } : undefined,
    alignment: {
      wrapText: wrap,
      ...(indented && !align ? { horizontal: 'left', indent: 1 } : { horizontal: align }),
    },
  };
}

function chartsOf({ charts }: SheetSpec, tableWidth: number): SheetChart[] {
  return charts.map(({ type, title, categories, series, at }, index) => {
    const from = at ? parseCellRef(at) : { row: index * CHART_SIZE.rows + 1, col: tableWidth + 1 };
    const to = { row: from.row + CHART_SIZE.rows - 1, col: from.col + CHART_SIZE.columns };
    return {
      type,
      title,
      series: series.map((each) => ({ ...each, categories })),
      anchor: { from, to },
      axes: {
        x: { minorTickMark: 'none' },
        y: { minorTickMark: 'none', gridlines: { major: true } },
      },
      legend: series.length > 1 || type === 'pie' || type === 'doughnut' ? 'bottom' : false,
    };
  });
}

function toSheet(sheet: SheetSpec, results: Results): WriteSheet {
  const cells = new Map<string, Partial<Cell>>();
  const widths: number[] = [];
  const firstRow = sheet.rows[sheet.header_row] ?? [];
  const rows = sheet.rows.map((row, r) => {
    // A title or a note that stands alone runs on over the empty cells beside it.
    const setsWidths =
      row.filter(({ value, formula, date }) => formula ?? date ?? value).length > 1;
    return row.map((given, c) => {
      const inherited =
        r + 1 === sheet.header_row
          ? headerOver(firstRow[c], results)
          : r >= sheet.header_row && sheet.columns[c];
      const cell = { ...inherited, ...given };
      const result = results.get(given);
      const value = result ?? (cell.date ? dateOf(cell.date) : (cell.value ?? null));
      const style = styleOf(cell, typeof value === 'string' && isFigure(firstRow[c - 1], results));
      const formula = cell.formula && storedFormula(cell.formula, result ?? '', cellRef(r, c));
      cells.set(`${r},${c}`, { value, style, ...formula });
      const shown = value === null ? '' : formatValue(value, style.numFmt ?? 'General');
      widths[c] = Math.max(widths[c] ?? NARROWEST_COLUMN, setsWidths ? shown.length + 3 : 0);
      return value;
    });
  });
  return {
    name: sheet.name,
    rows,
    cells,
    columns: widths.map((width, c) => ({
      width: sheet.columns[c]?.width ?? Math.min(width, WIDEST_COLUMN),
    })),
    freezePane: sheet.header_row > 0 ? { rows: sheet.header_row } : undefined,
    pageSetup: { fitToPage: true, fitToWidth: 1, fitToHeight: 0 },
    charts: chartsOf(sheet, widths.length),
  };
}

/** The smallest sheets come first, since that is where totals stand. */
function firstResults(sheets: SheetSpec[], results: Results): MadeWorkbook['computed'] {
  const entries = sheets
    .toSorted((a, b) => a.rows.length - b.rows.length)
    .flatMap(({ name, rows }) =>
      rows.flatMap((row, r) =>
        row.flatMap((cell, c) =>
          cell.formula ? [[`${name}!${cellRef(r, c)}`, results.get(cell)]] : [],
        ),
      ),
    );
  return Object.fromEntries(entries.slice(0, MOST_RESULTS_SHOWN)) as MadeWorkbook['computed'];
}

function textsThatLookLikeFormulas(sheets: SheetSpec[]): string[] {
  return sheets.flatMap(({ name, rows }) => {
    const looksSo = ({ value, formula }: CellSpec): boolean => !formula && /^=/.test(String(value));
    const r = rows.findIndex((row) => row.some(looksSo));
    if (r < 0) return [];
    const address = `${name}!${cellRef(r, rows[r]?.findIndex(looksSo) ?? 0)}`;
    return `${address} starts with = and stays text. Only {"formula": …} in a JSON workbook makes a formula.`;
  });
}

/** An xlsx file from a JSON workbook, or from a CSV, whose one sheet is called `name`. */
export async function makeWorkbook(source: {
  text: string;
  type: 'json' | 'csv';
  name: string;
}): Promise<MadeWorkbook> {
  const fromCsv = source.type === 'csv' ? csvSheet(source.text, source.name) : undefined;
  const sheets = fromCsv ? [fromCsv.sheet] : readWorkbookSpec(source.text);
  const results: Results = fromCsv ? new Map() : computeFormulas(sheets);
  return {
    bytes: await writeXlsx({ sheets: sheets.map((sheet) => toSheet(sheet, results)) }),
    sheets: sheets.map(({ name, rows }) => ({ name, rows: rows.length })),
    computed: firstResults(sheets, results),
    problems: [...(fromCsv?.problems ?? []), ...textsThatLookLikeFormulas(sheets)],
  };
}
