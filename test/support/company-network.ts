// A network on which names lead nowhere but through a real tinyproxy, and whose sites have
// certificates of the company's own authority. All of it is on loopback.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { type AddressInfo, connect, type Server, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import which from 'which';

export const PROXY_PASSWORD = 'dummy-proxy-password';
export const hasTinyproxy = which.sync('tinyproxy', { nothrow: true }) !== null;

const NEW_KEY = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2';

async function listen(server: Server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return (server.address() as AddressInfo).port;
}

function issueCertificates(cwd: string, hosts: string[]) {
  const openssl = (words: string) =>
    execFileSync('openssl', words.split(' '), { cwd, stdio: 'pipe' });
  const names = hosts.map((host) => `DNS:${host}`).join();
  openssl(`${NEW_KEY} -keyout ca.key -out ca.pem -subj /CN=Company`);
  openssl(
    `${NEW_KEY} -keyout key -out cert -subj /CN=site -CA ca.pem -CAkey ca.key -addext basicConstraints=CA:FALSE -addext subjectAltName=${names}`,
  );
  return { key: readFileSync(join(cwd, 'key')), cert: readFileSync(join(cwd, 'cert')) };
}

/** `sites` gives, by name, the loopback server that answers at `https://name`. Close it afterwards. */
export async function startCompanyNetwork(sites: Record<string, string>) {
  const folder = mkdtempSync(join(tmpdir(), 'toll-network-'));
  const sockets = new Set<Socket>();
  const tunnels: string[] = [];

  const front = https.createServer(
    issueCertificates(folder, Object.keys(sites)),
    (request, response) => {
      const target = new URL(request.url!, sites[request.headers.host!]);
      const headers = { ...request.headers, host: target.host };
      const onward = http.request(target, { method: request.method, headers }, (reply) => {
        pipeline(reply, response.writeHead(reply.statusCode!, reply.headers), () => {});
      });
      response.on('close', () => onward.destroy());
      pipeline(request, onward, (error) => error && response.destroy());
    },
  );
  const frontPort = await listen(front);

  // tinyproxy hands every tunnel to this, so that it looks up no name and reaches no other host.
  const uplink = http.createServer().on('connect', ({ url }, socket: Socket) => {
    tunnels.push(url!);
    sockets.add(socket.on('error', () => {}));
    if (!(url!.replace(/:443$/, '') in sites)) return void socket.end('HTTP/1.1 403 No\r\n\r\n');
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    pipeline(socket, connect(frontPort, '127.0.0.1'), socket, () => {});
  });
  const uplinkPort = await listen(uplink);

  const placeholder = http.createServer();
  const port = await listen(placeholder);
  await once(placeholder.close(), 'close');
  const settings = [
    `Port ${port}`,
    'Listen 127.0.0.1',
    `BasicAuth owner ${PROXY_PASSWORD}`,
    `Upstream http 127.0.0.1:${uplinkPort}`,
  ];
  writeFileSync(join(folder, 'tinyproxy.conf'), `${settings.join('\n')}\n`);
  const proxy = spawn('tinyproxy', ['-d', '-c', join(folder, 'tinyproxy.conf')]);
  await new Promise((ready, failed) => {
    proxy.stdout.on('data', (text) => /Accepting connections/.test(text) && ready(undefined));
    proxy.once('exit', () => failed(new Error('tinyproxy did not start')));
  });

  return {
    host: `127.0.0.1:${port}`,
    /** The `host:port` of each tunnel that tinyproxy let through. */
    tunnels,
    env: {
      HTTPS_PROXY: `http://owner:${PROXY_PASSWORD}@127.0.0.1:${port}`,
      // Where OpenSSL keeps the system's roots.
      SSL_CERT_FILE: join(folder, 'ca.pem'),
    },
    close() {
      proxy.kill('SIGKILL');
      for (const socket of sockets) socket.destroy();
      for (const server of [front, uplink]) server.close().closeAllConnections();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
