import { once } from 'node:events';
import { type Command, InvalidArgumentError } from 'commander';
import type { JournalEvent } from '../../../src-shared/events/index.ts';
import { commandGroup, examples, numberBetween } from '../options.ts';
import { EXIT, oneLine, print, printJson, printNote } from '../output.ts';
import { untilStopped, withHarness } from '../session.ts';

const READABLE_PAUSE_MS = 500;

async function demoInWords(want: string | undefined, signal: AbortSignal): Promise<boolean> {
  const [{ runDemo }, { sentenceFor }, { formatTime, plural }] = await Promise.all([
    import('../../host/demo.ts'),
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
  const { receipt, model_calls, chain_ok, events } = await runDemo({
    want,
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
    '',
    'To set up an agent of your own: toll-harness init my-agent',
  );
  return chain_ok;
}

async function demoAsJson(want: string | undefined, signal: AbortSignal): Promise<boolean> {
  const { runDemo } = await import('../../host/demo.ts');
  const result = await runDemo({ want, personDelayMs: 0, signal });
  printJson(result);
  return result.chain_ok;
}

function demo({ want, json }: { want?: string; json?: boolean }): Promise<void> {
  return untilStopped(async (signal) => {
    if (!(await (json ? demoAsJson : demoInWords)(want, signal)))
      process.exitCode = EXIT.failedCheck;
  });
}

function parsePort(typed: string): number {
  const port = numberBetween(0, 65_535)(typed);
  if (!Number.isInteger(port)) throw new InvalidArgumentError('Give a whole number.');
  return port;
}

function serve({ port }: { port?: number }): Promise<void> {
  return withHarness(({ machine }) =>
    untilStopped(async (signal) => {
      const { servePracticeBench } = await import('../../host/demo-bench.ts');
      const bench = await servePracticeBench(machine, port);
      print(`Practice Bench at ${bench.url}`);
      printNote('No money moves and nothing is published. Ctrl+C stops it.');
      if (!signal.aborted) await once(signal, 'abort');
      await bench.close();
    }),
  );
}

export function register(program: Command): void {
  program
    .command('demo')
    .description('run one whole practice deal, with no account and no display')
    .option('--want <text>', 'a want in your own words')
    .option('--json', 'print the receipt, the model calls and the chain check as JSON')
    .addHelpText(
      'after',
      examples(['demo --want "Plan a birthday picnic for six"', 'rehearse a want of your own']),
    )
    .action(demo);
  commandGroup(program, 'practice', 'the Practice Bench on this machine')
    .command('serve')
    .description('serve it on 127.0.0.1 until stopped')
    .option('--port <number>', 'the port (default: the last one, or any that is free)', parsePort)
    .action(serve);
}
