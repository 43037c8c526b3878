// The JSON that a model writes to describe a workbook.
import { z } from 'zod';
import { InputError, messageOf } from '../../../src-shared/failure.ts';
import { describeIssues } from '../../runtime/capability.ts';

const MOST_ROWS = 1_048_576;
const MOST_COLUMNS = 16_384;
const MOST_NAMED_FAULTS = 5;

const colour = z
  .string()
  .regex(/^#?[0-9a-f]{6}$/i, 'Give a colour as #RRGGBB')
  .transform((hex) => hex.replace('#', '').toUpperCase());

const style = {
  format: z.string().optional(),
  bold: z.boolean().optional(),
  italic: z.boolean().optional(),
  size: z.number().min(6).max(72).optional(),
  color: colour.optional(),
  fill: colour.optional(),
  align: z.enum(['left', 'center', 'right']).optional(),
  wrap: z.boolean().optional(),
};

const value = z.union([z.string().max(32_767), z.number(), z.boolean(), z.null()]);

const cell = z.preprocess(
  (given) => (typeof given === 'object' && given !== null ? given : { value: given }),
  z.strictObject({
    value: value.optional(),
    formula: z
      .string()
      .transform((formula) => formula.trim().replace(/^=/, ''))
      .pipe(z.string().min(1).max(8000))
      .optional(),
    date: z
      .union([z.iso.date(), z.iso.datetime({ local: true })], 'Give a date as 2027-02-03')
      .optional(),
    ...style,
  }),
);

const chart = z.strictObject({
  type: z.enum(['column', 'bar', 'line', 'area', 'pie', 'doughnut', 'scatter']),
  title: z.string().optional(),
  categories: z.string().optional(),
  series: z.array(z.strictObject({ name: z.string().optional(), values: z.string() })).min(1),
  at: z
    .string()
    .regex(/^[A-Z]{1,3}[1-9]\d*$/, 'Name a cell, such as E2')
    .optional(),
});

const sheet = z.strictObject({
  name: z
    .string()
    .regex(
      /^(?!')[^\\/?*[\]:]{1,31}(?<!')$/,
      'A name has 1 to 31 characters, and none of \\/?*[]:',
    ),
  header_row: z.int().min(0).default(1),
  columns: z
    .array(z.strictObject({ width: z.number().min(1).max(255).optional(), ...style }))
    .default([]),
  rows: z.array(z.array(cell).max(MOST_COLUMNS)).max(MOST_ROWS),
  charts: z.array(chart).default([]),
});

const workbook = z.strictObject({
  sheets: z
    .array(sheet)
    .min(1)
    .refine(
      (sheets) => new Set(sheets.map(({ name }) => name.toLowerCase())).size === sheets.length,
      'Two sheets have the same name',
    ),
});

export type CellSpec = z.output<typeof cell>;
export type SheetSpec = z.output<typeof sheet>;

const SHAPE =
  'A workbook is {"sheets":[{"name","rows":[[cell]],"header_row"?,"columns"?:[{width,format}],' +
  '"charts"?:[{type,title,categories,series:[{name,values}],at}]}]}. A cell is a value, or ' +
  '{value|formula|date,format,bold,italic,size,color,fill,align,wrap}.';

export function readWorkbookSpec(text: string): SheetSpec[] {
  let given: unknown;
  try {
    given = JSON.parse(text);
  } catch (error) {
    throw new InputError('bad-workbook', `It is not valid JSON: ${messageOf(error)}`);
  }
  const parsed = workbook.safeParse(given);
  if (parsed.success) return parsed.data.sheets;
  const first = new z.ZodError(parsed.error.issues.slice(0, MOST_NAMED_FAULTS));
  throw new InputError('bad-workbook', `${describeIssues(first)}. ${SHAPE}`);
}
