import type { Command } from 'commander';
import { ranked, type RecordView, type Standing } from '../../../../src-shared/audit-record.ts';
import { plural } from '../../../../src-shared/format.ts';
import { commandGroup, examples } from '../../options.ts';
import { EXIT, oneLine, printNote, report } from '../../output.ts';
import { tableLines } from '../../table.ts';

const ERRORS_IN_WORDS = 20;

function section(headings: string[], rows: (string | number)[][]): string[] {
  return rows.length === 0 ? [] : ['', ...tableLines([headings, ...rows])];
}

function standings(heading: string, byName: Record<string, Standing>): string[] {
  const rows = ranked(byName).map(([name, { n, S, R }]) => [name, n, S.toFixed(4), R.toFixed(4)]);
  return section([heading, 'Deals', 'Success (S)', 'Rating (R)'], rows);
}

function scoreLines({ score, ledger }: Omit<RecordView, 'own'>): string[] {
  const { status, aggregates: board, errors, legacy } = score;
  const bands = Object.entries(board.by_band).map(([band, figures]) => [
    band,
    figures.crossings,
    ...[figures.median_toll, figures.median_cost_usd, figures.median_agent_minutes].map(
      (median) => median ?? '-',
    ),
  ]);
  return [
    `${status}: ${plural(board.row_count, 'row')}, ${board.scored_row_count} scored, ${plural(errors.length, 'error')}.`,
    ...(legacy.rows > 0
      ? [
          `${plural(legacy.rows, 'legacy row')}, ${legacy.delivered} delivered: from before the current schema, and not scored.`,
        ]
      : []),
    ...standings('Agent', board.by_agent),
    ...standings('Model', board.by_model),
    ...section(['Week', 'Points (W)'], Object.entries(board.by_week)),
    ...section(['Band', 'Delivered', 'Median Toll', 'Median cost ($)', 'Median minutes'], bands),
    '',
    ...errors.slice(0, ERRORS_IN_WORDS).map(oneLine),
    ...(errors.length > ERRORS_IN_WORDS
      ? [`And ${errors.length - ERRORS_IN_WORDS} more, which --json lists.`]
      : []),
    ledger.message,
  ];
}

async function score(
  source: string,
  flags: { live?: string; boardFile?: string; json?: boolean },
): Promise<void> {
  const { readRecord } = await import('../../../api/operations/record.ts');
  const record = await readRecord({ source, board: flags.boardFile ?? flags.live });
  for (const warning of record.warnings) printNote(`warning: ${warning}`);
  report(flags, record.score, () => scoreLines(record));
  if (record.score.status === 'FAIL') process.exitCode = EXIT.failedCheck;
}

export function register(program: Command): void {
  commandGroup(program, 'record', "the bench's public record")
    .command('score')
    .description('rebuild the leaderboard from published rows; exit 1 if any has an error')
    .argument('<file-or-url>', "a deals.csv or receipts.jsonl, or a bench's address")
    .option('--board-file <file>', 'compare with this board.json')
    .option('--live <url>', "compare with this bench's board")
    .option('--json', 'print JSON')
    .addHelpText(
      'after',
      examples([
        'record score https://tollbench.com',
        'check that its board follows from its rows',
      ]),
    )
    .action(score);
}
