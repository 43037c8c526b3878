import { type Command, InvalidArgumentError } from 'commander';
import {
  warningsAbout,
  type Columns,
  MODEL_COLUMNS,
  MOST_REHEARSAL_WANTS,
  outcomeWords,
  type Rehearsal,
  REHEARSAL_FIGURES,
  type RehearsalEstimate,
  type RehearsalWants,
  TOOL_COLUMNS,
} from '../../../../src-shared/audit-evaluation.ts';
import { clip, formatUsd, plural } from '../../../../src-shared/format.ts';
import { EXERCISE_NAMES } from '../../../../src-shared/practice.ts';
import type { Agent } from '../../../api/operations/agents.ts';
import { agentCommand, commandGroup, numberBetween } from '../../options.ts';
import { printNote, report } from '../../output.ts';
import { agentAction, untilStopped, withHarness } from '../../session.ts';
import { tableLines } from '../../table.ts';

interface RehearsalFlags {
  wants?: RehearsalWants;
  estimate?: boolean;
  yes?: boolean;
  json?: boolean;
}

function parseWants(typed: string): RehearsalWants {
  if (!/[a-z]/i.test(typed)) return numberBetween(1, MOST_REHEARSAL_WANTS)(typed);
  const names = typed.split(',').map((name) => EXERCISE_NAMES.find((each) => each === name.trim()));
  if (names.every((name) => name !== undefined)) return names;
  throw new InvalidArgumentError(`Give a number, or some of: ${EXERCISE_NAMES.join(',')}.`);
}

function figureLines<Row>(columns: Columns<Row>, rows: Row[], empty: string): string[] {
  if (rows.length === 0) return [empty];
  return tableLines([
    columns.map(([heading]) => heading),
    ...rows.map((row) => columns.map(([, cell]) => cell(row))),
  ]);
}

function estimateLines({ wants, agents }: RehearsalEstimate): string[] {
  return [
    `Likely spend for ${plural(wants.length, 'want')}, which counts against each agent's caps:`,
    ...agents.map(
      ({ name, calls, usd, basis }) =>
        `  ${name}: ${usd === null ? 'unknown' : formatUsd(usd)} for about ${calls} model calls. ${basis}`,
    ),
  ];
}

function rehearsalLines({ measures, wants, agents }: Rehearsal): string[] {
  return [
    ...tableLines([
      ['', ...agents.map(({ name }) => name)],
      ...REHEARSAL_FIGURES.map(([label, cell]) => [label, ...agents.map(cell)]),
      ...wants.map((want, index) => [
        clip(want, 44),
        ...agents.map((agent) => outcomeWords(agent, index)),
      ]),
    ]),
    '',
    ...agents.flatMap(warningsAbout),
    measures,
  ];
}

async function evaluate(
  agent: Agent,
  flags: { run?: string; days?: number; json?: boolean },
): Promise<void> {
  const evaluation = await (
    await import('../../../api/operations/audit.ts')
  ).evaluateAgent(agent, flags);
  report(flags, evaluation, () => [
    ...figureLines(MODEL_COLUMNS, evaluation.models, 'No model calls.'),
    '',
    ...figureLines(TOOL_COLUMNS, evaluation.tools, 'No tool calls.'),
  ]);
}

async function isWanted(estimate: RehearsalEstimate, flags: RehearsalFlags): Promise<boolean> {
  if (flags.yes || !process.stdin.isTTY || estimate.agents.every(({ usd }) => usd === 0))
    return true;
  const { confirm } = await import('@clack/prompts');
  return (await confirm({ message: 'Start the rehearsal?', output: process.stderr })) === true;
}

function practiceEval(configs: string[], flags: RehearsalFlags): Promise<void> {
  return withHarness(async (harness) => {
    const { estimateRehearsal, rehearse } = await import('../../../api/operations/rehearsal.ts');
    const agents = await Promise.all(configs.map((config) => harness.open(config)));
    const estimate = await estimateRehearsal(agents, flags.wants);
    if (flags.estimate) return report(flags, estimate, () => estimateLines(estimate));
    printNote(...estimateLines(estimate));
    if (!(await isWanted(estimate, flags))) return;
    const rehearsal = await untilStopped((signal) =>
      rehearse(agents, { wants: flags.wants, signal, onProgress: ({ label }) => printNote(label) }),
    );
    report(flags, rehearsal, () => rehearsalLines(rehearsal));
  });
}

export function register(program: Command): void {
  agentCommand(program, 'evaluate')
    .description("figures for each of an agent's tools and models")
    .option('--run <run-id>', 'only this run')
    .option('--days <n>', 'only the last so many days', numberBetween(0))
    .option('--json', 'print JSON')
    .action(agentAction(evaluate));

  commandGroup(program, 'practice', 'the Practice Bench on this machine')
    .command('eval')
    .description('rehearse agents on the same practice wants, and compare their work')
    .argument('<config...>', "each agent's agent.yaml, or its folder")
    .option(
      '--wants <which>',
      `some of ${EXERCISE_NAMES.join(',')} (default: all), or a number of plain wants`,
      parseWants,
    )
    .option('--estimate', 'show the likely spend, and stop')
    .option('-y, --yes', 'start without asking')
    .option('--json', 'print JSON')
    .action(practiceEval);
}
