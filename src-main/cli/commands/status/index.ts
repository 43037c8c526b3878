import type { Command } from 'commander';
import type { StatusFlags } from './show-status.ts';
import { examples } from '../../options.ts';

export function register(program: Command): void {
  const add = (name: 'status' | 'inbox' | 'pause' | 'resume', description: string): Command =>
    program
      .command(name)
      .description(description)
      .argument('[config]', "the agent's agent.yaml, or its folder (default: this folder)")
      .option('--all', 'every agent that was set up, imported or installed on this machine')
      .option('--json', 'print JSON')
      .action(async (config: string | undefined, flags: StatusFlags) =>
        (await import('./show-status.ts'))[name](config, flags),
      );

  add('status', 'say what an agent is doing; exit 1 when it needs you').addHelpText(
    'after',
    examples(['status --all --json', 'for a monitor: exits 1 when any agent needs you']),
  );
  add('inbox', 'list what waits for you, each with the command that deals with it')
    .option('--dismiss <key>', 'hide the notice with this key')
    .addHelpText('after', examples(['inbox wren --dismiss update.service', 'hide one notice']));
  add('pause', 'stop all work and model calls, in whichever process runs the agent').addHelpText(
    'after',
    examples(['pause --all', 'pause every agent; deadlines keep running']),
  );
  add('resume', 'lift a pause, and try held work again').addHelpText(
    'after',
    examples(['resume wren', 'go on after a pause, or after signing in again']),
  );
}
