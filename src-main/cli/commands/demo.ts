import { once } from 'node:events';
import { Argument, type Command, InvalidArgumentError } from 'commander';
import type { JournalEvent } from '../../../src-shared/events/index.ts';
import {
  EXERCISE_NAMES,
  type ExerciseName,
  lastChecks,
  type PracticeCheck,
} from '../../../src-shared/practice.ts';
import { commandGroup, examples, numberBetween } from '../options.ts';
import { EXIT, oneLine, print, printJson, printNote, report } from '../output.ts';
import { untilStopped, withHarness } from '../session.ts';

const READABLE_PAUSE_MS = 500;

interface DemoFlags {
  want?: string;
  save?: string;
  json?: boolean;
}

async function demoInWords({ want, save }: DemoFlags, signal: AbortSignal): Promise<boolean> {
  const [{ runDemo }, { sentenceFor }, { formatTime, plural }] = await Promise.all([
    import('../../api/operations/rehearsal.ts'),
    import('../../../src-shared/sentences/event.ts'),
    import('../../../src-shared/format.ts'),
  ]);
  const onEvent = (event: JournalEvent): void => {
    if (event.kind === 'deal.want_read')
      print(
        'Practice deal: a scripted agent works for a scripted person. Nothing leaves this machine.',
        '',
      );
    if (event.kind.startsWith('deal.'))
      print(`  ${formatTime(event.time)}  ${oneLine(sentenceFor(event))}`);
  };
  const personDelayMs = process.stdout.isTTY ? READABLE_PAUSE_MS : 0;
  const { receipt, model_calls, chain_ok, events, checks, saved, tool_errors } = await runDemo({
    want,
    save,
    personDelayMs,
    signal,
    onEvent,
  });
  print(
    '',
    `Practice receipt for deal ${String(receipt.deal_id)}`,
    `  Resolution   ${String(receipt.resolution)}`,
    `  Agent        ${String(receipt.agent)} (${String(receipt.model)})`,
    `  Toll         ${String(receipt.final_toll)}`,
    `  Model calls  ${model_calls}`,
    `  Record       ${plural(events, 'event')}, chain ${chain_ok ? 'intact' : 'BROKEN'}`,
    ...(checks.length > 0 ? ['', 'Checks on the files', ...checks.map(checkLine)] : []),
    ...tool_errors.map((error) => `  A tool failed: ${oneLine(error)}`),
    '',
    ...saved.map((path) => `Saved ${oneLine(path)}`),
    ...(checks.length > 0 && !save
      ? ['To keep the files: toll-harness demo --save demo-files']
      : []),
    'To set up an agent of your own: toll-harness init my-agent',
  );
  return chain_ok;
}

async function demoAsJson({ want, save }: DemoFlags, signal: AbortSignal): Promise<boolean> {
  const { runDemo } = await import('../../api/operations/rehearsal.ts');
  const result = await runDemo({ want, save, personDelayMs: 0, signal });
  printJson(result);
  return result.chain_ok;
}

function demo(flags: DemoFlags): Promise<void> {
  return untilStopped(async (signal) => {
    if (!(await (flags.json ? demoAsJson : demoInWords)(flags, signal)))
      process.exitCode = EXIT.failedCheck;
  });
}

function parsePort(typed: string): number {
  const port = numberBetween(0, 65_535)(typed);
  if (!Number.isInteger(port)) throw new InvalidArgumentError('Give a whole number.');
  return port;
}

function serve(flags: { port?: number; bare?: boolean }): Promise<void> {
  return withHarness(({ machine }) =>
    untilStopped(async (signal) => {
      const { servePracticeBench } = await import('../../api/operations/rehearsal.ts');
      const bench = await servePracticeBench(machine, flags);
      print(`Practice Bench at ${bench.url}`);
      printNote('No money moves and nothing is published. Ctrl+C stops it.');
      if (!signal.aborted) await once(signal, 'abort');
      await bench.close();
    }),
  );
}

function post(exercise: ExerciseName, flags: { json?: boolean }): Promise<void> {
  return withHarness(async ({ machine }) => {
    const want = await (
      await import('../../api/operations/rehearsal.ts')
    ).postExercise(machine, exercise);
    report(flags, want, () => [
      `Posted: ${want.text}`,
      `To follow it: toll-harness practice show ${want.id}`,
    ]);
  });
}

const checkLine = ({ name, passed }: PracticeCheck): string =>
  `  ${passed ? 'passed' : 'FAILED'}  ${name}`;

function show(wantId: string, flags: { save?: string; json?: boolean }): Promise<void> {
  return withHarness(async ({ machine }) => {
    const { person } = await machine.practice.bench();
    const want = await person.want(wantId);
    const { saveHandedIn } = await import('../../api/operations/rehearsal.ts');
    const saved = flags.save ? await saveHandedIn(person, want, flags.save) : [];
    const handIns = [...want.earlierDeals, ...(want.deal ? [want.deal] : [])].flatMap(({ steps }) =>
      steps.flatMap(({ number, handIns }) => handIns.map((handIn) => ({ number, ...handIn }))),
    );
    report(flags, { ...want, checks: lastChecks(want) ?? [], saved }, () => [
      oneLine(want.text),
      oneLine(want.standing),
      ...handIns.flatMap(({ number, state, note, checks = [], sendBackReason }) => [
        '',
        `Step ${number}, ${state}: ${oneLine(note)}`,
        ...checks.map(checkLine),
        ...(sendBackReason ? [`  The person said: ${oneLine(sendBackReason)}`] : []),
      ]),
      ...saved.map((path) => `Saved ${oneLine(path)}`),
    ]);
  });
}

export function register(program: Command): void {
  program
    .command('demo')
    .description('run one whole practice deal, with no account and no display')
    .option('--want <text>', 'a want in your own words')
    .option('--save <folder>', 'write the files that were handed in to this folder')
    .option('--json', 'print the receipt, the model calls and the chain check as JSON')
    .addHelpText(
      'after',
      examples(['demo --want "Plan a birthday picnic for six"', 'rehearse a want of your own']),
    )
    .action(demo);
  const practice = commandGroup(program, 'practice', 'the Practice Bench on this machine');
  practice
    .command('post')
    .description('post a want with files and checks, for the scripted person to play')
    .addArgument(new Argument('<exercise>', 'which one').choices(EXERCISE_NAMES))
    .option('--json', 'print JSON')
    .action(post);
  practice
    .command('show')
    .description("a practice want's hand-ins, with the verdicts of its checks")
    .argument('<want-id>', 'as "practice post" printed it')
    .option('--save <folder>', 'write the files that were handed in to this folder')
    .option('--json', 'print JSON')
    .action(show);
  practice
    .command('serve')
    .description('serve it on 127.0.0.1 until stopped')
    .option('--port <number>', 'the port (default: the last one, or any that is free)', parsePort)
    .option('--bare', 'serve only what the real item line is known to give')
    .action(serve);
}
