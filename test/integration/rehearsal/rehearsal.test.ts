import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { estimateRehearsal, rehearse } from '../../../src-main/rehearsal/rehearsal.ts';
import { createDemoBrain } from '../../../src-main/rails/demo/index.ts';
import type { ModelReply, Rail } from '../../../src-main/runtime/rail.ts';
import { BENCH_TOKEN_SECRET } from '../../../src-shared/config.ts';
import type { ModelRequest } from '../../../src-shared/model.ts';
import { NEW_AGENT_TOOLS } from '../../../src-shared/tools.ts';
import { testAgent } from '../../support/agent.ts';
import { localSite } from '../../support/local-site.ts';

const identity = (name: string) => ({
  id: name.toLowerCase(),
  name,
  company: 'Example',
  operator_instructions: `Sign as ${name}.`,
});

/** The demo brain at ten cents a call. */
function paidBrain(alter: (reply: ModelReply, call: number) => ModelReply = (reply) => reply) {
  const brain = createDemoBrain();
  const requests: ModelRequest[] = [];
  const rail: Rail = {
    name: 'paid',
    model: 'paid-1',
    async invoke(request, signal) {
      requests.push(request);
      return {
        ...alter(await brain.invoke(request, signal), requests.length),
        cost: { usd: 0.1, basis: 'metered' },
      };
    },
  };
  return { rail, requests };
}

test.each(['attention', 'items'])(
  'a live agent on the %s line rehearses without touching anything real, and pays for it',
  async (line) => {
    const realBench = await localSite('127.0.0.1');
    const { rail, requests } = paidBrain();
    const { agent, harness } = await testAgent({
      rail,
      config: {
        agent: identity('Wren'),
        model: { adapter: 'anthropic', model_id: 'paid-1' },
        toll_bench: { connected: true, base_url: realBench.url, line },
        runtime: { tools: NEW_AGENT_TOOLS },
        providers: { web: 'basic', email: 'book_of_houses' },
        mcp: { servers: { outside: { url: `${realBench.url}/mcp` } } },
      },
    });
    await agent.secrets.set(BENCH_TOKEN_SECRET, 'dummy-live-token');
    const before = agent.store.journal.head().seq;
    const labels: string[] = [];
    const { agents } = await rehearse([agent], {
      wants: 1,
      onProgress: ({ label }) => labels.push(label),
    });

    expect(agents).toMatchObject([
      {
        name: 'Wren',
        outcomes: ['delivered'],
        deals_completed: 1,
        refusals: 0,
        model_calls: requests.length,
        stopped: null,
      },
    ]);
    expect(labels).toContain('Wren, want 1 of 1: The deal was signed');
    expect(realBench.requests).toEqual([]);
    expect(existsSync(harness.machine.practice.directory)).toBe(false);
    const offered = requests.flatMap(({ tools }) => tools.map(({ name }) => name));
    expect(offered).toContain('web.fetch');
    expect(offered.filter((name) => /^(http|email|browser|secret|mcp|human)\./.test(name))).toEqual(
      [],
    );
    expect(JSON.stringify(requests)).toContain('Sign as Wren.');
    expect(agent.store.journal.read({ after: before })).toMatchObject(
      requests.map(() => ({ kind: 'model.side_call', marks: ['practice'], want: null })),
    );
    expect(agent.summary().spentToday.usd).toBeCloseTo(requests.length / 10);
    expect(agents[0]?.cost_usd).toBeCloseTo(requests.length / 10);
    expect((await estimateRehearsal([agent], 2)).agents[0]?.usd).toBeCloseTo(2.4);
  },
);

test('a cap stops one agent, and the next is compared with its refusals and fix rounds', async () => {
  const capped = paidBrain();
  const sloppy = paidBrain((reply, call) =>
    call === 2
      ? { ...reply, text: JSON.stringify({ ...JSON.parse(reply.text), overview: '' }) }
      : reply,
  );
  const first = await testAgent({
    rail: capped.rail,
    config: { agent: identity('Wren'), controls: { spend: { day_usd: 0.2 } } },
  });
  const second = await testAgent({ rail: sloppy.rail, config: { agent: identity('Moth') } });
  const { agents } = await rehearse([first.agent, second.agent], { wants: 2 });

  expect(capped.requests).toHaveLength(2);
  expect(agents).toMatchObject([
    {
      outcomes: ['stuck', 'not_reached'],
      stopped: expect.stringContaining('daily spend cap is reached'),
    },
    { outcomes: ['delivered', 'delivered'], refusals: 1, fix_rounds: 1, stopped: null },
  ]);
});

test.each([
  { fault: 'repeats a refused answer', answer: () => '{"note": 1}', refusals: 4 },
  { fault: 'gives no answer until the bench stops asking', answer: () => 'Hello', refusals: 0 },
  {
    fault: 'talks and never hands in',
    answer: (call: number) => `{"action": "post_step_message", "reply": "Is ${call} enough?"}`,
    refusals: 0,
  },
])('on the item line, a model that $fault is soon found stuck', async ({ answer, refusals }) => {
  const { rail } = paidBrain((reply, call) =>
    call > 2 ? { ...reply, text: answer(call), toolCalls: [] } : reply,
  );
  const { agent } = await testAgent({ rail, config: { toll_bench: { line: 'items' } } });
  const { agents } = await rehearse([agent], { wants: 1, signal: AbortSignal.timeout(25_000) });
  expect(agents).toMatchObject([{ outcomes: ['stuck'], refusals, stopped: null }]);
});

test('a model that never answers is reported as that, and not as a pass', async () => {
  const { rail } = paidBrain(() => {
    throw new Error('No such model');
  });
  const { agents } = await rehearse([(await testAgent({ rail })).agent], { wants: 2 });
  expect(agents).toMatchObject([
    { outcomes: ['stuck', 'not_reached'], stopped: 'Its model never answered: No such model' },
  ]);
});

test('a cancelled rehearsal calls the model no more', async () => {
  const cancel = new AbortController();
  const { rail, requests } = paidBrain((reply) => (cancel.abort(), reply));
  const { agent } = await testAgent({ rail });
  await expect(rehearse([agent], { signal: cancel.signal })).rejects.toThrow(/abort/);
  expect(requests).toHaveLength(1);
});

test('the likely spend of a new agent comes from its list price, and is never made up', async () => {
  const likely = async (model: object) =>
    (await estimateRehearsal([(await testAgent({ config: { model } })).agent])).agents[0]?.usd;
  expect(await likely({ adapter: 'anthropic', model_id: 'claude-sonnet-4-5' })).toBeCloseTo(
    7 * 24 * (6000 * 3e-6 + 700 * 15e-6),
  );
  expect(await likely({ adapter: 'external', command: ['my-model'] })).toBeNull();
});

test('a rehearsal counts the checks that the work passed', async () => {
  const tools = ['files.read', 'files.write', 'files.convert', 'result.complete', 'result.fail'];
  const { agent } = await testAgent({ config: { runtime: { tools } } });
  const [result] = (await rehearse([agent], { wants: ['photo', 'price-list'] })).agents;
  expect(result).toMatchObject({
    outcomes: ['failed', 'delivered'],
    checks: [
      { passed: 0, total: 4 },
      { passed: 6, total: 6, failed: [] },
    ],
    checks_passed: 6,
    checks_total: 10,
  });
});
