import { parse } from 'csv-parse/sync';
import { detectDelimiter } from 'hucre/csv';
import { InputError, messageOf } from '../../../src-shared/failure.ts';

export interface CsvTable {
  rows: string[][];
  delimiter: string;
}

/** Reads rows of any length, since people put titles above a table and notes below it. */
export function readCsv(text: string): CsvTable {
  const [hint = '', declared] = /^"?sep=(.)"?\r?\n/.exec(text) ?? [];
  const body = text.slice(hint.length);
  const delimiter = declared ?? detectDelimiter(body);
  try {
    const options = { relax_column_count: true, relax_quotes: true };
    const rows = parse(body, { ...options, delimiter, record_delimiter: ['\r\n', '\n', '\r'] });
    return { rows, delimiter };
  } catch (error) {
    throw new InputError('unreadable', `The CSV could not be read: ${messageOf(error)}`);
  }
}
