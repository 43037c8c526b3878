// Computing a workbook's formulas, and writing them so that Excel and LibreOffice compute the same.
import { readFileSync } from 'node:fs';
import { initSync, Model } from '@ironcalc/wasm';
import { type Cell, cellRef } from 'hucre';
import { InputError } from '../../../src-shared/failure.ts';
import type { CellSpec, SheetSpec } from './workbook-spec.ts';

type Result = string | number | boolean;

/** As Excel's TYPE function numbers them. */
const CELL_TYPES = { number: 1, boolean: 4, error: 16 };
const ALL_DIGITS = '0.00000000000000E+00';
const DAY_MS = 86_400_000;
const SERIAL_OF_1970 = 25_569;

/** In a file, the functions that came after Excel 2007 carry a prefix. */
const NEWER_FUNCTION =
  /(?<![\w.])(IFS|IFNA|SWITCH|XOR|MAXIFS|MINIFS|CONCAT|TEXTJOIN|TEXTBEFORE|TEXTAFTER|XLOOKUP|XMATCH|UNIQUE|SORTBY|SEQUENCE|DAYS|ISOWEEKNUM|ISFORMULA|FORMULATEXT|NUMBERVALUE|UNICHAR|UNICODE|RRI|PDURATION|(?!(?:NETWORKDAYS|WORKDAY|ERROR|ISO)\.)[A-Z]+(?:\.[A-Z0-9]+)+)\(/gi;

const TAKES_RANGES =
  /^(SUM|SUMPRODUCT|PRODUCT|(SUM|COUNT|AVERAGE|MAX|MIN)IFS?|COUNT(A|BLANK)?|AVERAGE|MEDIAN|MAX|MIN|LARGE|SMALL|RANK.*|STDEV.*|VAR.*|PERCENTILE.*|QUARTILE.*|SUBTOTAL|[VHX]?LOOKUP|INDEX|X?MATCH|ROWS|COLUMNS|NPV|IRR|TEXTJOIN|CONCAT|CORREL)$/i;

const QUOTED = /("(?:[^"]|"")*"|'(?:[^']|'')*')/;

export function dateOf(iso: string): Date {
  return new Date(iso.includes('T') && !iso.endsWith('Z') ? `${iso}Z` : iso);
}

function inputOf({ value, formula, date }: CellSpec): string | undefined {
  if (formula) return `=${formula}`;
  if (date) return String(dateOf(date).getTime() / DAY_MS + SERIAL_OF_1970);
  // The apostrophe keeps a text from being taken for a number or a formula.
  if (typeof value === 'string') return value ? `'${value}` : undefined;
  return value == null ? undefined : String(value);
}

/** True if it works on a range cell by cell, which a file must declare or it is done for one cell. */
function worksOnArrays(formula: string): boolean {
  const bare = formula.replace(new RegExp(QUOTED, 'g'), 'x').replace(/\s/g, '');
  const calls: string[] = [];
  for (const match of bare.matchAll(/([\w.]*)\(|\)|[\w!$.]+:[\w$]+/g)) {
    const [token, call] = match;
    if (call !== undefined) calls.push(call);
    else if (token === ')') calls.pop();
    else {
      const around = `${bare[match.index - 1]}${bare[match.index + token.length]}`;
      if (!/^[(,][,)]$/.test(around) || !TAKES_RANGES.test(calls.at(-1) ?? '')) return true;
    }
  }
  return false;
}

/** The fields that store a formula with its result. */
export function storedFormula(formula: string, result: Result, address: string): Partial<Cell> {
  const prefixed = formula
    .split(QUOTED)
    .map((part, index) =>
      index % 2 === 1
        ? part
        : part
            .replace(NEWER_FUNCTION, (call) => `_xlfn.${call.toUpperCase()}`)
            .replace(/(?<![\w.])(FILTER|SORT)\(/gi, (call) => `_xlfn._xlws.${call.toUpperCase()}`),
    )
    .join('');
  return {
    formula: prefixed,
    formulaResult: result,
    ...(worksOnArrays(formula) && { formulaType: 'array', formulaRef: address }),
  };
}

function resultOf(model: Model, sheet: number, row: number, column: number): Result {
  const type = model.getCellType(sheet, row, column);
  if (type === CELL_TYPES.number)
    model.updateRangeStyle({ sheet, row, column, width: 1, height: 1 }, 'num_fmt', ALL_DIGITS);
  const text = model.getFormattedCellValue(sheet, row, column);
  if (type === CELL_TYPES.error) {
    const cause = {
      '#NAME?': 'it names an unknown function or range',
      '#ERROR!': 'it is not written as Excel takes it in English, with commas between arguments',
      '#CIRC!': 'it depends on itself',
    }[text];
    throw new Error(cause ?? `it gives ${text}`);
  }
  const shape = model.getCellArrayStructure(sheet, row, column);
  if (typeof shape === 'object' && 'DynamicAnchor' in shape && Math.max(...shape.DynamicAnchor) > 1)
    throw new Error('it spills into other cells; give each cell its own formula');
  if (type === CELL_TYPES.number) return Number(text);
  return type === CELL_TYPES.boolean ? text === 'TRUE' : text;
}

function fill(model: Model, sheets: SheetSpec[]): void {
  model.pauseEvaluation();
  // A new sheet gets a name such as Sheet2, which another of these may want.
  sheets.forEach((_, index) => {
    if (index > 0) model.newSheet();
    model.renameSheet(index, `~${index}`);
  });
  sheets.forEach(({ name }, index) => model.renameSheet(index, name));
  for (const [sheet, { rows }] of sheets.entries()) {
    for (const [r, row] of rows.entries()) {
      for (const [c, cell] of row.entries()) {
        const input = inputOf(cell);
        if (input !== undefined) model.setUserInput(sheet, r + 1, c + 1, input);
      }
    }
  }
  model.evaluate();
}

/** The result of every cell that has a formula. A workbook in which one fails is refused. */
export function computeFormulas(sheets: SheetSpec[]): Map<CellSpec, Result> {
  initSync({ module: readFileSync(new URL(import.meta.resolve('@ironcalc/wasm/wasm_bg.wasm'))) });
  const model = new Model('workbook', 'en', 'UTC', 'en');
  const results = new Map<CellSpec, Result>();
  const faults: string[] = [];
  try {
    fill(model, sheets);
    for (const [sheet, { name, rows }] of sheets.entries()) {
      for (const [r, row] of rows.entries()) {
        for (const [c, cell] of row.entries()) {
          try {
            if (cell.formula) results.set(cell, resultOf(model, sheet, r + 1, c + 1));
          } catch (error) {
            faults.push(`${name}!${cellRef(r, c)} (=${cell.formula}): ${(error as Error).message}`);
          }
        }
      }
    }
  } finally {
    model.free();
  }
  if (faults.length === 0) return results;
  const named = faults.slice(0, 5).join('. ');
  throw new InputError('bad-formula', `Formulas that fail: ${faults.length}. ${named}.`);
}
