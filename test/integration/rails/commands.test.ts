import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { loadAgentConfig } from '../../../src-main/config/load.ts';
import { createRail } from '../../../src-main/rails/index.ts';
import {
  childEnvironment,
  endProcessTree,
  findProgram,
} from '../../../src-main/system/child-process.ts';
import type { RailDraft } from '../../../src-shared/rails.ts';
import { writeProgram } from '../../support/program.ts';
import { bareMachine, contextOf, NEVER_CANCELLED, requestFor } from '../../support/rail-scene.ts';
import { DUMMY_KEYS } from '../../support/stand-in-model.ts';

const request = requestFor('Go.');
const unixOnly = describe.skipIf(process.platform === 'win32');
const PATIENTLY = { timeout: 30_000 };

/** A rail whose program is a shell script, on a machine that holds every kind of key. */
async function railRunning(script: string, settings: RailDraft = {}) {
  const machine = bareMachine({
    ...DUMMY_KEYS,
    PATH: '/usr/bin:/bin',
    TOLL_HARNESS_AGENT_TOKEN: 'dummy-bench-token',
    ELECTRON_RUN_AS_NODE: '1',
    CODEX_API_KEY: 'dummy-codex-key',
    CLAUDE_CODE_USE_BEDROCK: '1',
    COPY: `Bearer ${DUMMY_KEYS.OPENAI_API_KEY}`,
    OTHER_COPY: 'bookofhouses_agent_dummy-token',
    MY_OWN_API_KEY: 'own-key',
  });
  const binary = writeProgram(join(machine.home, 'brain'), script);
  const draft = { adapter: 'external' as const, command: ['./brain'], binary, ...settings };
  const rail = await createRail(contextOf(draft, machine));
  const ask = (signal = NEVER_CANCELLED) => rail.invoke(request, signal);
  return {
    rail,
    ask,
    home: machine.home,
    read: (name: string) => readFileSync(join(machine.home, name), 'utf8'),
  };
}

// One grandchild ignores a polite request, and the other has left the process group.
const STUBBORN_TREE = `(trap '' TERM; exec sleep 600) & first=$!
"${process.execPath}" -e "const { pid } = child_process.spawn('sleep', ['600'], { detached: true }); fs.writeFileSync('$HOME/new', '$$ $first ' + pid); fs.renameSync('$HOME/new', '$HOME/pids')" &
wait`;

async function expectTreeGone(home: string) {
  const pids = readFileSync(join(home, 'pids'), 'utf8').trim().split(' ').join(',');
  const living = () => spawnSync('ps', ['-o', 'stat=', '-p', pids], { encoding: 'utf8' }).stdout;
  await vi.waitFor(() => expect(living().replace(/Z.*/g, '').trim()).toBe(''), PATIENTLY);
}

const treeStarted = (home: string) =>
  vi.waitFor(() => expect(existsSync(join(home, 'pids'))).toBe(true), PATIENTLY);

unixOnly('a version 2 agent that is woken through Antigravity', () => {
  test('runs agy from its own folder, with one JSON line in and the last result out', async () => {
    const machine = bareMachine({ PATH: '/usr/bin:/bin' });
    const result = (response: string) => JSON.stringify({ event: 'result', result: { response } });
    mkdirSync(join(machine.home, '.local/bin'), { recursive: true });
    writeProgram(
      join(machine.home, '.local/bin/agy'),
      `echo "$@" > "$HOME/args"; cat > "$HOME/stdin"
       printf '%s\\n' '${result('Early.')}' 'noise' '${result('Late.')}' '{"event":"end"}'`,
    );
    const file = join(machine.home, 'agent.yaml');
    writeFileSync(file, 'version: 2\nagent: { wake: { agent: antigravity } }\n');
    const rail = await createRail(contextOf(loadAgentConfig(file).model, machine));

    const read = (name: string) => readFileSync(join(machine.home, name), 'utf8');
    expect(await rail.invoke(request, NEVER_CANCELLED)).toMatchObject({ text: 'Late.' });
    expect(read('args')).toBe('--input-format stream-json --output-format stream-json\n');
    expect(JSON.parse(read('stdin'))).toEqual({
      event: 'user',
      message: { content: expect.stringContaining('Go.') },
    });
  });
});

unixOnly('a command that misbehaves', () => {
  test.for([
    ['hangs', 'sleep 600', 0.2, 'timeout', /did not finish within 0.2 seconds/],
    ['floods stdout', 'yes', 600, 'output_flood', /flooded/],
    ['only echoes its prompt', 'cat', 600, 'echoed_prompt', /only echoed/],
    ['fails', 'echo "no model loaded" >&2; exit 3', 600, 'exit_3', /no model loaded/],
  ] as const)(
    'and %s is stopped with a message that says so',
    async ([, script, timeout_seconds, code, words]) => {
      const { ask } = await railRunning(script, { timeout_seconds });
      await expect(ask()).rejects.toMatchObject({
        kind: 'attempt',
        code,
        message: expect.stringMatching(words),
      });
    },
  );

  test('is still heard when it echoes the prompt and then replies', async () => {
    const { ask } = await railRunning(`cat; echo '{"text": "Hi."}'`);
    expect((await ask()).text).toBe('Hi.');
  });

  test('may reply without reading its prompt, and leaves nothing behind that holds its pipes', async () => {
    const { rail, home } = await railRunning(
      `sleep 600 & echo $! > ~/pids; echo '{"text": "Hi."}'`,
    );
    expect((await rail.invoke(requestFor('x'.repeat(1e6)), NEVER_CANCELLED)).text).toBe('Hi.');
    await expectTreeGone(home);
  });

  test('loses its whole process tree on cancel', async () => {
    const { ask, home } = await railRunning(STUBBORN_TREE);
    const cancel = new AbortController();
    const asked = ask(cancel.signal);
    await treeStarted(home);
    cancel.abort(new Error('Cancelled.'));
    await expect(asked).rejects.toThrow('Cancelled.');
    await expectTreeGone(home);
  });

  test('loses its whole process tree when the harness quits', async () => {
    const { home } = await railRunning(STUBBORN_TREE);
    const module = new URL('../../../src-main/system/child-process.ts', import.meta.url);
    const harness = `import { existsSync } from 'node:fs';
      import { runProgram } from '${module}';
      runProgram({ file: '${home}/brain', env: { HOME: '${home}', PATH: '/usr/bin:/bin' } }, { timeoutMs: 600000 });
      setInterval(() => existsSync('${home}/pids') && process.exit(), 20);`;
    execFileSync(process.execPath, ['--input-type=module', '-e', harness]);
    await expectTreeGone(home);
  });

  test('is killed when it ignores the request to end', async () => {
    const { ask, home, read } = await railRunning(
      `trap '' TERM; echo $$ > ~/new; mv ~/new ~/pids; sleep 600`,
    );
    const outcome = ask().catch((error) => error);
    await treeStarted(home);
    await endProcessTree(Number(read('pids')), 50);
    expect(await outcome).toMatchObject({ code: 'exit_signal' });
  });
});

unixOnly("a child's environment", () => {
  test.for([
    ['external', []],
    ['codex', []],
    ['claude_code', [DUMMY_KEYS.CLAUDE_CODE_OAUTH_TOKEN]],
  ] as const)('on %s holds no bench token and no key of another rail', async ([adapter, own]) => {
    const { ask, read } = await railRunning('env > ~/env; exit 1', { adapter });
    await expect(ask()).rejects.toThrow();
    expect(read('env').match(/dummy.*/g) ?? []).toEqual(own);
    expect(read('env')).not.toContain('ELECTRON_RUN_AS_NODE');
    expect(read('env').includes('CLAUDE_CODE_USE_BEDROCK')).toBe(adapter !== 'claude_code');
    expect(read('env')).toContain('MY_OWN_API_KEY=own-key');
  });
});

unixOnly('finding a program', () => {
  test('asks the login shell for its PATH, and looks again after an install', async () => {
    const { home, env } = bareMachine();
    const SHELL = writeProgram(
      join(home, 'shell'),
      'echo Welcome; . ~/profile; exec /bin/sh -c "$4"',
    );
    writeFileSync(join(home, 'profile'), '');
    const fromDock = childEnvironment({ ...env, SHELL });
    expect(await findProgram('claude', fromDock)).toBeUndefined();

    writeFileSync(join(home, 'profile'), 'export PATH=~/tools:$PATH');
    const file = writeProgram(join(home, 'tools', 'claude'), '');
    const found = await findProgram('claude', fromDock);
    expect(found?.file).toBe(file);
    expect(found?.env.PATH).toContain(join(home, 'tools'));
  });

  test("takes a script's name from the agent's folder", async () => {
    const { ask, home } = await railRunning('', {
      command: [process.execPath, 'brain.mjs'],
      extra_args: ['a b'],
    });
    writeFileSync(
      join(home, 'brain.mjs'),
      'console.log(JSON.stringify({ text: process.argv[2] }))',
    );
    expect((await ask()).text).toBe('a b');
  });
});

unixOnly('an older vendor program', () => {
  test.for(['claude_code', 'codex'] as const)('of %s gets a "please update"', async (adapter) => {
    const old = `[ "$1" = --version ] && echo 1.0.3 && exit; echo "error: unknown option '--safe-mode'" >&2; exit 1`;
    const { ask, rail } = await railRunning(old, { adapter });
    const update = expect.stringContaining('Please update');
    await expect(ask()).rejects.toMatchObject({
      kind: 'needs-owner',
      code: 'cli_outdated',
      message: update,
    });
    expect(await rail.status?.()).toMatchObject({
      installed: false,
      version: '1.0.3',
      detail: update,
    });
  });
});
