import { mkdir, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { Command } from 'commander';
import type { AwsAccount, CanaryRow, probeAccount } from '../../api/operations/bedrock.ts';
import type { Harness } from '../../api/operations/agents.ts';
import { commandGroup, examples, numberBetween } from '../options.ts';
import { EXIT, oneLine, printJson, printNote } from '../output.ts';
import { untilStopped, withHarness } from '../session.ts';

interface SharedFlags extends AwsAccount {
  attemptsPerProvider: number;
  prefer?: string[];
  output?: string;
}

const MAKERS_TRIED = 10;

function withSharedFlags(command: Command): Command {
  return command
    .option('--region <region>', 'the AWS region', 'us-west-2')
    .option('--profile <name>', 'the AWS profile')
    .option('--attempts-per-provider <n>', 'model ids to try for each maker', numberBetween(1), 5)
    .option('--prefer <words...>', 'try the makers or models with these words first')
    .option('--output <file>', 'also write the report to this file');
}

async function probe(
  harness: Harness,
  flags: SharedFlags,
  maxProviders: number,
  signal: AbortSignal,
): ReturnType<typeof probeAccount> {
  const bedrock = await import('../../api/operations/bedrock.ts');
  return bedrock.probeAccount(harness, flags, {
    maxProviders,
    attemptsPerProvider: flags.attemptsPerProvider,
    prefer: flags.prefer?.flatMap((words) => words.split(',')).filter(Boolean) ?? [],
    signal,
    onRow: ({ intelligence, identifier, error }) =>
      printNote(oneLine(`${intelligence}: ${error ?? `${identifier} answered.`}`)),
  });
}

async function finish(flags: SharedFlags, report: object, passed: boolean): Promise<void> {
  printJson(report);
  if (!passed) process.exitCode = EXIT.error;
  if (!flags.output) return;
  await mkdir(dirname(flags.output), { recursive: true });
  await writeFile(flags.output, `${JSON.stringify(report, null, 2)}\n`);
}

async function probeCommand(
  harness: Harness,
  flags: SharedFlags & { maxProviders: number; writeConfigs?: string },
  signal: AbortSignal,
): Promise<void> {
  const { usableRows, writeAgentFolders } = await import('../../api/operations/bedrock.ts');
  const report = await probe(harness, flags, flags.maxProviders, signal);
  const answered = report.results.some((row) => row.invocation_successful);
  await finish(flags, report, answered);
  if (!flags.writeConfigs) return;
  const written = await writeAgentFolders(flags.writeConfigs, flags, usableRows(report));
  printNote(`New agent files: ${written.join(', ') || 'none'}`);
}

async function canaryCommand(
  harness: Harness,
  flags: SharedFlags & { maxModels: number; dataDirectory: string },
  signal: AbortSignal,
): Promise<void> {
  const { runCanary, usableRows } = await import('../../api/operations/bedrock.ts');
  const report = await probe(harness, flags, Math.max(MAKERS_TRIED, flags.maxModels), signal);
  const canaries: CanaryRow[] = [];
  for (const row of usableRows(report).slice(0, flags.maxModels))
    canaries.push(await runCanary(harness, flags, row, { folder: flags.dataDirectory, signal }));
  const passed = canaries.length > 0 && canaries.every(({ completed }) => completed);
  await finish(flags, { ...report, canaries }, passed);
}

function action<Flags>(
  work: (harness: Harness, flags: Flags, signal: AbortSignal) => Promise<void>,
): (flags: Flags) => Promise<void> {
  return (flags) =>
    withHarness((harness) => untilStopped((signal) => work(harness, flags, signal)));
}

export function register(program: Command): void {
  const bedrock = commandGroup(program, 'bedrock', 'find out what an AWS account can run');

  withSharedFlags(bedrock.command('probe'))
    .description('call one model of each maker with a few tokens, which AWS bills')
    .option('--max-providers <n>', 'makers to try', numberBetween(1), MAKERS_TRIED)
    .option('--write-configs <folder>', 'write an agent folder for each model that can use tools')
    .addHelpText(
      'after',
      examples(['bedrock probe --profile work --prefer claude', 'See what a profile may call']),
    )
    .action(action(probeCommand));

  withSharedFlags(bedrock.command('canary'))
    .description('probe, then give each model that can use tools one short run, which AWS bills')
    .option('--max-models <n>', 'models to run', numberBetween(1), MAKERS_TRIED)
    .option('--data-directory <folder>', 'where the runs are kept', '.toll-harness')
    .addHelpText('after', examples(['bedrock canary --max-models 3', 'Try three models as agents']))
    .action(action(canaryCommand));
}
