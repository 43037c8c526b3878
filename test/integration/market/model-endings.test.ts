// What a vendor's refusals and outages do to the work, through a real rail.
import { describe, expect, test } from 'vitest';
import { createRail } from '../../../src-main/rails/index.ts';
import type { Line } from '../../../src-shared/market.ts';
import { steeredBrain } from '../../support/market-brain.ts';
import { eventually, marketAgent } from '../../support/market.ts';
import { startTestBench } from '../../support/practice.ts';
import { contextOf, standInModel } from '../../support/rail-scene.ts';
import type { Turn } from '../../support/stand-in-model.ts';

const FLAGGED = {
  status: 403,
  body: { error: { code: 403, message: 'No.', metadata: { reasons: ['violence'] } } },
};
const PAGE = { status: 200, body: '<html>Back soon.</html>' };
const TOO_LONG = {
  status: 400,
  body: { error: { type: 'exceed_context_size_error', message: 'Too big.', n_ctx: 512 } },
};

/** An agent whose calls go to a server that gives `turn` while `fails` says so, and else to the demo brain. */
async function scene(line: Line, turn: Turn, fails: (prompt: string) => boolean) {
  const bench = await startTestBench();
  const server = await standInModel([turn]);
  const vendor = await createRail(contextOf({ ...server.settings.openai, model_id: 'local' }));
  const rail = steeredBrain((prompt, signal, request) =>
    fails(prompt) ? vendor.invoke(request, signal) : undefined,
  );
  const wren = await marketAgent(bench, { line, rail });
  const faults = () => wren.notices().filter(({ kind }) => kind !== 'payout');
  const failedTries = () =>
    wren.events('dispatch.settled').filter(({ payload }) => payload.outcome !== 'done');
  return { bench, server, wren, faults, failedTries };
}

describe.each(['attention', 'items'] as const)('on the %s line', (line) => {
  test('a flagged want is passed on after one call, and the next is delivered', async () => {
    const { bench, server, wren, failedTries } = await scene(line, FLAGGED, (prompt) =>
      prompt.includes('FLAGGED WORDS'),
    );
    const flagged = await bench.postWant({ text: 'FLAGGED WORDS about a piano tuner' });
    wren.watch();
    await eventually(() => wren.events('deal.passed').length);
    const harmless = await bench.postWant({ script: {} });
    await eventually(() => wren.events('deal.receipt').length);

    expect(wren.events('deal.passed', 'deal.receipt').map(({ want }) => want)).toEqual([
      flagged.id,
      harmless.id,
    ]);
    expect([server.requests.length, failedTries()]).toEqual([1, []]);
    expect(wren.events('notice.raised').map(({ payload }) => payload.kind)).not.toContain(
      'sign-in',
    );
  });

  test('a maintenance page in the middle of a deal spends no try', async () => {
    const { bench, server, wren, failedTries } = await scene(
      line,
      PAGE,
      (): boolean => wren.events('deal.signed').length > 0 && server.requests.length < 4,
    );
    await bench.postWant({ script: {} });
    wren.watch();
    await eventually(() => wren.events('deal.receipt').length);
    expect([server.requests.length, failedTries()]).toEqual([4, []]);
  });

  test('a long wait that the model names is in the inbox, and resuming ends it', async () => {
    const { bench, server, wren, faults, failedTries } = await scene(
      line,
      { status: 429, headers: { 'retry-after': '99999999999' } },
      (): boolean => wren.events('deal.signed').length > 0 && server.requests.length === 0,
    );
    await bench.postWant({ script: {} });
    wren.watch();
    const told = () => faults().find(({ kind }) => kind === 'wait');
    await eventually(() => told() && wren.events('run.suspended').length);
    expect(Number(told()?.data?.until) - Date.now()).toBeLessThanOrEqual(3_600_000);

    await eventually(() => !wren.agent.summary().working);
    wren.agent.resume();
    await eventually(() => wren.events('deal.receipt').length);
    expect([told(), failedTries()]).toEqual([undefined, []]);
  });

  test('so is one that the bench names', async () => {
    const { bench, wren, faults } = await scene(line, PAGE, () => false);
    await bench.postWant({ script: {} });
    const mend = bench.faults.add({ kind: 'rate-limit', retryAfterSeconds: 86_400 });
    wren.watch();
    const told = () => faults().find(({ kind }) => kind === 'wait');
    await eventually(() => told() && wren.agent.summary().activity === 'offline');

    mend();
    wren.agent.resume();
    await eventually(() => wren.events('deal.receipt').length);
    expect(told()).toBeUndefined();
  });

  test('a step that cannot fit the window waits for the owner, and goes on once it can', async () => {
    let isSmall = true;
    const { bench, wren, faults, failedTries } = await scene(
      line,
      TOO_LONG,
      (): boolean => isSmall && wren.events('deal.signed').length > 0,
    );
    await bench.postWant({ script: {} });
    wren.watch();
    const told = () => faults().find(({ data }) => data?.code === 'window_too_small');
    await eventually(told);
    expect(told()).toMatchObject({
      needsOwner: true,
      body: expect.stringContaining('larger window'),
    });

    isSmall = false;
    wren.agent.nudge();
    await eventually(() => wren.events('deal.receipt').length);
    expect([told(), failedTries()]).toEqual([undefined, []]);
  });
});
