import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { loadAgentConfig } from '../../../src-main/config/load.ts';
import { saveAgentConfig } from '../../../src-main/config/save.ts';
import { callTool, complete, type ScriptedReply } from '../../../src-main/rails/scripted.ts';
import {
  orderFallbacks,
  readFallbacks,
  saveFallback,
} from '../../../src-main/settings/fallbacks.ts';
import { Failure } from '../../../src-shared/failure.ts';
import type { Line } from '../../../src-shared/market.ts';
import { testAgent, writeAgentFile } from '../../support/agent.ts';
import { scriptedClock } from '../../support/clock.ts';
import { steeredBrain } from '../../support/market-brain.ts';
import { eventually, marketAgent, marketView } from '../../support/market.ts';
import { signedDeal } from '../../support/practice-deals.ts';
import { startTestBench } from '../../support/practice.ts';
import { bareMachine, standInModel } from '../../support/rail-scene.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { DUMMY_KEYS, type Turn } from '../../support/stand-in-model.ts';

const MINUTE = 60_000;
const BRAIN = new URL('../../../src-main/rails/demo/index.ts', import.meta.url).href;

/** The demo brain under another name, as a rail that `agent.yaml` can list. */
function brainNamed(model_id: string) {
  const module = join(scratchFolder(), 'rail.mjs');
  const source = `import { createDemoBrain } from '${BRAIN}';
    export default { ...createDemoBrain(), model: '${model_id}' };`;
  writeFileSync(module, source);
  return { adapter: 'module', module, model_id } as const;
}

const usageLimit = () =>
  new Failure('outage', 'usage_limit', 'The usage limit is reached.', {
    retryAt: Date.now() + 300 * MINUTE,
  });

/** An agent of the brand Sol, whose first model is the demo brain as `steer` steers it. */
async function solAgent(
  line: Line,
  fallbacks: object[],
  steer: Parameters<typeof steeredBrain>[0],
) {
  const bench = await startTestBench();
  const model = { adapter: 'openai', model_id: 'gpt-6.1-sol', fallbacks };
  return {
    bench,
    ...(await marketAgent(bench, { line, rail: steeredBrain(steer), config: { model } })),
  };
}

describe.each(['attention', 'items'] as const)('on the %s line', (line) => {
  test('a deal is delivered whose first model hits its usage limit in mid-step', async () => {
    const fallbacks = [brainNamed('grok-5'), brainNamed('gpt-6-sol')];
    const wren = await solAgent(
      line,
      fallbacks,
      (_prompt, _signal, { messages }): ScriptedReply | Error | void => {
        if (wren.events('deal.signed').length > 0)
          return messages.length > 1 ? usageLimit() : callTool('files.list');
      },
    );
    await wren.bench.postWant({ script: {} });
    wren.watch();
    await eventually(() => wren.events('deal.receipt').length);

    const [limit, ...more] = wren.events('model.error');
    const replies = wren.events('model.response');
    const modelsOf = (events: typeof replies) => [
      ...new Set(events.map(({ payload }) => payload.model)),
    ];
    expect(more).toEqual([]);
    expect(modelsOf(replies.filter(({ run }) => run === limit?.run))).toEqual([
      'scripted',
      'gpt-6-sol',
    ]);
    expect(modelsOf(replies)).not.toContain('grok-5');
    expect(
      wren.events('dispatch.settled').filter(({ payload }) => payload.outcome !== 'done'),
    ).toEqual([]);
    expect(wren.notices()).toContainEqual(
      expect.objectContaining({ title: 'Switched to gpt-6-sol', needsOwner: false }),
    );
  });

  test('another brand does goals but no bench work, which goes on once its own brand is added', async () => {
    const other = brainNamed('grok-5');
    const wren = await solAgent(line, [other], usageLimit);
    await signedDeal(wren.bench, wren.identity, undefined, { script: {} });
    expect((await wren.once()).dispatch).toMatchObject({ outcome: 'suspended' });
    await wren.agent.goals.run('Say hello');
    expect(
      new Set(wren.events('model.response').map(({ want, payload }) => `${want} ${payload.model}`)),
    ).toEqual(new Set(['null grok-5']));
    expect(
      wren
        .notices()
        .map(({ body }) => body)
        .join(),
    ).toContain('Bench work waits');

    const polls = wren.bench.requests.length;
    wren.watch();
    await eventually(() => wren.bench.requests.length > polls);
    await saveAgentConfig(wren.configPath, {
      model: { fallbacks: [other, brainNamed('gpt-6-sol')] },
    });
    await eventually(() => wren.events('deal.receipt').length);
  });

  test('a fallback makes no bid', async () => {
    const wren = await solAgent(line, [brainNamed('gpt-6-sol')], usageLimit);
    await wren.bench.postWant();
    expect((await wren.once()).dispatch).toMatchObject({ outcome: 'suspended' });
    expect(wren.modelCalls()).toBe(0);
  });
});

/** Anthropic first and a compatible server second, both over HTTP, with the vendors' keys in the environment. */
async function twoServers(ofFirst: Turn[], ofSecond: Turn[] = [complete('done')]) {
  const [first, second] = [await standInModel(ofFirst), await standInModel(ofSecond)];
  const clock = scriptedClock();
  const model = { ...first.settings.anthropic, fallbacks: [second.settings.openai] };
  const { home, env } = bareMachine(first.env);
  const opened = await testAgent({ config: { model }, home, env, clock });
  const view = marketView(opened.agent);
  const answeredBy = () => view.events('model.response').map(({ payload }) => payload.rail);
  return { ...opened, ...view, first, second, clock, answeredBy };
}

test("a goal moves on in mid-run without the first model's thinking or key, and returns when it can", async () => {
  const limit = { status: 400, message: 'You will regain access on 2099-01-01 at 00:00 UTC.' };
  const thought = { ...callTool('state.load'), thinking: 'PRIVATE THOUGHT' };
  const { agent, first, second, clock, answeredBy, notices } = await twoServers([
    thought,
    limit,
    complete('done'),
  ]);
  expect((await agent.goals.run('Work')).status).toBe('completed');
  expect(JSON.stringify(second.requests)).toContain('state__load');
  for (const kept of ['PRIVATE THOUGHT', ...Object.values(DUMMY_KEYS)])
    expect(JSON.stringify(second.requests)).not.toContain(kept);

  await agent.goals.run('More');
  expect([first.requests.length, notices().length]).toEqual([2, 1]);
  await clock.jump(60 * MINUTE);
  await agent.goals.run('Again');
  expect([answeredBy(), notices()]).toEqual([['anthropic', 'openai', 'openai', 'anthropic'], []]);
});

test('a first model that is signed out is passed over, and the owner is asked to mend it', async () => {
  const { agent, answeredBy, notices } = await twoServers([{ status: 401 }, complete('done')]);
  await agent.goals.run('Work');
  expect(notices()).toMatchObject([
    { needsOwner: true, body: expect.stringContaining('did not accept the key') },
  ]);
  agent.nudge();
  await agent.goals.run('More');
  expect([answeredBy(), notices()]).toEqual([['openai', 'anthropic'], []]);
});

test('a short outage is waited out, and a long one is not', async () => {
  const { agent, clock, answeredBy } = await twoServers([{ status: 503 }]);
  const work = () =>
    agent.runner.run({
      purpose: 'goal',
      goal: 'Work',
      tools: [],
      agentTools: true,
      finish: { by: 'result' },
    });
  expect([(await work()).suspension?.kind, answeredBy()]).toEqual(['outage', []]);
  await clock.jump(5 * MINUTE);
  expect([(await work()).status, answeredBy()]).toEqual(['completed', ['openai']]);
});

test('a refused request goes to no other model, and with every model down the run waits', async () => {
  const { agent, second } = await twoServers([{ status: 400 }, { status: 401 }], [{ status: 402 }]);
  expect([(await agent.goals.run('Work')).status, second.requests]).toEqual(['failed', []]);
  expect((await agent.goals.run('More')).suspension?.message).toMatch(
    /did not accept the key.*out of credit/,
  );
});

test('a subscription falls back to no key that the owner did not list', async () => {
  const vendor = await standInModel([complete('done')]);
  const { agent } = await testAgent({
    config: { model: { adapter: 'claude_code' } },
    ...bareMachine(vendor.env),
    rail: steeredBrain(() => usageLimit()),
  });
  const { suspension } = await agent.runner.run({
    purpose: 'goal',
    goal: 'Work',
    tools: [],
    finish: { by: 'text' },
  });
  expect([suspension?.code, vendor.requests]).toEqual(['usage_limit', []]);
  const unnamed = writeAgentFile({
    model: { adapter: 'claude_code', fallbacks: [{ model_id: 'x' }] },
  });
  expect(() => loadAgentConfig(unnamed)).toThrow(/fallbacks.*adapter/s);
});

test('a key that is pasted for a fallback goes to that server alone, and is deleted with it', async () => {
  const { agent, second, configPath } = await twoServers([{ status: 401 }]);
  const third = await standInModel([complete('done')]);
  const at = ({ url }: { url: string }) =>
    ({ rail: 'openai', model: 'local', modelUrl: `${url}/v1` }) as const;
  await saveFallback(agent, { place: 0, choice: at(second), key: 'key-of-second' });
  await agent.goals.run('Work');
  expect(second.requests[0]?.headers.authorization).toBe('Bearer key-of-second');
  expect(readFileSync(configPath, 'utf8')).not.toContain('key-of-second');

  await saveFallback(agent, { place: 1, choice: at(third), key: 'key-of-third' });
  await orderFallbacks(agent, [1, 0]);
  await saveFallback(agent, { place: 0, choice: at(second) });
  await agent.goals.run('More');
  expect(second.requests).toHaveLength(2);
  expect(JSON.stringify(second.requests)).not.toContain('key-of-third');
  expect((await readFallbacks(agent)).models.map(({ hasSavedKey }) => hasSavedKey)).toEqual([
    false,
    true,
  ]);

  await expect(orderFallbacks(agent, [7])).rejects.toThrow(/has changed/);
  await orderFallbacks(agent, []);
  expect([agent.config().model.fallbacks, await agent.secrets.names()]).toEqual([undefined, []]);
});
