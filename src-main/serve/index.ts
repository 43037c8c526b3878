// The third front: the app's own pages and API, served to a browser.
import { once } from 'node:events';
import { createServer as createHttpServer, type RequestListener } from 'node:http';
import { createServer as createHttpsServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { getRequestListener } from '@hono/node-server';
import { type DashboardOptions, DEFAULT_PORT } from '../../src-shared/dashboard.ts';
import { codeOf, InputError, messageOf } from '../../src-shared/failure.ts';
import type { Api } from '../api/api.ts';
import { setDashboardUrl } from '../api/operations/dashboard.ts';
import { logged } from '../system/log.ts';
import { checkAddress, urlOf } from './address.ts';
import { fingerprintOf, loadCertificate } from './certificate.ts';
import { createRoutes } from './routes.ts';
import { Visitors } from './visitors.ts';
import { discard } from '../system/discard.ts';

/** A bundle sits beside the built pages. The source, which tests run, does not. */
const BUILT_FOLDER = join(import.meta.dirname, import.meta.url.endsWith('.ts') ? '../../dist' : '');
/** Node's five minutes would cut off a large backup on a slow line. */
const LONGEST_REQUEST_MS = 3_600_000;
const RENEWAL_CHECK_MS = 3_600_000;

export interface Dashboard {
  url: string;
  port: number;
  /** Of a certificate that it made itself. */
  fingerprint: string | undefined;
  close(): Promise<void>;
}

function cannotListen(error: unknown, host: string, port: number): InputError {
  const reasons: Record<string, string> = {
    EADDRINUSE: 'another program has that port. Choose another.',
    EACCES: 'only an administrator may use that port. Choose one above 1023.',
    EADDRNOTAVAIL: 'this machine has no such address. Give one of its own, or 0.0.0.0.',
  };
  const reason = reasons[codeOf(error) ?? ''] ?? messageOf(error);
  return new InputError(
    'cannot_listen',
    `The dashboard cannot listen on ${host}:${port}: ${reason}`,
  );
}

export async function serveDashboard(api: Api, options: DashboardOptions): Promise<Dashboard> {
  const { machine } = api.harness;
  const { tls, port: asked = DEFAULT_PORT } = options;
  const address = checkAddress(options);
  const certificate = tls && (await loadCertificate(tls, machine.home));
  const limits = { requestTimeout: LONGEST_REQUEST_MS };
  const secure = certificate && createHttpsServer({ ...certificate, ...limits });
  const server = secure ?? createHttpServer(limits);
  await once(server.listen(asked, address.host), 'listening').catch((error: unknown) => {
    throw cannotListen(error, address.host, asked);
  });

  const { port } = server.address() as AddressInfo;
  const transfers = join(machine.home, 'transfers', String(port));
  const visitors = new Visitors(api, transfers);
  const routes = createRoutes({ api, address, visitors, builtFolder: BUILT_FOLDER });
  // The app's own Request and Response must stay as they are.
  const answer = getRequestListener(routes.fetch, { overrideGlobalObjects: false });
  const listener: RequestListener = (request, response) => void answer(request, response);
  server.on('request', listener);
  // A certificate that was renewed on disk is taken up with no restart.
  const renew = async (): Promise<void> =>
    tls && secure?.setSecureContext(await loadCertificate(tls, machine.home));
  const renewal = setInterval(
    () => void renew().catch(logged('Reading the certificate again')),
    RENEWAL_CHECK_MS,
  ).unref();

  const url = urlOf(address, port);
  // A process that was killed leaves its transfers behind.
  await discard(transfers);
  setDashboardUrl(machine, url);
  return {
    url,
    port,
    fingerprint: certificate && tls === 'self-signed' ? fingerprintOf(certificate) : undefined,
    async close() {
      clearInterval(renewal);
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      await Promise.all([closed, visitors.close()]);
    },
  };
}
