// Real ntfy, PostgreSQL and nginx, each on a loopback port and in a scratch folder of its own.
import { execFileSync, spawn, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, existsSync, globSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import which from 'which';

const found = (name: string, ...others: string[]) =>
  others.find(existsSync) ?? which.sync(name, { nothrow: true }) ?? undefined;

export const NTFY = found(
  'ntfy',
  join(import.meta.dirname, '../../node_modules/.cache/ntfy/bin/ntfy'),
);
export const NGINX = found('nginx', '/usr/sbin/nginx');
export const INITDB = found('initdb', ...globSync('/usr/lib/postgresql/*/bin/initdb'));
export const DATABASE_PASSWORD = 'dummy-database-password';

const NOBODY = 65_534;

export async function freePort() {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

async function isListening(port: number) {
  const socket = connect(port, '127.0.0.1');
  return once(socket, 'connect')
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}

/** Returns the way to stop it. With `readyLine`, it is ready once it has logged that. */
async function start(
  [program, ...args]: string[],
  port: number,
  options: SpawnOptions,
  readyLine = '',
) {
  const child = spawn(program!, args, { ...options, stdio: ['ignore', 'ignore', 'pipe'] });
  const ended = once(child, 'exit');
  let log = '';
  child.stderr!.on('data', (text) => (log += text));
  while (!log.includes(readyLine) || !(await isListening(port))) {
    if (child.exitCode !== null) throw new Error(`${program} did not start: ${log}`);
    await delay(30);
  }
  return async (signal: NodeJS.Signals = 'SIGTERM') => void (child.kill(signal), await ended);
}

function scratch() {
  const cwd = mkdtempSync(join(tmpdir(), 'toll-server-'));
  return { cwd, remove: () => rmSync(cwd, { recursive: true, force: true }) };
}

export async function startNtfy() {
  const [port, { cwd, remove }] = [await freePort(), scratch()];
  writeFileSync(join(cwd, 'server.yml'), `listen-http: 127.0.0.1:${port}\n`);
  const stop = await start([NTFY!, 'serve', '--config', 'server.yml'], port, { cwd });
  const topic = `http://127.0.0.1:${port}/dummy-secret-topic`;
  async function messages() {
    const lines = await (await fetch(`${topic}/json?poll=1`)).text();
    return lines
      .split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line));
  }
  return { topic, messages, close: () => stop().then(remove) };
}

export async function startPostgres() {
  const [port, { cwd, remove }] = [await freePort(), scratch()];
  // It refuses to run as root.
  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;
  if (user) chownSync(cwd, NOBODY, NOBODY);
  writeFileSync(join(cwd, 'password'), DATABASE_PASSWORD, { mode: 0o644 });
  const setUp = '-D data -U fleet -A scram-sha-256 --pwfile password --no-sync --no-locale';
  execFileSync(INITDB!, setUp.split(' '), { cwd, ...user, stdio: 'pipe' });
  const command = [
    join(INITDB!, '../postgres'),
    ...`-D data -h 127.0.0.1 -k ${cwd} -F -p ${port}`.split(' '),
  ];
  const boot = () => start(command, port, { cwd, ...user }, 'ready to accept connections');
  let stop = await boot();
  // This signal is its immediate shutdown, after which it recovers as from a crash.
  const crash = () => stop('SIGQUIT');
  return {
    address: `postgres://fleet:${DATABASE_PASSWORD}@127.0.0.1:${port}/postgres`,
    crash,
    restart: async () => void (stop = await boot()),
    close: () => crash().then(remove),
  };
}

/** Speaks HTTPS for a dashboard at `upstream`, with the settings that the manual gives. */
export async function startNginx(upstream: number) {
  const [port, { cwd, remove }] = [await freePort(), scratch()];
  const newKey = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2';
  execFileSync('openssl', `${newKey} -keyout key -out cert -subj /CN=agents.test`.split(' '), {
    cwd,
    stdio: 'pipe',
  });
  const folders = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map(
    (kind) => `${kind}_temp_path ${kind};`,
  );
  writeFileSync(
    join(cwd, 'nginx.conf'),
    `daemon off; master_process off; pid pid; events {}
     http {
       access_log off; ${folders.join(' ')}
       server {
         listen 127.0.0.1:${port} ssl; ssl_certificate cert; ssl_certificate_key key;
         location / {
           proxy_pass http://127.0.0.1:${upstream};
           proxy_set_header X-Forwarded-For $remote_addr;
           client_max_body_size 0;
         }
       }
     }`,
  );
  const stop = await start([NGINX!, '-p', cwd, '-c', 'nginx.conf', '-e', 'stderr'], port, { cwd });
  return { url: `https://agents.test:${port}`, close: () => stop().then(remove) };
}
