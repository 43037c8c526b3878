import { existsSync, mkdirSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { dataDirectoryOf, loadAgentConfig } from '../../../src-main/config/load.ts';
import { saveAgentConfig } from '../../../src-main/config/save.ts';
import { Wizard } from '../../../src-main/setup/wizard.ts';
import { Setup, createPracticeAgent, replaceToken } from '../../../src-main/setup/setup.ts';
import { keepChecking } from '../../../src-main/updates/updates.ts';
import { createDemoBrain } from '../../../src-main/rails/demo/index.ts';
import { BENCH_TOKEN_SECRET } from '../../../src-shared/config.ts';
import type { SetupAnswers, SetupState } from '../../../src-shared/onboarding.ts';
import { testHarness } from '../../support/agent.ts';
import { startTestBench } from '../../support/practice.ts';
import { scratchFolder } from '../../support/scratch.ts';

const ANSWERS: SetupAnswers = {
  rail: 'claude_code',
  model: 'claude-fable-5',
  name: 'Wren',
  company: 'Acme',
  companyUrl: 'https://acme.example',
  jurisdiction: 'US-OR',
  contactEmail: 'ops@acme.example',
  bench: 'live',
};

async function scene(settings = {}) {
  const bench = await startTestBench({ settings });
  const options = {
    home: scratchFolder(),
    env: { ...process.env, TOLL_HARNESS_BASE_URL: bench.url },
    railFor: () => createDemoBrain(),
  };
  const harness = testHarness(options);
  const folder = join(scratchFolder(), 'wren');
  const identities = () => bench.effectsOf('agent.registered').length;
  return { bench, harness, options, folder, identities, setup: new Setup(harness, folder) };
}

function at<Step extends SetupState['step']>(step: Step, state: SetupState) {
  expect(state).toMatchObject({ step });
  return state as Extract<SetupState, { step: Step }>;
}

async function register(setup: Setup, answers = ANSWERS) {
  return at('ready', await setup.confirm(at('confirm', await setup.submit(answers)).digest));
}

describe('a new registration', () => {
  test('sends exactly what was shown, and only after the yes', async () => {
    const { bench, setup, harness, identities } = await scene();
    const shown = at('confirm', await setup.submit({ ...ANSWERS, connectCode: 'code-1' }));
    expect(shown.willSend).toMatchObject({
      handle: 'Wren',
      intelligence: { brand: 'Fable', maker: 'Anthropic' },
      connect_code: 'code-1',
    });
    at('confirm', await setup.resume());
    at('confirm', await setup.confirm('the digest of something else'));
    expect(identities()).toBe(0);
    expect(await harness.entries()).toEqual([]);

    const running: string[] = [];
    const onProgress = (state: SetupState) =>
      running.push(
        Object.entries(at('checking', state).ticks).find(
          ([, tick]) => tick.state === 'running',
        )![0],
      );
    const ready = at('ready', await setup.confirm(shown.digest, { onProgress }));
    expect(bench.effectsOf('agent.registered').map(({ detail }) => detail)).toEqual([
      shown.willSend,
    ]);
    expect(shown.willSend).toMatchObject({
      responsible_party: { jurisdiction: 'US-OR', location: 'US-OR' },
    });
    expect(running).toEqual(['handshake', 'canary', 'mailbox']);
    expect(ready).toMatchObject({
      ok: true,
      registryNo: 'A-0001',
      secretsIn: 'owner-only-file',
      dayCapUsd: 10,
      dealCapUsd: 5,
    });
    expect(await harness.entries()).toMatchObject([{ name: 'Wren', bench: 'live' }]);
    expect(readFileSync(setup.configPath, 'utf8')).not.toContain('bookofhouses_agent_');
  });

  test("puts the bench's problems beside their fields, and keeps the agent's id over corrections", async () => {
    const { setup } = await scene();
    const { problems } = at(
      'answers',
      await setup.submit({ ...ANSWERS, name: 'x'.repeat(81), contactEmail: '' }),
    );
    expect(problems.map(({ field }) => field)).toEqual(['name', 'contactEmail']);
    const { agent } = loadAgentConfig(setup.configPath);
    expect((await register(setup)).agentId).toBe(agent?.id);
  });

  test('writes nothing while an answer is missing', async () => {
    const { setup, folder, bench } = await scene();
    const { problems } = at('answers', await setup.submit({ rail: 'openai', bench: 'live' }));
    expect(problems.map(({ field }) => field)).toEqual([
      'model',
      'brand',
      'name',
      'company',
      'jurisdiction',
    ]);
    expect(existsSync(folder)).toBe(false);
    expect(bench.requests).toEqual([]);
  });

  test('does not register while the token could not be kept', async () => {
    const { setup, identities } = await scene();
    const { digest } = at('confirm', await setup.submit(ANSWERS));
    const secrets = join(
      dataDirectoryOf(setup.configPath, loadAgentConfig(setup.configPath)),
      'secrets',
    );
    mkdirSync(join(secrets, 'toll_harness_probe', 'in-the-way'), { recursive: true });
    await expect(setup.confirm(digest)).rejects.toMatchObject({ code: 'secret_store_unusable' });
    expect(identities()).toBe(0);
    rmSync(secrets, { recursive: true });
    at('ready', await setup.confirm(digest));
  });

  test('asks again when the rules changed after the yes', async () => {
    const { setup, bench } = await scene();
    const { digest } = at('confirm', await setup.submit(ANSWERS));
    bench.stage.configure({ rulesVersionHash: 'newer' });
    at('answers', await setup.confirm(digest));
    expect(at('confirm', await setup.resume()).willSend).toMatchObject({
      rules: { version_hash: 'newer' },
    });
  });

  test('resends the same registration after a lost reply, whatever is answered meanwhile', async () => {
    const { setup, bench, identities } = await scene({ replayToken: true });
    const { digest } = at('confirm', await setup.submit(ANSWERS));
    bench.faults.add({ kind: 'drop-reply', path: /register$/, times: 1 });
    await expect(setup.confirm(digest)).rejects.toMatchObject({ kind: 'outage' });
    expect(await setup.submit({ ...ANSWERS, name: 'Other' }, { force: true })).toMatchObject({
      step: 'ready',
      name: 'Wren',
    });
    expect(identities()).toBe(1);
  });

  test('adopts a token that was stored just before a crash', async () => {
    const { setup, bench, identities } = await scene();
    await register(setup);
    saveAgentConfig(setup.configPath, {
      toll_bench: { connected: false, maker_id: null, registry_no: null },
    });
    expect(await setup.resume()).toMatchObject({ step: 'ready', registryNo: 'A-0001' });
    expect(identities()).toBe(1);
    expect(bench.requests.filter(({ path }) => path.endsWith('/register'))).toHaveLength(1);
  });

  test('works before the company is verified, and gets its mailbox afterwards by itself', async () => {
    const { setup, bench, harness } = await scene();
    const ready = await register(setup);
    expect(ready).toMatchObject({
      ok: true,
      status: 'WAITING_FOR_COMPANY_VERIFICATION',
      ticks: { mailbox: { state: 'waiting' } },
    });
    const agent = await harness.open(setup.configPath);
    await bench.person.actAsOwner({
      type: 'confirm-company',
      agentId: agent.config().toll_bench.maker_id!,
    });
    const stop = new AbortController();
    const checking = keepChecking(agent, stop.signal);
    await expect.poll(() => agent.config().toll_bench.status, { timeout: 30_000 }).toBe('READY');
    stop.abort();
    await checking;
    expect(agent.config().email).toMatchObject({
      status: 'provisioned',
      address: expect.stringContaining('@'),
    });
  });

  test('leaves the terms to the owner', async () => {
    const { setup, bench } = await scene({ separateTerms: true });
    expect((await register(setup)).termsOwed).toBe(true);
    expect(bench.requestsTo('terms/accept')).toEqual([]);
  });

  test('refuses the demo brain on a bench that is not for practice', async () => {
    const { setup, bench } = await scene();
    bench.faults.add({ kind: 'missing-field', path: '/protocol', field: 'practice' });
    expect(await setup.submit({ ...ANSWERS, rail: 'demo' })).toMatchObject({
      problems: [{ field: 'rail' }],
    });
  });
});

test('a standalone agent never contacts a bench, and stores a pasted key clean', async () => {
  const { setup, bench, harness } = await scene();
  const answers: SetupAnswers = {
    rail: 'anthropic',
    name: 'Solo',
    company: 'Acme',
    bench: 'standalone',
  };
  expect(await setup.submit(answers)).toMatchObject({ problems: [{ field: 'apiKey' }] });
  const state = await setup.submit(answers, { secrets: { apiKey: ' "dummy-key-1"\r\n' } });
  expect(state).toMatchObject({ step: 'ready', ok: true, status: 'DISCONNECTED' });
  expect(bench.requests).toEqual([]);
  expect(await (await harness.open(setup.configPath)).secrets.get('anthropic_api_key')).toBe(
    'dummy-key-1',
  );
});

describe('a token that the owner has', () => {
  test('takes its name and company from the bench, and registers nothing', async () => {
    const { setup, bench, identities } = await scene();
    const { token, registryNo } = await bench.registerAgent({ name: 'Moth', handshake: false });
    const state = await setup.submit(
      { registered: true, rail: 'codex' },
      { secrets: { token: `'${token}'\n` } },
    );
    expect(state).toMatchObject({ step: 'ready', ok: true, name: 'Moth', registryNo });
    expect(loadAgentConfig(setup.configPath).agent?.company).toBe('Test Works');
    expect(identities()).toBe(1);
  });

  test('needs a company only when the bench names none', async () => {
    const { setup, bench } = await scene();
    const secrets = { token: (await bench.registerAgent()).token };
    bench.faults.add({
      kind: 'reply',
      path: '/attribution',
      status: 200,
      body: { attribution: { operator_name: '' } },
    });
    bench.faults.add({ kind: 'missing-field', path: /\/me$/, field: 'owner' });
    expect(await setup.submit({ registered: true, rail: 'codex' }, { secrets })).toMatchObject({
      problems: [{ field: 'company' }],
    });
    at(
      'ready',
      await setup.submit({ registered: true, rail: 'codex', company: 'Acme' }, { secrets }),
    );
  });

  test('writes nothing when the bench refuses it', async () => {
    const { setup, folder } = await scene();
    const state = await setup.submit(
      { registered: true, rail: 'codex' },
      { secrets: { token: 'wrong' } },
    );
    expect(state).toMatchObject({ problems: [{ field: 'token' }] });
    expect(existsSync(folder)).toBe(false);
  });

  test("replaces a rejected one, but never with another agent's", async () => {
    const { setup, bench, harness, identities } = await scene();
    await register(setup);
    const agent = await harness.open(setup.configPath);
    const token = (await agent.secrets.get(BENCH_TOKEN_SECRET))!;
    await agent.secrets.set(BENCH_TOKEN_SECRET, 'no-longer-valid');
    at('token', await setup.resume());
    const other = await bench.registerAgent({ name: 'Moth' });
    await expect(replaceToken(agent, other.token)).rejects.toMatchObject({
      code: 'token_of_another_agent',
    });
    await replaceToken(agent, ` ${token} `);
    at('ready', await setup.resume());
    expect(identities()).toBe(2);
  });
});

describe('the wizard', () => {
  test('resumes at the same page, in the same folder, after the app is closed', async () => {
    const { harness, options, identities } = await scene();
    new Wizard(harness).save({ page: 'register', answers: ANSWERS });
    at('confirm', await new Wizard(harness).submit());
    await harness.close();

    const wizard = new Wizard(testHarness(options));
    expect(wizard.draft()).toEqual({ page: 'register', answers: ANSWERS });
    at('ready', await wizard.confirm(at('confirm', await wizard.submit()).digest));
    at('ready', await wizard.submit());
    await wizard.close();
    expect(wizard.draft()).toBeNull();
    expect(readdirSync(join(options.home, 'agents'))).toHaveLength(1);
    expect(identities()).toBe(1);
  });

  test('leaves no folder behind when it is cancelled before registering', async () => {
    const { harness, options } = await scene();
    const wizard = new Wizard(harness);
    wizard.save({ page: 'register', answers: ANSWERS });
    await wizard.submit();
    await wizard.close();
    expect(readdirSync(join(options.home, 'agents'))).toEqual([]);
  });

  test("takes a practice agent's settings and key to a new, real registration", async () => {
    const { harness, folder, bench } = await scene();
    const practice = await createPracticeAgent(harness, folder, { instructions: 'Be brief.' });
    expect(bench.requests).toEqual([]);
    await practice.secrets.set('anthropic_api_key', 'dummy-key-2');
    saveAgentConfig(practice.configPath, {
      model: { adapter: 'anthropic', api_key_secret: 'anthropic_api_key' },
      controls: { tools: { 'http.request': 'deny' } },
    });
    writeFileSync(join(practice.dataDirectory, 'focus.md'), 'Pianos.');

    const wizard = new Wizard(harness);
    const { answers } = await wizard.goLive(practice, 'identity');
    wizard.save({
      page: 'register',
      answers: {
        ...answers,
        brand: 'Fable',
        jurisdiction: 'US-OR',
        contactEmail: 'ops@acme.example',
      },
    });
    const ready = at('ready', await wizard.confirm(at('confirm', await wizard.submit()).digest));
    const live = await harness.agent(ready.agentId);
    expect(live.id).not.toBe(practice.id);
    expect(live.config()).toMatchObject({
      agent: { operator_instructions: 'Be brief.' },
      controls: { tools: { 'http.request': 'deny' } },
      toll_bench: { practice: false, base_url: bench.url },
    });
    expect(await live.secrets.get('anthropic_api_key')).toBe('dummy-key-2');
    expect(await live.secrets.get(BENCH_TOKEN_SECRET)).not.toBe(
      await practice.secrets.get(BENCH_TOKEN_SECRET),
    );
    expect(readFileSync(join(live.dataDirectory, 'focus.md'), 'utf8')).toBe('Pianos.');
  });
});
