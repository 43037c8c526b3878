import { describe, expect, test } from 'vitest';
import { callTool, say } from '../../../src-main/rails/scripted.ts';
import { createRailSetup } from '../../../src-main/settings/index.ts';
import { eventually, marketAgent } from '../../support/market.ts';
import { selectedWant } from '../../support/practice-deals.ts';
import { startTestBench } from '../../support/practice.ts';
import { bareMachine, standInModel } from '../../support/rail-scene.ts';
import type { SeenRequest, Turn } from '../../support/stand-in-model.ts';
import { brainTurn } from '../../support/stand-in/brain.ts';

const textOf = ({ body }: SeenRequest) => JSON.stringify(body);
const isStepSized = (request: SeenRequest) => textOf(request).includes('Ignore this padding');

/** Like Ollama, it cuts a long prompt to its window without an error. */
const report = (colour: string, window = 32_768): Turn => ({
  ...callTool('report', { colour }),
  usage: { input_tokens: Math.min(window, 13_500) },
});
const refusal = (message: string, more = {}): Turn => ({
  status: 400,
  body: { error: { message, ...more } },
});
const TOO_LONG = refusal('the request exceeds the available context size', {
  type: 'exceed_context_size_error',
  n_prompt_tokens: 13_500,
  n_ctx: 8192,
});

test.each<[string, Turn[], object]>([
  ['does it all', [report('Orange')], { holdsStep: true, tools: true, pictures: true }],
  ['cuts the prompt', [report('none', 4096)], { holdsStep: false, window: 4096, tools: null }],
  ['refuses the prompt', [TOO_LONG, say('ready')], { holdsStep: false, window: 8192 }],
  ['ignores the picture', [report('none')], { tools: true, pictures: false }],
  [
    'refuses the picture',
    [refusal('This model does not support image input'), report('none')],
    { holdsStep: true, tools: true, pictures: false },
  ],
  ['refuses tools', [refusal('gemma2 does not support tools'), say('ready')], { tools: false }],
  [
    'only talks',
    [{ ...say('It is orange.'), usage: { input_tokens: 13_500 } }],
    { tools: false, pictures: true },
  ],
])('the connection test reports a model that %s', async (_what, turns, found) => {
  const model = await standInModel(turns);
  const draft = { ...model.settings.openai, model_id: 'llama3' };
  expect(await createRailSetup(bareMachine()).test(draft)).toMatchObject({ ok: true, found });
  expect(textOf(model.requests[0]!)).toContain('data:image/png');
  expect(textOf(model.requests[0]!).split(' ').length).toBeGreaterThan(12_000);
});

describe.each(['attention', 'items'] as const)('on the %s line', (line) => {
  async function localAgent(window: () => number, settings = {}) {
    const bench = await startTestBench();
    const server = await standInModel((request) =>
      isStepSized(request) ? report('none', window()) : brainTurn(request),
    );
    const model = { ...server.settings.openai, model_id: 'llama3', ...settings };
    const wren = await marketAgent(bench, { line, config: { model } });
    await bench.postWant();
    const told = () => wren.notices().filter(({ key }) => key === 'model:unfit');
    return { bench, server, wren, told };
  }

  test('an agent whose model cannot hold a step is told so, and bids once it can', async () => {
    let window = 4096;
    const { bench, server, wren, told } = await localAgent(() => window);
    await wren.once();
    expect(bench.effectsOf('proposal.filed')).toEqual([]);
    expect(told()).toMatchObject([
      { needsOwner: true, body: expect.stringMatching(/4,096 tokens.*OLLAMA_CONTEXT_LENGTH/) },
    ]);

    window = 32_768;
    await wren.once();
    await wren.once();
    expect(bench.effectsOf('proposal.filed')).toHaveLength(1);
    expect(told()).toEqual([]);
    expect(server.requests.filter(isStepSized)).toHaveLength(2);
  });

  test('a check that hangs holds up bids, and no deal', async () => {
    const bench = await startTestBench();
    const server = await standInModel((request) =>
      textOf(request).includes('data:image/png') ? new Promise(() => {}) : brainTurn(request),
    );
    const model = { ...server.settings.openai, model_id: 'llama3' };
    const wren = await marketAgent(bench, { line, config: { model } });
    await selectedWant(bench, wren.identity);
    await bench.postWant();
    wren.watch();
    await eventually(() => bench.effectsOf('plan.filed').length);
    expect(bench.effectsOf('proposal.filed')).toHaveLength(1);
  });

  test('a window that the owner has stated as too small needs no call', async () => {
    const { server, wren, told } = await localAgent(() => 32_768, { context_window_tokens: 8192 });
    await wren.once();
    expect([server.requests.length, told().length]).toEqual([0, 1]);
  });
});
