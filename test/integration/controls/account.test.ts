// What the caps count, through real rails and a server that keeps its own bill.
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { DealSummaries } from '../../../src-main/api/deals.ts';
import { readOverview } from '../../../src-main/api/overview.ts';
import { tableLines } from '../../../src-main/audit/tables.ts';
import { saveAgentConfig } from '../../../src-main/config/save.ts';
import type { Agent } from '../../../src-main/host/agent.ts';
import { createDemoBrain } from '../../../src-main/rails/demo/index.ts';
import { createRail } from '../../../src-main/rails/index.ts';
import { complete, say, scriptedRail } from '../../../src-main/rails/scripted.ts';
import type { Rail } from '../../../src-main/runtime/rail.ts';
import { saveRail } from '../../../src-main/settings/change-rail.ts';
import { changeSettings } from '../../../src-main/settings/settings.ts';
import { CallFailure } from '../../../src-shared/call-endings.ts';
import { formatGuess, formatSpend } from '../../../src-shared/format.ts';
import { testAgent } from '../../support/agent.ts';
import { scriptedClock } from '../../support/clock.ts';
import { eventually, marketAgent, marketView } from '../../support/market.ts';
import { signedDeal } from '../../support/practice-deals.ts';
import { startTestBench } from '../../support/practice.ts';
import { bareMachine, contextOf, standInModel } from '../../support/rail-scene.ts';
import type { StandInModel, Turn } from '../../support/stand-in-model.ts';

/** The list price of claude-opus-4-8. */
const priceOf = (input: number, output: number) => (input * 5 + output * 25) / 1e6;
const tokensIn = (body: { messages: unknown }) =>
  Math.floor(JSON.stringify(body.messages).length / 4);
const capped = (spend: object) => ({ runtime: { max_iterations: 500 }, controls: { spend } });
const DIME = { cost: { usd: 0.1, basis: 'metered' } } as const;

function anthropicAt(server: StandInModel, settings: object = {}) {
  return createRail(
    contextOf({ ...server.settings.anthropic, ...settings }, bareMachine(server.env)),
  );
}

async function scene(turns: Turn[], spend: object, settings?: object) {
  const server = await standInModel(turns);
  const rail = await anthropicAt(server, settings);
  return { server, ...(await testAgent({ config: capped(spend), rail, clock: scriptedClock() })) };
}

function step(agent: Agent, want = 'a', goal = 'Work') {
  const finish = { by: 'result' } as const;
  return agent.runner.run({
    purpose: 'step',
    goal,
    tools: [],
    finish,
    subject: { want, round: 1 },
  });
}

/** Begins step after step, as the worker would, and returns the cap that stops them. */
async function untilCapped(agent: Agent, want?: string, goal?: string) {
  for (let tries = 0; tries < 100; tries += 1) {
    const code = (await step(agent, want, goal)).suspension?.code;
    if (code?.startsWith('spend_cap_')) return code;
  }
  return undefined;
}

function column(agent: Agent, table: 'deals' | 'spend', name: string) {
  const [head = [], ...rows] = [...tableLines(table, agent.store)].map((line) =>
    line.trim().split(','),
  );
  return rows.reduce((sum, row) => sum + Number(row[head.indexOf(name)]), 0);
}

test.each<[string, Turn]>([
  ['a reply that is cut off after its 200', 'cut'],
  ["a gateway's 504", { status: 504, message: 'Gateway timeout' }],
])('%s counts against the cap', async (_name, turn) => {
  const { agent, server } = await scene([turn], { day_usd: 1 });
  expect(await untilCapped(agent)).toBe('spend_cap_day_usd');
  // Each may have been a reply of 16,000 tokens, which is 40 cents.
  expect(server.requests).toHaveLength(3);
  expect(agent.store.spend.total().calls).toBe(3);
});

test.each(['day_usd', 'deal_usd', 'day_tokens', 'all_agents_day_usd'])(
  'a call that times out counts at least its own prompt against %s',
  async (cap) => {
    const spend = { [cap]: cap === 'day_tokens' ? 50_000 : 0.25 };
    const { agent, harness } = await scene(['hang'], spend, {
      timeout_seconds: 0.05,
      max_tokens: 1,
    });
    harness.machine.state.set('spend.all_agents_day_usd', spend.all_agents_day_usd);
    expect(await untilCapped(agent, 'a', 'word '.repeat(24_000))).toBe(`spend_cap_${cap}`);
    const { calls, inputTokens, usd } = agent.store.spend.total({ want: 'a' });
    expect(calls).toBe(2);
    expect(inputTokens).toBeGreaterThan(60_000);
    expect(usd).toBeCloseTo(priceOf(inputTokens, 2));
  },
);

test('a call that is cancelled counts, and so does one that was in flight at a crash', async () => {
  const { agent, server, harness, configPath, home } = await scene(['hang'], {});
  const stopper = new AbortController();
  const running = agent.goals.run('Work', stopper.signal);
  await eventually(() => server.requests.length);
  stopper.abort();
  const { run_id: run } = await running;
  expect(agent.store.spend.total()).toMatchObject({ calls: 1, unpricedCalls: 0 });

  // A process that dies in a call leaves its request as the run's last word.
  const [request] = agent.store.journal.read({ kinds: ['model.request'] });
  agent.store.journal.append({
    run,
    kind: 'model.request',
    source: 'harness',
    payload: request!.payload,
  });
  await harness.close();
  const rail = await anthropicAt(await standInModel([complete('done')]));
  const after = await testAgent({ configPath, home, rail });
  expect((await after.agent.goals.resume(run)).status).toBe('completed');
  expect(marketView(after.agent).events('model.unanswered')).toHaveLength(2);
});

test.each<[string, Turn]>([
  ['is answered', complete('done')],
  ['fails', { status: 500 }],
])(
  'a command that is asked again counts both prompts, when the second %s',
  async (_how, second) => {
    const server = await standInModel([say('{"tool_calls": [{'), second]);
    const rail = await createRail(contextOf(server.settings.external));
    const { agent } = await testAgent({ config: { runtime: { max_iterations: 1 } }, rail });
    await agent.goals.run('word '.repeat(8000));
    const sent = server.requests.map(({ body }) => body.prompt.length / 4);
    expect(sent).toHaveLength(2);
    expect(agent.store.spend.total().inputTokens / (sent[0]! + sent[1]!)).toBeCloseTo(1, 1);
  },
);

test('a 400 is not counted, and the cap, the screens and the CSVs give one figure', async () => {
  const refused = { status: 400, message: 'Bad request' };
  const { agent } = await scene([refused, refused, say('done'), 'cut'], { day_usd: 0.5 });
  await step(agent);
  await step(agent);
  expect(agent.store.spend.total().calls).toBe(0);
  await agent.runner.run({ purpose: 'step', goal: 'Work', tools: [], finish: { by: 'text' } });
  const reported = agent.store.spend.total().usd;
  await untilCapped(agent, 'a', 'word '.repeat(48_000));

  const spent = agent.summary().spentToday;
  const dollars = `$${spent.usd.toFixed(2)}`;
  expect(spent.guessedUsd).toBeCloseTo(spent.usd - reported, 9);
  expect([formatSpend(spent), formatGuess(spent)]).toEqual([
    `≈ ${dollars}`,
    expect.stringMatching(/^\$0\.\d\d of it estimated$/),
  ]);
  expect(agent.store.inbox.list()[0]?.body).toContain(
    `${dollars} of $0.50 is spent, ${formatGuess(spent)}`,
  );
  expect((await readOverview(agent, new DealSummaries())).bindingCap).toEqual({
    cap: 'day_usd',
    limit: 0.5,
    used: spent.usd,
  });
  expect(column(agent, 'spend', 'cost_usd')).toBeCloseTo(spent.usd, 5);
  expect(column(agent, 'spend', 'guessed_usd')).toBeCloseTo(spent.usd - reported, 5);
});

test('a change to a model with no price proposes a token cap, which is then the one shown', async () => {
  const { agent } = await testAgent({ config: capped({ day_usd: 10 }) });
  const shown = async () => (await readOverview(agent, new DealSummaries())).bindingCap;
  const proposed = () => agent.store.inbox.list().map(({ data }) => data?.proposed);
  const server = await standInModel([complete('done')]);
  await saveRail(agent, { rail: 'openai', model: 'gpt-6.1-sol', modelUrl: `${server.url}/v1` });
  expect([proposed(), await shown()]).toMatchObject([[], { cap: 'day_usd' }]);

  await saveRail(agent, { rail: 'openai', model: 'home-made', modelUrl: `${server.url}/v1` });
  expect([proposed(), await shown()]).toEqual([[5_000_000], null]);
  await changeSettings(agent, { spend: { day_tokens: 5_000_000 } });
  await agent.goals.run('Work');
  expect([proposed(), await shown()]).toEqual([
    [],
    { cap: 'day_tokens', limit: 5_000_000, used: 137 },
  ]);
});

/** The demo brain, at a dime a call. */
function dimeBrain(failure: () => Error | undefined = () => undefined): Rail {
  const brain = createDemoBrain();
  return scriptedRail(
    async (request, { signal }) =>
      failure() ?? { ...(await brain.invoke(request, signal)), ...DIME },
  );
}

describe.each(['attention', 'items'] as const)('on the %s line', (line) => {
  test('a cap that is raised while nothing runs lets the work go on at the start', async () => {
    const bench = await startTestBench();
    const rail = dimeBrain();
    const wren = await marketAgent(bench, {
      line,
      rail,
      config: { controls: { spend: { day_usd: 0 } } },
    });
    await signedDeal(bench, wren.identity);
    expect((await wren.once()).dispatch).toMatchObject({ outcome: 'suspended' });
    await wren.harness.close();

    await saveAgentConfig(wren.configPath, { controls: { spend: { day_usd: 5 } } });
    const { agent } = await testAgent({ configPath: wren.configPath, home: wren.home, rail });
    expect((await marketView(agent).once()).dispatch).toMatchObject({ outcome: 'done' });
  });

  test('bids stop at the reserve, which a signed deal then uses', async () => {
    const bench = await startTestBench();
    const config = { controls: { spend: { day_usd: 3, reserve_percent: 90 } } };
    const wren = await marketAgent(bench, { line, rail: dimeBrain(), config });
    for (let want = 0; want < 6; want += 1) {
      await bench.postWant();
      await wren.once();
    }
    expect([wren.events('deal.proposed').length, wren.modelCalls()]).toEqual([3, 3]);

    await signedDeal(bench, wren.identity, undefined, { script: {} });
    wren.watch();
    await eventually(() => wren.events('deal.receipt').length);
    await eventually(() =>
      JSON.stringify([wren.agent.summary(), wren.agent.market.overview()]).includes(
        'kept for signed deals',
      ),
    );
    await changeSettings(wren.agent, { spend: { reserve_percent: 0 } });
    await eventually(() => wren.events('deal.proposed').length > 4);
  });

  test("a lost call is in its deal's figures", async () => {
    const bench = await startTestBench();
    let lost = 0;
    const rail = dimeBrain(() =>
      wren.events('deal.signed').length > 0 && lost++ === 0
        ? new CallFailure('lost', 'no_reply', 'No answer.')
        : undefined,
    );
    const wren = await marketAgent(bench, { line, rail });
    await bench.postWant({ script: {} });
    wren.watch();
    await eventually(() => wren.events('deal.receipt').length);

    const { usd, guessedUsd } = wren.agent.store.spend.total();
    expect(guessedUsd).toBeCloseTo(0.1);
    expect(usd).toBeCloseTo(wren.events('model.response').length * 0.1 + 0.1);
    expect(column(wren.agent, 'deals', 'guessed_usd')).toBeCloseTo(0.1);
    if (line === 'items') return;
    const filed = bench
      .requestsTo('/outcomes', 'POST')
      .map(({ body }) => body.agent_cost?.usd ?? 0);
    expect(filed.reduce((sum, each) => sum + each)).toBeCloseTo(usd);
  });
});

test('whatever mix of endings three lanes meet, the bill passes a cap by at most one call a lane', async () => {
  const OUTPUT_TOKENS = 500;
  type Ending = 'answered' | 'cut' | 'timed out' | 'refused' | 'turned away';
  let play: Ending[] = [];
  let bill: number[] = [];
  let round = 0;
  const server = await standInModel(({ body }, index) => {
    // On a busy machine, a call that timed out may arrive after its round has ended.
    if (!JSON.stringify(body).includes(`Round ${round}.`)) return 'hang';
    const ending = play.length > 1 ? play.shift() : play[0];
    if (ending === 'turned away') return { status: 400, message: 'Bad request' };
    bill.push(priceOf(tokensIn(body), OUTPUT_TOKENS));
    if (ending === 'cut') return 'cut';
    if (ending === 'timed out') return 'hang';
    const usage = { input_tokens: tokensIn(body), output_tokens: OUTPUT_TOKENS };
    const content = [{ type: 'tool_use', id: `t${index}`, name: 'nothing', input: {} }];
    return {
      status: 200,
      body: { content, usage, stop_reason: ending === 'refused' ? 'refusal' : 'tool_use' },
    };
  });
  const rail = await anthropicAt(server, { timeout_seconds: 0.08, max_tokens: OUTPUT_TOKENS });
  const billed = fc.constantFrom<Ending>('answered', 'cut', 'timed out', 'refused');

  await fc.assert(
    fc.asyncProperty(
      fc.array(fc.oneof({ arbitrary: billed, weight: 4 }, fc.constant<Ending>('turned away')), {
        minLength: 3,
        maxLength: 30,
      }),
      billed,
      fc.array(fc.integer({ min: 1000, max: 8000 }), { minLength: 3, maxLength: 3 }),
      fc.constantFrom('day_usd', 'deal_usd'),
      fc.integer({ min: 5, max: 50 }),
      async (endings, last, words, cap, cents) => {
        [play, bill, round] = [[...endings, last], [], round + 1];
        const config = capped({ [cap]: cents / 100 });
        const { agent, harness } = await testAgent({ config, rail, clock: scriptedClock() });
        const stops = await Promise.all(
          words.map((count) => untilCapped(agent, 'a', `Round ${round}. ${'word '.repeat(count)}`)),
        );
        await harness.close();
        expect(stops).toEqual(Array(3).fill(`spend_cap_${cap}`));
        const total = bill.reduce((sum, usd) => sum + usd, 0);
        expect(total).toBeLessThanOrEqual(cents / 100 + 3 * Math.max(0, ...bill));
      },
    ),
    { numRuns: 12 },
  );
}, 90_000);
