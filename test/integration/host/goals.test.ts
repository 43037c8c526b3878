import { once } from 'node:events';
import { rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { callTool, complete, scriptedRail } from '../../../src-main/rails/scripted.ts';
import { Failure } from '../../../src-shared/failure.ts';
import { testAgent, testHarness, writeAgentFile } from '../../support/agent.ts';
import { scriptedClock } from '../../support/clock.ts';

const supported = { runtime: { autonomy: 'supported' } };
const ask = callTool('human.request', { question: 'Which city?' });
const reaches = (agent, runId: string, status: string) =>
  vi.waitFor(() => expect(agent.store.runs.get(runId)?.status).toBe(status), 20_000);

test('a question goes to the inbox, and its answer changes nothing about autonomy', async () => {
  const rail = scriptedRail([ask, complete('Oslo')]);
  const { agent } = await testAgent({ config: supported, rail });
  const { run_id } = await agent.goals.run('Plan a trip');
  expect(agent.store.inbox.list()).toMatchObject([
    { kind: 'question', body: 'Which city?', runId: run_id },
  ]);
  await agent.goals.answer(run_id, 'Oslo');
  expect(await agent.goals.resume(run_id)).toMatchObject({
    status: 'completed',
    observed_mode: 'autonomous',
  });
  expect(JSON.stringify(rail.requests[1])).toContain('Oslo');
  expect(agent.store.inbox.list()).toEqual([]);
  await expect(agent.goals.answer(run_id, 'Bergen')).rejects.toMatchObject({ code: 'not_waiting' });
  await expect(agent.goals.resume(run_id)).rejects.toMatchObject({ code: 'run_finished' });
});

test('a timer wakes its run with the note, after a restart too', async () => {
  const clock = scriptedClock();
  const rail = scriptedRail([
    callTool('wake.set_timer', { seconds: 600, note: 'Look again' }),
    complete('done'),
  ]);
  const first = await testAgent({
    config: { runtime: { tools: ['wake.set_timer', 'result.complete'] } },
    rail,
    clock,
  });
  const { run_id } = await first.agent.goals.run('Wait');
  await first.harness.close();

  const { agent } = await testAgent({ configPath: first.configPath, rail, clock });
  agent.start();
  await vi.waitFor(() => expect(clock.sleepers(60_000)).toBeGreaterThan(0), 20_000);
  await clock.advance(599_000);
  expect(rail.requests).toHaveLength(1);
  await clock.advance(1000);
  await reaches(agent, run_id, 'completed');
  expect(agent.store.journal.read({ kinds: ['run.resumed'] })[0]?.payload).toEqual({
    cause: 'timer',
    note: 'Look again',
  });
});

test('a run that is resumed ahead of its timer is not told that the timer rang', async () => {
  const rail = scriptedRail([
    callTool('wake.set_timer', { seconds: 600, note: 'Look again' }),
    complete('done'),
  ]);
  const config = { runtime: { tools: ['wake.set_timer', 'result.complete'] } };
  const { agent } = await testAgent({ config, rail });
  await agent.goals.resume((await agent.goals.run('Wait')).run_id);
  expect(agent.store.journal.read({ kinds: ['run.resumed'] })).toMatchObject([
    { payload: expect.not.objectContaining({ cause: 'timer' }) },
  ]);
});

test('a usage limit waits for its reset, and does not fail the run', async () => {
  const clock = scriptedClock();
  const limit = new Failure('outage', 'usage_limit', 'Limit reached.', {
    retryAt: clock.now() + 3_600_000,
  });
  const rail = scriptedRail([limit, complete('done')]);
  const { agent } = await testAgent({ rail, clock });
  const { run_id, status } = await agent.goals.run('Work');
  expect(status).toBe('running');
  agent.start();
  await vi.waitFor(
    () => expect(agent.summary()).toMatchObject({ activity: 'offline', nextLookAt: limit.retryAt }),
    20_000,
  );
  await clock.advance(3_599_000);
  expect(rail.requests).toHaveLength(1);
  await clock.advance(1000);
  await reaches(agent, run_id, 'completed');
});

test('a signed-out model raises one notice, which goes once a call succeeds', async () => {
  const signedOut = new Failure('needs-owner', 'signed_out', 'Sign in again.');
  const { agent } = await testAgent({
    rail: scriptedRail([signedOut, signedOut, complete('done')]),
  });
  const { run_id } = await agent.goals.run('Work');
  await agent.goals.resume(run_id);
  expect(agent.store.inbox.list()).toMatchObject([{ kind: 'sign-in', body: 'Sign in again.' }]);
  await agent.goals.resume(run_id);
  expect(agent.store.inbox.list()).toEqual([]);
});

test('pausing holds a run before its next call, and resuming carries it on', async () => {
  const rail = scriptedRail([() => (agent.pause(), callTool('state.load')), complete('done')]);
  const { agent } = await testAgent({ rail });
  agent.start();
  const runId = await agent.goals.start('Work');
  await vi.waitFor(
    () => expect(agent.store.runs.get(runId)?.suspension?.code).toBe('paused'),
    20_000,
  );
  expect(agent.summary()).toMatchObject({ activity: 'paused', working: false });
  agent.resume();
  await reaches(agent, runId, 'completed');
  expect(rail.requests).toHaveLength(2);
});

test('a goal that is told to wait for years waits a day, or until it is resumed', async () => {
  const retryAt = Date.now() * 2;
  const limit = new Failure('outage', 'usage_limit', 'Later.', { retryAt });
  const { agent } = await testAgent({ rail: scriptedRail([limit, complete('done')]) });
  agent.start();
  const runId = await agent.goals.start('Work');
  const waitMs = () => (agent.store.runs.get(runId)?.dueAt ?? 0) - Date.now();
  await vi.waitFor(() => expect(waitMs() / 3_600_000).toBeCloseTo(24, 1), 20_000);
  agent.resume();
  await reaches(agent, runId, 'completed');
});

test('a cancelled goal is not taken up again while it stops', async () => {
  const rail = scriptedRail(async (_request, { signal }) => {
    await once(signal, 'abort');
    agent.nudge();
    return new Error('Stopped.');
  });
  const { agent } = await testAgent({ rail });
  agent.start();
  const runId = await agent.goals.start('Work');
  await vi.waitFor(() => expect(rail.requests).toHaveLength(1), 20_000);
  await agent.goals.cancel(runId);
  expect([agent.store.runs.get(runId)?.status, rail.requests.length]).toEqual(['failed', 1]);
});

describe('operator messages', () => {
  test('reach a Supported model on its next turn, once, and mark the run Supported', async () => {
    const speak = async () => (
      await agent.operator.message(agent.runner.activeRuns[0]!, 'Be brief.'),
      callTool('state.load')
    );
    const rail = scriptedRail([speak, callTool('state.load'), complete('done')]);
    const { agent } = await testAgent({ config: supported, rail });
    const { run_id, observed_mode } = await agent.goals.run('Work');
    expect(observed_mode).toBe('supported');
    expect(
      rail.requests.map((request) => JSON.stringify(request).split('Be brief.').length - 1),
    ).toEqual([0, 1, 1]);
    expect(agent.operator.observe(run_id)).toMatchObject({
      run: { id: run_id, requested_mode: 'supported', observed_mode },
      checkpoint: {},
    });
    await expect(agent.operator.message(run_id, 'Late')).rejects.toMatchObject({
      code: 'run_finished',
    });
  });

  test.for([
    [{}, 'Hello', 'autonomous_run'],
    [supported, '  ', 'blank_text'],
  ] as const)('are refused with %o and %o', async ([config, message, code]) => {
    const { agent } = await testAgent({ config, rail: scriptedRail([ask]) });
    await expect(
      agent.operator.message((await agent.goals.run('Work')).run_id, message),
    ).rejects.toMatchObject({ code });
  });
});

describe('with another runner', () => {
  async function twoOpenings(script) {
    const runner = await testAgent({ rail: scriptedRail(script) });
    runner.agent.start();
    await vi.waitFor(() => expect(runner.agent.summary().runner).toBe('here'), 20_000);
    return {
      runner,
      visitor: (await testAgent({ configPath: runner.configPath, rail: scriptedRail([]) })).agent,
    };
  }

  test('a goal is worked by the holder of the lease', async () => {
    const { visitor } = await twoOpenings([complete('by the holder')]);
    expect(visitor.summary().runner).toBe('elsewhere');
    await expect(visitor.watch({}, new AbortController().signal)).rejects.toMatchObject({
      code: 'already_running',
    });
    expect((await visitor.goals.run('Work')).result).toMatchObject({ summary: 'by the holder' });
  });

  test('a command reaches it as a row', async () => {
    const { runner, visitor } = await twoOpenings([() => new Promise(() => {})]);
    const runId = await visitor.goals.start('Work');
    await vi.waitFor(() => expect(runner.agent.runner.activeRuns).toEqual([runId]), 20_000);
    await visitor.goals.cancel(runId);
    expect(visitor.store.runs.get(runId)).toMatchObject({
      status: 'failed',
      result: { reason: 'Cancelled by the owner' },
    });
  });

  test('one that stands by takes over when it stops', async () => {
    const { runner, visitor } = await twoOpenings([]);
    visitor.start();
    await runner.harness.close();
    await vi.waitFor(() => expect(visitor.summary().runner).toBe('here'), 20_000);
  });
});

test('a broken save keeps the last good settings and says so', async () => {
  const { agent, configPath } = await testAgent({ config: supported });
  writeFileSync(configPath, 'version: [');
  expect(agent.summary().mode).toBe('supported');
  expect(agent.store.inbox.list()).toMatchObject([
    { kind: 'setup', body: expect.stringContaining('agent.yaml') },
  ]);
});

test("a missing folder is that agent's problem alone, and removing only archives", async () => {
  const { harness, agent, home, configPath } = await testAgent();
  const gone = await harness.add(writeAgentFile());
  await harness.close();
  rmSync(dirname(gone.configPath), { recursive: true });

  const again = testHarness({ home });
  expect(await again.entries()).toMatchObject([{ ok: true }, { ok: false, id: gone.id }]);
  await again.remove(agent.id);
  expect(again.registry.archived()).toMatchObject([{ configPath }]);
  await again.add(configPath);
  expect(again.registry.archived()).toEqual([]);
});
