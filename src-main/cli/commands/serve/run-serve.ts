import { once } from 'node:events';
import { resolve } from 'node:path';
import { type DashboardOptions, LINK_MINUTES } from '../../../../src-shared/dashboard.ts';
import { InputError } from '../../../../src-shared/failure.ts';
import { formatDateTime } from '../../../../src-shared/format.ts';
import { machineSecrets, newSignInLink, revokeSession } from '../../../api/operations/dashboard.ts';
import { useStoredProxyLogins } from '../../../system/network/stored-login.ts';
import { print, printNote, report } from '../../output.ts';
import { untilStopped, withHarness } from '../../session.ts';
import { tableLines } from '../../table.ts';
import type { ServiceFlags } from '../service/run-service.ts';

export interface ServeFlags extends ServiceFlags {
  port?: number;
  host?: string;
  publicUrl?: string;
  behindProxy?: boolean;
  tlsCert?: string;
  tlsKey?: string;
  selfSigned?: boolean;
  link?: boolean;
}

const LINK_NOTE = `Open this link within ${LINK_MINUTES} minutes. It works once; \`toll-harness serve link\` prints another.`;

function optionsOf(flags: ServeFlags): DashboardOptions {
  const { port, host, publicUrl, behindProxy, tlsCert, tlsKey } = flags;
  if (!Number.isInteger(port ?? 0)) throw new InputError('bad_port', 'A port is a whole number.');
  if (!tlsCert !== !tlsKey)
    throw new InputError('bad_certificate', 'Give both --tls-cert and --tls-key.');
  const files = tlsCert && tlsKey && { certFile: resolve(tlsCert), keyFile: resolve(tlsKey) };
  const tls = flags.selfSigned ? 'self-signed' : files || undefined;
  return { port, host, publicUrl, behindProxy, tls };
}

/** The same options, for a service that starts in another folder and prints into a log. */
function argumentsOf({ port, host, publicUrl, behindProxy, tls }: DashboardOptions): string[] {
  const files = typeof tls === 'object' ? tls : undefined;
  const values = {
    port,
    host,
    'public-url': publicUrl,
    'tls-cert': files?.certFile,
    'tls-key': files?.keyFile,
  };
  return [
    ...Object.entries(values).flatMap(([flag, value]) =>
      value === undefined ? [] : [`--${flag}`, String(value)],
    ),
    ...(behindProxy ? ['--behind-proxy'] : []),
    ...(tls === 'self-signed' ? ['--self-signed'] : []),
    '--no-link',
  ];
}

export async function serve(flags: ServeFlags): Promise<void> {
  const options = optionsOf(flags);
  const [{ Api }, { serveDashboard }] = await Promise.all([
    import('../../../api/api.ts'),
    import('../../../serve/index.ts'),
  ]);
  await untilStopped(async (signal) => {
    const stopped = once(signal, 'abort');
    const api = new Api({});
    try {
      const { machine } = api.harness;
      useStoredProxyLogins(machine.env, (name) => machineSecrets(machine).get(name));
      const dashboard = await serveDashboard(api, options);
      printNote(`The dashboard is at ${dashboard.url}`);
      if (dashboard.fingerprint)
        printNote(
          `A browser will warn of its certificate, whose SHA-256 is ${dashboard.fingerprint}`,
        );
      if (flags.link) {
        printNote(LINK_NOTE);
        print(newSignInLink(api.harness));
      }
      await Promise.all([api.startAgents(), stopped]).finally(() => dashboard.close());
    } finally {
      await api.close();
    }
  });
}

export function link(flags: ServeFlags): Promise<void> {
  return withHarness(async (harness) => {
    const { publicOriginOf } = await import('../../../serve/address.ts');
    const url = newSignInLink(harness, flags.publicUrl && publicOriginOf(flags.publicUrl));
    if (!flags.json) printNote(LINK_NOTE);
    report(flags, { link: url, valid_minutes: LINK_MINUTES }, () => url);
  });
}

export function sessions(flags: ServeFlags): Promise<void> {
  return withHarness(({ signIns }) => {
    const all = signIns.list();
    const rows = all.map(({ id, device, signedInAt, lastUsedAt, expiresAt }) => [
      id,
      device,
      ...[signedInAt, lastUsedAt, expiresAt].map(formatDateTime),
    ]);
    report(flags, { sessions: all }, () =>
      all.length > 0
        ? tableLines([['Id', 'Browser', 'Signed in', 'Last used', 'Expires'], ...rows])
        : 'No browser is signed in.',
    );
  });
}

export function revoke(id: string | undefined, { all }: { all?: boolean }): Promise<void> {
  if (!id === !all) throw new InputError('no_session', "Give either a session's id or --all.");
  return withHarness((harness) => {
    revokeSession(harness, id);
    print(all ? 'Every browser is signed out.' : 'That browser is signed out.');
  });
}

export async function install(flags: ServeFlags): Promise<void> {
  const options = optionsOf(flags);
  (await import('../../../serve/address.ts')).checkAddress(options);
  const { installDashboardService } = await import('../service/run-service.ts');
  await installDashboardService(argumentsOf(options), flags);
}
