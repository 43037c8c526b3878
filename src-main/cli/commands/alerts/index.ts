import { Argument, type Command, Option } from 'commander';
import { ALERT_SERVICES, type AlertService } from '../../../../src-shared/alerts.ts';
import { agentCommand, examples } from '../../options.ts';
import type { JsonFlag } from '../../output.ts';
import type { SetFlags } from './run-alerts.ts';

const load = (): Promise<typeof import('./run-alerts.ts')> => import('./run-alerts.ts');
const onOrOff = (flag: string, description: string): Option =>
  new Option(`${flag} <state>`, description).choices(['on', 'off']);

export function register(program: Command): void {
  const alerts = program
    .command('alerts')
    .description("send this machine's alerts to a phone or a chat")
    .addHelpText(
      'after',
      examples(
        ['alerts add ntfy', "asks for the topic's address, and sends a test"],
        ['alerts set --daily-summary on', 'one more message each morning'],
      ),
    );
  alerts
    .command('add')
    .description('test and keep an address, read from stdin or asked for')
    .addArgument(new Argument('<service>').choices(ALERT_SERVICES))
    .action(async (service: AlertService) => (await load()).add(service));
  alerts
    .command('list')
    .description('show where alerts go, and whether they get through')
    .option('--json', 'print JSON')
    .action(async (flags: JsonFlag) => (await load()).list(flags));
  alerts
    .command('test')
    .description('send a test to each; exit 1 if any fails')
    .action(async () => (await load()).test());
  alerts
    .command('remove')
    .description('forget an address')
    .argument('<id>', 'as `alerts list` shows it')
    .action(async (id: string) => (await load()).remove(id));
  alerts
    .command('set')
    .description('choose what alerts hold')
    .addOption(onOrOff('--words', "titles, which may hold a customer's words"))
    .addOption(onOrOff('--daily-summary', 'a summary at 8 each morning'))
    .option('--json', 'print JSON')
    .action(async (flags: SetFlags) => (await load()).set(flags));

  agentCommand(program, 'heartbeat')
    .summary('call a monitor while the agent is in touch with the bench')
    .description("Keep a monitor's address, read from stdin or asked for.")
    .option('--off', 'forget the address')
    .addHelpText('after', examples(['heartbeat wren', 'for healthchecks.io or Uptime Kuma']))
    .action(async (config: string, flags: { off?: boolean }) =>
      (await load()).heartbeat(config, flags),
    );
}
