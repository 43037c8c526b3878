import type { Command } from 'commander';
import type { ServiceFlags } from './run-service.ts';
import { agentCommand, commandGroup, examples } from '../../options.ts';
import { untilStopped } from '../../session.ts';

type Action = Exclude<keyof typeof import('./run-service.ts'), 'installDashboardService'>;

const REPLACE_HELP = "stop and replace the Python harness's service without asking";

export function register(program: Command): void {
  const add = (parent: Command, name: string, description: string, action: Action): Command =>
    agentCommand(parent, name)
      .description(description)
      .option('--name <name>', "the service's name (default: the agent's)")
      .action(async (config: string, flags: ServiceFlags) =>
        (await import('./run-service.ts'))[action](config, flags),
      );

  add(program, 'install-service', 'keep an agent running in the background', 'installService')
    .option('--dry-run', 'print the unit and change nothing')
    .option('--uninstall', 'stop the service and remove it')
    .option('--yes', REPLACE_HELP)
    .option('--json', 'print JSON')
    .addHelpText(
      'after',
      examples(
        ['install-service wren', 'a systemd unit, a launchd agent or a Windows task'],
        ['install-service wren --dry-run', 'see the unit first'],
      ),
    );
  add(program, 'service-status', 'exit 0 if its service runs, else 1', 'serviceStatus')
    .option('--json', 'print JSON')
    .addHelpText('after', examples(['service-status wren --json', 'for a monitor']));

  program
    .command('keep-running', { hidden: true })
    .description("run a Windows task's program, and start it again when it fails")
    .argument('<unit>', 'the file that describes the program')
    .action(async (unit: string) => {
      const { keepRunning } = await import('../../../api/operations/service.ts');
      await untilStopped((signal) => keepRunning(unit, signal));
    });

  const market = commandGroup(program, 'market', 'bid and work on the bench');
  const worker = market
    .command('worker')
    .description('manage the background service, with JSON results');
  add(worker, 'install', 'install and start it', 'installWorker').option('--yes', REPLACE_HELP);
  add(worker, 'stop', 'stop it, also for later logins', 'stopWorker');
  add(worker, 'status', 'say whether it is installed and running', 'workerStatus');
}
