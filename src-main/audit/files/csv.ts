import { stringify } from 'csv-stringify/sync';

export type Cell = string | number | boolean | null | undefined;

/** A spreadsheet runs a cell that starts with one of these, even after blanks or in full width. */
const FORMULA = /^[\t\r\n]|^\s*[=+\-@\uff1d\uff0b\uff0d\uff20]/;

function asText(cell: Cell): string {
  return typeof cell === 'string' && FORMULA.test(cell) ? `'${cell}` : String(cell ?? '');
}

/** A table's lines. The mark at the start tells Excel that the file is UTF-8. */
export function* csvLines(
  columns: readonly string[],
  rows: Iterable<readonly Cell[]>,
): Generator<string> {
  yield `\ufeff${columns.join(',')}`;
  // Where a spreadsheet splits at semicolons or tabs, an unquoted one would start a new cell.
  for (const row of rows)
    yield stringify([row.map(asText)], { eof: false, quoted_match: /[;\t\r\n]/ });
}
