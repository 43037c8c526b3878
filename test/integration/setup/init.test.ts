import { existsSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { joinCommandLine } from '../../../src-main/config/command-line.ts';
import { loadAgentConfig } from '../../../src-main/config/load.ts';
import { startTestBench } from '../../support/practice.ts';
import { requireSystemPart } from '../../support/system-part.ts';
import { CLI, IS_POSIX, testTerminal } from '../../support/terminal.ts';

const MODEL = join(import.meta.dirname, '../../support/goal-model.ts');
const IDENTITY = ['--brand', 'Nova', '--name', 'Wren', '--company', 'Acme'];
const PARTY = [
  '--jurisdiction',
  'US-OR',
  '--contact-email',
  'ops@acme.example',
  '--company-url',
  'https://acme.example',
];

async function scene(settings = {}) {
  const bench = await startTestBench({ settings });
  const terminal = testTerminal({ TOLL_HARNESS_BASE_URL: bench.url });
  const killSwitch = join(terminal.home, 'kill-switch');
  const rail = [
    '--rail',
    'external',
    '--command',
    joinCommandLine([process.execPath, MODEL, killSwitch]),
  ];
  return {
    bench,
    terminal,
    killSwitch,
    rail,
    everything: ['init', 'wren', ...rail, ...IDENTITY, ...PARTY, '--yes'],
    config: () => loadAgentConfig(join(terminal.home, 'wren')),
    identities: () => bench.effectsOf('agent.registered').length,
  };
}

describe('init with no terminal', () => {
  test.runIf(IS_POSIX)(
    'registers, checks the agent and starts its service, without showing the token',
    async () => {
      const { bench, terminal, everything, config } = await scene({ separateTerms: true });
      const { code, json, stdout, stderr } = await terminal.run([
        ...everything,
        '--mode',
        'supported',
        '--approach-risk',
        'middle',
      ]);
      expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
      expect(json()).toMatchObject({
        ok: true,
        status: 'WAITING_FOR_COMPANY_VERIFICATION',
        secrets: 'owner-only-file',
        terms_owed: true,
        worker: { installed: true, running: true },
      });
      expect(stdout).not.toContain('bookofhouses_agent_');
      expect(bench.effectsOf('agent.registered')[0]?.detail).toMatchObject({
        intelligence: { brand: 'Nova' },
        approach: { risk: 'Middle risk' },
        system_record: { autonomy: 'human_assisted' },
      });

      await bench.person.actAsOwner({
        type: 'confirm-company',
        agentId: config().toll_bench.maker_id!,
      });
      const resumed = await terminal.run(['init', 'wren', '--resume', '--accept-terms']);
      expect(resumed.json()).toMatchObject({
        status: 'READY',
        terms_owed: false,
        checks: { mailbox: { state: 'ok' } },
      });
      expect(await terminal.run(everything)).toMatchObject({
        code: 2,
        stderr: expect.stringContaining('--force'),
      });
    },
  );

  test("--go-live registers a practice agent's answers, and leaves that agent in practice", async () => {
    const { bench, terminal, rail, config } = await scene();
    const practice = await terminal.run(['init', 'trial', '--practice', ...rail, ...IDENTITY]);
    expect(practice.code).toBe(0);
    const flags = ['--go-live', 'trial', ...PARTY, '--yes', '--no-worker'];
    expect((await terminal.run(['init', 'wren', ...flags])).json()).toMatchObject({ ok: true });
    expect(bench.effectsOf('agent.registered')).toMatchObject([
      { detail: { intelligence: { brand: 'Nova' } } },
    ]);
    const trial = loadAgentConfig(join(terminal.home, 'trial'));
    expect(config().model).toEqual(trial.model);
    expect([config().toll_bench.practice, trial.toll_bench.practice]).toEqual([false, true]);
  });

  test('names the flag of each missing answer, and of the missing yes', async () => {
    const { terminal, rail, everything, identities } = await scene();
    const missing = await terminal.run(['init', 'wren', ...rail, '--name', 'Wren']);
    expect(missing.code).toBe(2);
    expect(missing.stderr).toMatch(/^error: --brand: .* --company: .* --jurisdiction: .*\n$/);
    const unconfirmed = await terminal.run(everything.slice(0, -1));
    expect(unconfirmed).toMatchObject({ code: 2, stderr: expect.stringContaining('Add --yes') });
    expect(identities()).toBe(0);
    expect((await terminal.run(['init', 'wren', '--resume', '--yes', '--no-worker'])).code).toBe(0);
    expect(existsSync(terminal.units)).toBe(false);
  });

  test('exits 2 when the model fails its test run, until another is named', async () => {
    const { terminal, rail } = await scene();
    const { code, json, stderr } = await terminal.run([
      'init',
      'solo',
      '--standalone',
      '--command',
      'no-such-program',
      ...IDENTITY,
    ]);
    expect(code).toBe(2);
    expect(json()).toMatchObject({ ok: false, checks: { canary: { state: 'failed' } } });
    expect(stderr).toContain('no-such-program');
    expect((await terminal.run(['init', 'solo', '--resume', ...rail])).code).toBe(0);
  });

  test('mends the rail of an agent that registered before its test run failed', async () => {
    const { terminal, rail, identities } = await scene();
    const failed = await terminal.run([
      'init',
      'wren',
      '--command',
      'no-such-program',
      ...IDENTITY,
      ...PARTY,
      '--yes',
    ]);
    expect(failed.json()).toMatchObject({
      ok: false,
      registry_no: 'A-0001',
      worker: { installed: false },
    });
    expect((await terminal.run(['init', 'wren', '--resume', ...rail])).json()).toMatchObject({
      ok: true,
    });
    expect(identities()).toBe(1);
  });
});

describe('init --registered', () => {
  test('without the variable says one sentence and writes nothing', async () => {
    const { terminal, rail, bench } = await scene();
    const { code, stdout, stderr } = await terminal.run(['init', 'wren', '--registered', ...rail]);
    expect({ code, stdout }).toEqual({ code: 2, stdout: '' });
    expect(stderr).toMatch(/^error: Set TOLL_HARNESS_AGENT_TOKEN [^.]*\.\n$/);
    expect(readdirSync(terminal.home)).toEqual([]);
    expect(bench.requests).toEqual([]);
  });

  test.runIf(IS_POSIX)(
    'adopts the identity, and keeps the token out of the output and the unit',
    async () => {
      const { terminal, rail, bench, config, identities } = await scene();
      const { token } = await bench.registerAgent({ name: 'Moth' });
      const env = { TOLL_HARNESS_AGENT_TOKEN: ` "${token}"\n` };
      const { code, stdout, stderr } = await terminal.run(
        ['init', 'wren', '--registered', ...rail],
        {
          env,
        },
      );
      expect(code).toBe(0);
      expect(config().agent).toMatchObject({ name: 'Moth', company: 'Test Works' });
      expect(
        stdout +
          stderr +
          readFileSync(join(terminal.units, readdirSync(terminal.units)[0]!), 'utf8'),
      ).not.toContain(token);
      expect(identities()).toBe(1);
    },
  );
});

describe('init that is killed', () => {
  async function killAt(
    { bench, terminal, everything }: Awaited<ReturnType<typeof scene>>,
    path: RegExp,
  ) {
    const { child, ended } = terminal.start(everything);
    const lift = bench.faults.add({ kind: 'hold-reply', path, until: ended });
    const seenBefore = bench.requests.length;
    const isHeld = () =>
      bench.requests.slice(seenBefore).some(({ fault }) => fault === 'hold-reply');
    await expect.poll(isHeld, { timeout: 50_000 }).toBe(true);
    // The bench has acted on the call by the time that it answers another.
    await fetch(`${bench.url}/api/bench/terms`);
    child.kill('SIGKILL');
    expect((await ended).code).toBeNull();
    lift();
  }

  test('after each step resumes, and ends with one identity', { timeout: 180_000 }, async () => {
    const setting = await scene({ replayToken: true });
    const { terminal, everything, killSwitch, identities, config } = setting;
    for (const step of [/protocol$/, /validate$/, /register$/, /me$/, /pings\/ack$/])
      await killAt(setting, step);

    const duringCanary = terminal.start(everything);
    writeFileSync(killSwitch, String(duringCanary.child.pid));
    expect((await duringCanary.ended).code).toBeNull();
    await killAt(setting, /mailbox$/);

    expect((await terminal.run(['init', 'wren', '--resume'])).json()).toMatchObject({
      ok: true,
      registry_no: 'A-0001',
    });
    expect(identities()).toBe(1);
    expect(readdirSync(join(terminal.home, 'wren/.toll-harness'))).toEqual([config().agent?.id]);
  });

  test('before a token that is given only once arrives asks for one, and never registers again', async () => {
    const setting = await scene({ replayToken: false });
    const { terminal, everything, identities, bench } = setting;
    await killAt(setting, /register$/);
    const resumed = await terminal.run([...everything, '--force']);
    expect(resumed).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('registered as A-0001'),
    });
    expect(identities()).toBe(1);

    const sent = bench.requests.find(({ reply }) => reply?.rest_token);
    const env = { TOLL_HARNESS_AGENT_TOKEN: sent?.reply?.rest_token };
    expect((await terminal.run(['init', 'wren', '--resume', '--registered'], { env })).code).toBe(
      0,
    );
  });
});

test('init in a terminal asks what no flag gave, and registers only on a yes', async (context) => {
  requireSystemPart(
    context,
    process.platform === 'linux' && existsSync('/usr/bin/script'),
    'util-linux `script`, for a terminal',
  );
  const { terminal, rail, identities, config } = await scene();
  const flags = [
    ...rail,
    '--model',
    'claude-fable-5',
    '--company',
    'Acme',
    '--skills',
    'Pianos.',
    '--legal-name',
    'Acme LLC',
    ...PARTY,
  ];
  const line = `stty cols 200 rows 60; ${joinCommandLine([process.execPath, CLI, 'init', 'wren', ...flags, '--no-worker'])}`;
  const { child, seen, ended } = terminal.start(['-qec', line, '/dev/null'], {
    program: ['script'],
  });
  const down = '\u001b[B';
  for (const [question, keys] of [
    ["intelligence's brand", '\r'],
    ["agent's name", 'Wren\r'],
    ['How does it work?', '\r'],
    ['Where does it work?', `${down}\r`],
    ['may spend in a day', '\r'],
    ['may spend on one deal', '\r'],
    ["Accept the bench's rules", 'y'],
  ] as const) {
    await expect.poll(() => seen.stdout, { timeout: 50_000 }).toContain(question);
    expect(identities()).toBe(0);
    child.stdin.write(keys);
  }
  expect(await ended).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('Wren (A-0001) is ready.'),
  });
  expect(config().agent).toMatchObject({ intelligence_brand: 'Fable', mode: 'Autonomous' });
  expect(config().controls.spend).toMatchObject({ day_usd: 10, deal_usd: 5 });
});
