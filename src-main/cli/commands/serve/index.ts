import { type Command, Option } from 'commander';
import { DEFAULT_PORT } from '../../../../src-shared/dashboard.ts';
import { examples, numberBetween } from '../../options.ts';
import type { ServeFlags } from './run-serve.ts';

const load = (): Promise<typeof import('./run-serve.ts')> => import('./run-serve.ts');

export function register(program: Command): void {
  const serve = program
    .command('serve')
    .description('run every agent of this machine, with the dashboard in a browser')
    .option('--port <number>', `the port (default: ${DEFAULT_PORT})`, numberBetween(0, 65_535))
    .option(
      '--host <address>',
      'listen beyond this machine, which needs HTTPS (default: 127.0.0.1)',
    )
    .option('--public-url <url>', 'the address that goes into links')
    .option('--behind-proxy', 'a reverse proxy at the public address speaks HTTPS for it')
    .option('--tls-cert <file>', 'serve HTTPS with this PEM certificate')
    .option('--tls-key <file>', "that certificate's key")
    .addOption(
      new Option('--self-signed', 'serve HTTPS with a certificate of its own making').conflicts([
        'tlsCert',
        'tlsKey',
      ]),
    )
    .option('--no-link', 'print no sign-in link, as into a log')
    .configureHelp({ showGlobalOptions: true })
    .addHelpText(
      'after',
      examples(
        ['serve', 'for a browser on this machine, or through an SSH tunnel'],
        ['serve install --public-url https://agents.example.com', 'as a service, behind nginx'],
        ['serve link', 'sign another browser in'],
      ),
    )
    .action(async (flags: ServeFlags) => (await load()).serve(flags));

  const add = (name: 'link' | 'sessions' | 'install', description: string): Command =>
    serve
      .command(name)
      .description(description)
      .option('--json', 'print JSON')
      .action(async (_flags, command: Command) => (await load())[name](command.optsWithGlobals()));

  add('link', 'print a fresh sign-in link, which works once');
  add('sessions', 'list the browsers that are signed in');
  add('install', 'keep it running in the background, with the options of serve')
    .option('--dry-run', 'print the unit and change nothing')
    .option('--uninstall', 'stop the service and remove it');
  serve
    .command('revoke')
    .description('sign a browser out')
    .argument('[id]', 'as `serve sessions` lists it')
    .option('--all', 'sign every browser out, and cancel unused links')
    .action(async (id: string | undefined, flags: { all?: boolean }) =>
      (await load()).revoke(id, flags),
    );
}
