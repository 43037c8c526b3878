import { type Command, Option } from 'commander';
import type { ImportFlags } from './import.ts';
import type { DoctorFlags, UpdateFlags } from './run-upkeep.ts';
import { agentCommand, examples } from '../../options.ts';

export function register(program: Command): void {
  program
    .command('doctor')
    .description('check what an agent uses, with a fix for each failure; exit 1 on any')
    .argument('[config]', 'an agent.yaml or its folder (default: this folder, else the machine)')
    .option('--region <name>', 'try this AWS region')
    .option('--profile <name>', 'try this AWS profile')
    .option('--json', 'print JSON, also in a terminal')
    .addHelpText(
      'after',
      examples(['doctor wren', 'check its model, bench, token, tools and service']),
    )
    .action(async (config: string | undefined, flags: DoctorFlags) =>
      (await import('./run-upkeep.ts')).doctor(config, flags),
    );

  agentCommand(program, 'import')
    .summary("take over an agent folder, such as the Python harness's")
    .description(
      "List what will differ, bring in the Python harness's history, and add the agent to this machine's list. Python's files are not changed, and it can be repeated.",
    )
    .option('--dry-run', 'only list what will differ')
    .option('--yes', 'trust the commands and modules that the folder names')
    .option('--stop-python', "stop and disable the Python harness's service, keeping its unit")
    .option('--move-secrets', 'move its secrets into the keychain; Python cannot start afterwards')
    .option('--json', 'print JSON')
    .addHelpText(
      'after',
      examples(
        ['import ~/wren --dry-run', 'see what will differ'],
        ['import ~/wren --yes --stop-python', 'take it over with no questions'],
      ),
    )
    .action(async (config: string, flags: ImportFlags) =>
      (await import('./import.ts')).importFolder(config, flags),
    );

  agentCommand(program, 'set-aside')
    .description("keep an agent's damaged journal under another name, and begin a new one")
    .addHelpText(
      'after',
      examples(['set-aside wren', 'when its record is damaged, with no backup']),
    )
    .action(async (config: string) => (await import('./run-upkeep.ts')).setAside(config));

  const secrets = program.command('secrets').description("list or store an agent's keys");
  agentCommand(secrets, 'list')
    .description('print their names and where they are kept, never their values')
    .option('--json', 'print JSON')
    .action(async (config: string, flags: { json?: boolean }) =>
      (await import('./secrets.ts')).listSecrets(config, flags),
    );
  agentCommand(secrets, 'set')
    .description('store a key, read from stdin or asked for')
    .argument('<name>', 'such as anthropic_api_key')
    .addHelpText(
      'after',
      examples(['secrets set wren anthropic_api_key < key.txt', 'replace a key']),
    )
    .action(async (config: string, name: string) =>
      (await import('./secrets.ts')).setSecret(config, name),
    );

  program
    .command('update-check')
    .description('report a newer version or a changed bench; it installs nothing')
    .option('--config <config>', "also check this agent's bench (default: this folder's)")
    .option('--json', 'print JSON')
    .addOption(new Option('--unattended', 'keep the news for the next command').hideHelp())
    .addHelpText('after', examples(['update-check --config wren', 'check now']))
    .action(async (flags: UpdateFlags) => (await import('./run-upkeep.ts')).updateCheck(flags));
}
