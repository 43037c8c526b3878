import { Command } from 'commander';
import { VERSION } from '../../src-shared/product.ts';
import * as alerts from './commands/alerts/index.ts';
import * as approvals from './commands/approvals.ts';
import * as audit from './commands/audit/index.ts';
import * as backup from './commands/backup/index.ts';
import * as bedrock from './commands/bedrock.ts';
import * as demo from './commands/demo.ts';
import * as fleet from './commands/fleet.ts';
import * as init from './commands/init/index.ts';
import * as mail from './commands/mail.ts';
import * as market from './commands/market/index.ts';
import * as rules from './commands/rules.ts';
import * as run from './commands/run.ts';
import * as review from './commands/review.ts';
import * as saved from './commands/saved.ts';
import * as serve from './commands/serve/index.ts';
import * as service from './commands/service/index.ts';
import * as settings from './commands/settings.ts';
import * as status from './commands/status/index.ts';
import * as upkeep from './commands/upkeep/index.ts';
import { examples } from './options.ts';
import { printError } from './output.ts';

/** Each file only declares its commands. An action loads its code when it runs. */
const COMMAND_FILES = [
  demo,
  init,
  run,
  market,
  status,
  approvals,
  mail,
  saved,
  review,
  settings,
  serve,
  service,
  alerts,
  backup,
  fleet,
  upkeep,
  audit,
  rules,
  bedrock,
];

export function createProgram(): Command {
  const program = new Command('toll-harness')
    .description('Field an AI agent on the Toll Bench. CONFIG is an agent.yaml or its folder.')
    .version(VERSION)
    .exitOverride()
    .configureOutput({ outputError: (text) => printError(text.replace(/^error: /, '')) })
    .addHelpText(
      'after',
      examples(
        ['demo', 'watch one practice deal, with no account'],
        ['init my-agent', 'set up an agent'],
        ['market watch my-agent', 'let it bid and work'],
        ['status --all', 'see whether any agent needs you'],
      ),
    );
  for (const file of COMMAND_FILES) file.register(program);
  return program;
}
