import type { Command } from 'commander';
import { agentCommand, examples } from '../../options.ts';
import type { RestoreFlags } from './run-backup.ts';

const load = (): Promise<typeof import('./run-backup.ts')> => import('./run-backup.ts');

export function register(program: Command): void {
  agentCommand(program, 'backup')
    .summary('write an agent into one locked file')
    .description(
      'Write its settings, secrets, record and files. The passphrase is read from stdin or asked for.',
    )
    .argument('<file>', 'such as wren.tollbackup')
    .option('--move', 'also retire this copy, so that only the restored one acts')
    .addHelpText(
      'after',
      examples(['backup wren wren.tollbackup --move', 'before moving to a server']),
    )
    .action(async (config: string, file: string, flags: { move?: boolean }) =>
      (await load()).backUp(config, file, flags),
    );
  program
    .command('restore')
    .summary("add a backup's agent to this machine, paused")
    .description(
      'Add its agent to this machine, paused. The passphrase is read from stdin or asked for.',
    )
    .argument('<file>', 'a backup')
    .option('--yes', 'trust the commands and modules that its settings name')
    .option('--json', 'print JSON')
    .addHelpText('after', examples(['restore wren.tollbackup', 'then `resume` it']))
    .action(async (file: string, flags: RestoreFlags) => (await load()).restore(file, flags));
  agentCommand(program, 'bring-back')
    .description('let an agent that was moved away act here again')
    .addHelpText('after', examples(['bring-back wren', 'once the other copy has stopped for good']))
    .action(async (config: string) => (await load()).bringBack(config));
}
