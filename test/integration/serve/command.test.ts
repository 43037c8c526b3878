import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { writeAgentFile } from '../../support/agent.ts';
import { dashboardClient } from '../../support/dashboard.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { IS_POSIX, testTerminal } from '../../support/terminal.ts';

const program = [process.execPath, join(import.meta.dirname, '../../../bin/toll-harness.js')];

function scene() {
  const terminal = testTerminal();
  const start = (args: string[], env?: object) => terminal.start(args, { program, env });
  return { terminal, start, run: (...args: string[]) => start(args).ended };
}

test.runIf(IS_POSIX)(
  'serve runs the agents, and a session lasts through a restart until it is revoked',
  async () => {
    const { start, run } = scene();
    expect((await run('serve', 'link')).stderr).toMatch(/serve. first/);
    expect((await run('import', writeAgentFile(), '--yes')).code).toBe(0);
    async function serve(port: string) {
      const served = start(['serve', '--port', port]);
      await vi.waitFor(() => expect(served.seen.stdout).toMatch(/^http\S+\n$/), 30_000);
      return { ...served, link: new URL(served.seen.stdout) };
    }
    const first = await serve('0');
    const [phone, laptop] = [1, 2].map(() => dashboardClient(first.link.origin));
    await phone.signIn(first.link.href);
    await laptop.signIn((await run('serve', 'link', '--json')).json().link);
    first.child.kill('SIGTERM');
    expect((await first.ended).code).toBe(0);

    await serve(first.link.port);
    expect(await phone.command('agents.list')).toMatchObject({ value: [{ runner: 'here' }] });
    const { sessions } = (await run('serve', 'sessions', '--json')).json();
    expect((await run('serve', 'revoke', sessions[0].id)).code).toBe(0);
    const answers = await Promise.all([phone, laptop].map((each) => each.send('/session')));
    expect(answers.map(({ status }) => status)).toEqual([401, 204]);
  },
);

test('an agent that a command restores is run by the serve that is already there', async () => {
  const [laptop, server] = [scene(), scene()];
  const [file, stdin] = [join(scratchFolder(), 'a.tollbackup'), 'four dummy words'];
  await laptop.terminal.run(['backup', writeAgentFile(), file, '--move'], { stdin });
  const served = server.start(['serve', '--port', '0']);
  await vi.waitFor(() => expect(served.seen.stdout).toContain('http'), 30_000);
  expect((await server.terminal.run(['restore', file, '--yes'], { stdin })).code).toBe(0);
  await expect
    .poll(async () => (await server.run('status', '--all', '--json')).stdout, { timeout: 30_000 })
    .toContain('"running": true');
});

test.runIf(process.platform === 'linux')(
  'serve installs as a service that logs no link',
  async () => {
    const { terminal, start, run } = scene();
    const unit = join(terminal.units, 'toll-harness-serve.service');
    expect(await run('serve', 'install', '--host', '0.0.0.0')).toMatchObject({ code: 2 });
    const env = { HTTPS_PROXY: 'http://me:dummy-planted@127.0.0.1:1' };
    const args = ['serve', 'install', '--port', '9000', '--public-url', 'https://a.test'];
    expect((await start(args, env).ended).stdout).toContain('is running');
    const text = readFileSync(unit, 'utf8');
    expect(text).toContain('"serve" "--port" "9000" "--public-url" "https://a.test" "--no-link"');
    expect(text).not.toContain('dummy-planted');
    expect((await run('serve', 'install', '--uninstall')).code).toBe(0);
    expect(existsSync(unit)).toBe(false);
  },
);
