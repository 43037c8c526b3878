import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createDemoBrain } from '../../../src-main/rails/demo/index.ts';
import { say } from '../../../src-main/rails/scripted.ts';
import type { Rail } from '../../../src-main/runtime/rail.ts';
import { KEY_LOST, type SetupAnswers } from '../../../src-shared/onboarding.ts';
import { connect, openApi } from '../../support/api.ts';
import { startTestBench } from '../../support/practice.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { startStandInModel } from '../../support/stand-in-model.ts';

const ANSWERS: SetupAnswers = {
  rail: 'claude_code',
  brand: 'Fable',
  name: 'Wren',
  company: 'Acme',
  jurisdiction: 'US-OR',
  contactEmail: 'ops@acme.example',
  bench: 'live',
  secrets: 'file',
};

async function scene(rail: Rail = createDemoBrain()) {
  const bench = await startTestBench();
  const api = openApi({
    env: { ...process.env, TOLL_HARNESS_BASE_URL: bench.url },
    railFor: () => rail,
  });
  const owner = connect(api);
  const { call } = owner;
  async function submit(change: SetupAnswers = {}, apiKey?: string) {
    await call('wizard.save', { draft: { page: 'register', answers: { ...ANSWERS, ...change } } });
    return call('wizard.submit', { secrets: { apiKey } });
  }
  async function register(change?: SetupAnswers, apiKey?: string) {
    const shown = await submit(change, apiKey);
    return shown.step === 'confirm' ? call('wizard.confirm', { digest: shown.digest }) : shown;
  }
  const agentId = () => api.harness.registry.list()[0].id;
  return { bench, api, ...owner, submit, register, agentId };
}

test('a key that was pasted and then lost with the window is asked for again', async () => {
  const { call } = await scene();
  const answers = {
    ...ANSWERS,
    rail: 'openai',
    model: 'm',
    modelUrl: 'http://127.0.0.1:1/v1',
  } as const;
  await call('wizard.save', { draft: { page: 'register', answers, holdsKey: true } });
  expect(await call('wizard.submit', { secrets: {} })).toEqual({
    step: 'answers',
    problems: [KEY_LOST],
  });
  await call('wizard.submit', { secrets: { apiKey: 'dummy-key' } });
  expect(await call('wizard.submit', { secrets: {} })).toMatchObject({ step: 'confirm' });
  expect(await call('wizard.hasKey', { answers })).toBe(true);
  expect(await call('wizard.hasKey', { answers: { rail: 'openai' } })).toBe(false);
});

test('removing its agent ends a setup', async () => {
  const { call, register, agentId } = await scene();
  await register();
  const first = agentId();
  await call('settings.remove', { agentId: first });
  expect(await call('wizard.place', {})).toEqual({ draft: null, committed: false });
  await call('wizard.close', {});
  await register({ name: 'Moth' });
  expect(await call('agents.list', {})).toMatchObject([{ name: 'Moth' }]);
});

test('a setup that the bench cut short can be left, and finished from the inbox', async () => {
  const { bench, call, register, agentId } = await scene();
  const mend = bench.faults.add({ kind: 'server-error', path: /register$/ });
  await expect(register()).rejects.toThrow();
  await call('wizard.close', {});
  expect(await call('inbox.list', { agentId: agentId() })).toMatchObject([
    { data: { action: 'finish-setup' } },
  ]);
  const { checks } = await call('settings.doctor', { agentId: agentId() });
  expect(checks.find(({ name }) => name === 'bench')?.remedy?.opens).toBe('setup');
  const shown = checks.map(({ remedy, fix }) => remedy?.advice ?? fix ?? '');
  expect(shown.join()).not.toContain('toll-harness ');

  mend();
  await call('wizard.reopen', { agentId: agentId() });
  expect(await call('wizard.submit', { secrets: {} })).toMatchObject({ step: 'ready', ok: true });
  expect(await call('inbox.list', { agentId: agentId() })).toEqual([]);
  expect(bench.effectsOf('agent.registered')).toHaveLength(1);
});

test('a test run that hangs can be stopped, and its setup discarded', async () => {
  const invoke = vi.fn<Rail['invoke']>(
    (_request, signal) =>
      new Promise((_resolve, reject) =>
        signal.addEventListener('abort', () => reject(signal.reason)),
      ),
  );
  const { call, register } = await scene({ ...createDemoBrain(), invoke });
  const stopped = expect(register()).rejects.toMatchObject({ code: 'cancelled' });
  await vi.waitFor(() => expect(invoke).toHaveBeenCalled(), { timeout: 30_000 });
  await call('wizard.stop', {});
  await stopped;
  await call('wizard.close', { discard: true });
  expect(await call('agents.list', {})).toEqual([]);
  expect(await call('import.removed', {})).toMatchObject([{ name: 'Wren' }]);
});

test.for([
  [{ bench: 'standalone', companyUrl: 'not a site' }, []],
  [{ registered: true, contactEmail: 'half@' }, []],
  [{ modelUrl: 'left from another rail' }, []],
  [{ companyUrl: 'acme.com' }, []],
  [{ companyUrl: 'www.acme.co.uk/about' }, []],
  [{ companyUrl: 'ops@acme.com' }, ['companyUrl']],
  [{ companyUrl: 'acme' }, ['companyUrl']],
  [{ contactEmail: 'half@' }, ['contactEmail']],
] as [SetupAnswers, string[]][])('only what is shown is checked: %j', async ([change, fields]) => {
  const { call } = connect(openApi());
  const problems = await call('wizard.check', {
    answers: { ...ANSWERS, ...change },
    hasKey: false,
  });
  expect(problems.map(({ field }) => field)).toEqual(fields);
});

test('a website is registered whole, and a hidden one is not stored', async () => {
  const { submit } = await scene();
  expect(await submit({ companyUrl: ' acme.com' })).toMatchObject({
    willSend: { disclosure: { company_url: 'https://acme.com' } },
  });
  expect(await submit({ companyUrl: 'half a', bench: 'standalone' })).toMatchObject({ ok: true });
});

test('going live tests with the key that it carries, and brings the documents', async () => {
  const model = await startStandInModel([say('Hello')]);
  onTestFinished(() => model.close());
  const { api, call, register, agentId } = await scene();
  const choice = { rail: 'openai', model: 'm', modelUrl: `${model.url}/v1` } as const;
  await register({ ...choice, bench: 'practice' }, 'dummy-key');
  const documents = join((await api.harness.agent(agentId())).dataDirectory, 'documents');
  mkdirSync(documents, { recursive: true });
  writeFileSync(join(documents, 'prices.txt'), 'Tuning costs 90.');

  await call('wizard.goLive', { agentId: agentId() });
  await call('rail.test', { choice, jobId: 'j' });
  expect(model.requests[0].headers.authorization).toBe('Bearer dummy-key');
  await register(choice);
  const live = api.harness.registry.list()[1].id;
  expect(await call('documents.list', { agentId: live })).toMatchObject([{ name: 'prices.txt' }]);
});

test('a folder with no agent in it says which to choose, and names no command', async () => {
  const { call, choose } = connect(openApi());
  choose(scratchFolder());
  await expect(call('import.choose', {})).rejects.toThrow(
    /^There is no agent\.yaml in .* holds that file\.$/,
  );
});
