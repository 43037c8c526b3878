import type { Command } from 'commander';
import type { Harness } from '../../api/operations/agents.ts';
import { examples } from '../options.ts';
import { EXIT, type JsonFlag, report } from '../output.ts';
import { withHarness } from '../session.ts';

async function show(harness: Harness, flags: JsonFlag): Promise<void> {
  const status = await harness.sharedFleet.status();
  report(flags, status, () =>
    status.database
      ? (status.problem ?? `This machine shares its limits through ${status.database}.`)
      : 'This machine shares its limits with no other.',
  );
  if (status.problem) process.exitCode = EXIT.failedCheck;
}

export function register(program: Command): void {
  const fleet = program
    .command('fleet')
    .description('share the cap on proposals and the daily cap with other machines')
    .addHelpText('after', examples(['fleet join < address.txt', 'on each machine']));
  const add = (name: string, description: string, work?: (harness: Harness) => unknown): Command =>
    fleet
      .command(name)
      .description(description)
      .option('--json', 'print JSON')
      .action((flags: JsonFlag) =>
        withHarness(async (harness) => {
          await work?.(harness);
          await show(harness, flags);
        }),
      );

  add(
    'join',
    "keep a PostgreSQL database's address, read from stdin or asked for",
    async (harness) => {
      const { readSecret } = await import('../prompts.ts');
      await harness.sharedFleet.join(await readSecret('Paste postgres://user:password@host/name'));
    },
  );
  add('status', 'say whether the database answers; exit 1 if not');
  add('leave', 'forget the database', (harness) => harness.sharedFleet.leave());
}
