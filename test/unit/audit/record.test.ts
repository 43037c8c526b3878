import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { stringify } from 'csv-stringify/sync';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { csvLines } from '../../../src-main/audit/files/csv.ts';
import { judgeRow, tollOf } from '../../../src-main/audit/record/judge-row.ts';
import { numberOf, roundHalfEven } from '../../../src-main/audit/record/numbers.ts';
import { readRows } from '../../../src-main/audit/record/read-rows.ts';
import { scoreRows } from '../../../src-main/audit/record/score.ts';
import { oddsBins } from '../../../src-main/audit/record/view.ts';
import { readRecord } from '../../../src-main/audit/record/open-record.ts';
import { InputError } from '../../../src-shared/failure.ts';
import { inputOf, jsonLines, recordRow, WORKED_ROWS } from '../../support/audit.ts';
import { scratchFolder } from '../../support/scratch.ts';

const WORKED_BOARD = {
  schema_version: 'toll-bench.public.v2',
  toll_formula_version: 'time-cost.v3',
  row_count: 4,
  scored_row_count: 3,
  by_agent: { Wren: { n: 2, S: 0.5, R: 0.2 }, Moth: { n: 1, S: 1, R: 0.25 } },
  by_model: { 'm-1': { n: 3, S: 0.6667, R: 0.45 } },
  by_week: { '2026-W45': 0.2, '2026-W46': 0.25 },
  by_band: {
    short: {
      crossings: 2,
      median_agent_minutes: 360,
      median_cost_usd: 25,
      free_share: 0.5,
      median_toll: 1.87,
      median_toll_n: 2,
      median_dollars_usd: 25,
      median_dollars_n: 2,
      median_agent_days: 0.25,
      median_agent_days_n: 2,
      median_toll_days: 5,
      median_toll_days_n: 2,
      toll_formula_version: 'time-cost.v3',
    },
  },
};

const rowsOf = (content: string | Buffer) => readRows(inputOf(content), () => {});
const scoreOf = async (content: string | Buffer) =>
  scoreRows((await rowsOf(content)).map(judgeRow));

describe('scoring', () => {
  test('the worked example gives the worked board', async () => {
    expect(await scoreOf(jsonLines(WORKED_ROWS))).toEqual({
      status: 'PASS',
      aggregates: WORKED_BOARD,
      errors: [],
      legacy: { rows: 0, delivered: 0 },
    });
  });

  test.each([
    [2.125, 2, 2.12],
    [2.375, 2, 2.38],
    [1 / 32, 4, 0.0312],
    [-1 / 32, 4, -0.0312],
    [2.675, 2, 2.67],
    [2.5, 0, 2],
    [-1e-17, 4, 0],
  ])('%d to %d places is %d, as in Python', (value, places, rounded) => {
    expect(roundHalfEven(value, places)).toBe(rounded);
  });

  test('the Toll matches the published figures', () => {
    expect([3, 7, 14, 30, 90, 180].map((days) => tollOf(0, days))).toEqual([
      1, 1.74, 2.5, 3.46, 4.95, 5.93,
    ]);
    expect(tollOf(5000, 3)).toBe(2);
  });

  test.each(['', ' ', true, null, 'None', 'NaN', 'Infinity', '0x10', '1e999'])(
    '%j is no number',
    (value) => {
      expect(numberOf(value)).toBeUndefined();
    },
  );

  test.each([
    [{ schema_version: 'other' }, false, 'schema_version'],
    [{ schema_version: '', outcome: 3 }, false, 'a total'],
    [{ is_scored: 'maybe' }, false, 'is_scored'],
    [{ integrity_state: 'provisional' }, false, 'integrity_state'],
    [{ resolution: 'lapsed' }, false, 'lapsed'],
    [{ outcome: '' }, false, 'outcome'],
    [{ p_frozen: '' }, false, 'p_frozen'],
    [{ p_frozen: 1.2 }, true, 'outside'],
    [{ p_frozen: 0.15, band: 'moonshot' }, true, 'is long'],
    [{ week_resolved: '' }, true, 'week_resolved'],
    [{ model_attribution: 'unavailable' }, true, 'model_attribution'],
    [{ final_toll: 1.75 }, true, 'give 1.74'],
    [{ C_usd: 1 }, true, 'C_usd'],
    [{ toll_days: -1 }, true, 'negative'],
  ])('%j is an error, and counted: %s', (fields, counted, cause) => {
    const { status, errors, aggregates } = scoreRows([judgeRow(recordRow(fields))]);
    expect([status, errors, aggregates.scored_row_count]).toEqual([
      'FAIL',
      [expect.stringContaining(cause)],
      Number(counted),
    ]);
  });

  test('a published board is compared key by key, over the keys of both sides', () => {
    const errorsAgainst = (board: object) =>
      scoreRows(WORKED_ROWS.map(judgeRow), { ...WORKED_BOARD, ...board }).errors;
    expect(
      errorsAgainst({ other: 1, by_week: { '2026-W45': 0.2000001, '2026-W46': 0.25, none: null } }),
    ).toEqual([]);
    expect(
      errorsAgainst({ by_week: { '2026-W45': 0.21, '2026-W46': 0.25, constructor: 1 } }),
    ).toEqual([
      'by_week.2026-W45: the rows give 0.2, the board says 0.21',
      'by_week.constructor: the rows give null, the board says 1',
    ]);
  });

  test('odds are plotted in fifths against the share delivered', () => {
    const wagers = [
      { odds: 0, delivered: false },
      { odds: 1, delivered: true },
      { odds: 0.8, delivered: false },
      { odds: null, delivered: true },
    ];
    expect(oddsBins(wagers)).toEqual([
      { odds: 0, delivered: 0, deals: 1 },
      { odds: 0.9, delivered: 0.5, deals: 2 },
    ]);
  });
});

describe('reading rows', () => {
  const columns = Object.keys(recordRow());

  test('a CSV scores the same however a spreadsheet saved it', async () => {
    const saved = fc.record({
      order: fc.shuffledSubarray(columns, { minLength: columns.length }),
      delimiter: fc.constantFrom(',', ';', '\t'),
      point: fc.constantFrom('.', ','),
      ending: fc.constantFrom('\n', '\r\n', '\n\n'),
      title: fc.constantFrom('', 'Deals, as of "today\n', 'Deals;;;\n\n'),
      encoding: fc.constantFrom('utf8' as const, 'utf16le' as const),
      quoted: fc.boolean(),
    });
    const property = fc.asyncProperty(
      saved,
      async ({ order, delimiter, point, ending, title, encoding, quoted }) => {
        const cell = (value: unknown) =>
          typeof value === 'number'
            ? String(value).replace('.', point)
            : typeof value === 'boolean'
              ? String(value).toUpperCase()
              : value;
        const table = stringify(
          [order, ...WORKED_ROWS.map((row) => order.map((column) => cell(row[column])))],
          { delimiter, quoted },
        );
        const score = await scoreOf(
          Buffer.from(`\ufeff${title}${table}`.replaceAll('\n', ending), encoding),
        );
        expect(score).toMatchObject({ status: 'PASS', aggregates: WORKED_BOARD });
      },
    );
    await fc.assert(property, { seed: 8 });
  });

  test('any text after a header gives rows or a plain error, never a crash', async () => {
    const property = fc.asyncProperty(
      fc.string({ unit: fc.constantFrom(...'01.,;"\n %-a') }),
      async (text) => {
        const outcome = await scoreOf(`outcome,p_frozen\n${text}`).then(
          () => 'read',
          (error) => error,
        );
        expect(outcome === 'read' || outcome instanceof InputError).toBe(true);
      },
    );
    await fc.assert(property, { seed: 8, numRuns: 400 });
  });

  test('grouped figures follow the file’s own decimal mark, and are never guessed', async () => {
    const paid = async (odds: string, figure: string) =>
      numberOf((await rowsOf(`outcome;p_frozen;C_usd\n1;${odds};${figure}`))[0]?.C_usd);
    expect([
      await paid('0,5', '1.500'),
      await paid('0.5', '1,500'),
      await paid('0,5', '$1.500,25'),
    ]).toEqual([1500, 1500, 1500.25]);
    expect(await paid('0.5', '１２.５')).toBe(12.5);
    await expect(paid('1', '1,500')).rejects.toThrow(
      'line 2: C_usd is "1,500", which can be read two ways',
    );
  });

  test('a table copied with its code fence reads as the table', async () => {
    const table = 'outcome,p_frozen\n1,0.5\n';
    expect(await rowsOf(`\`\`\`csv\n${table}\`\`\`\n`)).toEqual([
      { outcome: '1', p_frozen: '0.5' },
    ]);
  });

  test.each([
    ['Title\noutcome,p_frozen\n\n1,0.5\n1,0,5\n', 'line 5: it has 3 cells where the header has 2'],
    ['outcome,p_frozen\n1,0.5\n1,"0.5\n', 'line 3: a quoted cell'],
    ['deal_id,outcome,p_frozen\nd-1,1,0.5\nTotal,1,0.5\n', 'line 3: it is a row of totals'],
    ['deal_id,outcome,p_frozen\nd-1,1,0.5\n,1,0.5\n', 'line 3: it is a row of totals'],
    ['a,b\n1,2\n', 'no header with the columns outcome and p_frozen'],
  ])('damage is named: %j', async (content, message) => {
    await expect(rowsOf(content)).rejects.toThrow(message);
  });

  test.each(['', '\n \n', 'outcome,p_frozen\n'])('a file of %j has no score', async (content) => {
    const source = join(scratchFolder(), 'deals.csv');
    writeFileSync(source, content);
    await expect(readRecord({ source })).rejects.toThrow('holds no rows');
  });

  // The published data is not ours to copy, so this runs only where it lies beside the checkout.
  const published = join(import.meta.dirname, '../../../../shared/data/deals-2026-08-22.csv');
  if (existsSync(published)) {
    test('the real record of 22 August 2026 opens as 18 legacy rows, 1 delivered', async () => {
      const { score, ledger } = await readRecord({ source: published });
      expect(score.legacy).toEqual({ rows: 18, delivered: 1 });
      expect(ledger.status).toBe('cannot_check');
    });
  }
});

test('an exported cell that starts like a formula stays text, and a number stays a number', () => {
  const cells = ['=1+1', '+1', '-1', '@a', '\t=1', ' =1', 'a;=1', 'two\nlines', -1.5, null];
  const text = [
    ...csvLines(
      cells.map((_, at) => `c${at}`),
      [cells],
    ),
  ].join('\r\n');
  expect(parse(text, { bom: true })[1]).toEqual([
    "'=1+1",
    "'+1",
    "'-1",
    "'@a",
    "'\t=1",
    "' =1",
    'a;=1',
    'two\nlines',
    '-1.5',
    '',
  ]);
  expect(text).toContain('"a;=1"');
});
