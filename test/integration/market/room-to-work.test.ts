import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { callTool, type ScriptFunction, scriptedRail } from '../../../src-main/rails/scripted.ts';
import type { Line } from '../../../src-shared/market.ts';
import { FULL_TOOLS } from '../../support/deal-scene.ts';
import { marketAgent } from '../../support/market.ts';
import { signedDeal } from '../../support/practice-deals.ts';
import { startTestBench } from '../../support/practice.ts';

const idle = () => callTool('state.load');

async function firstStep(line: Line, model: ScriptFunction, runtime = {}) {
  const bench = await startTestBench();
  const rail = scriptedRail(model);
  const config = { runtime: { tools: FULL_TOOLS, ...runtime } };
  const wren = await marketAgent(bench, { line, rail, config });
  await signedDeal(bench, wren.identity);
  await wren.once({ bid: false });
  return {
    result: wren.events('run.finished')[0]?.payload.result,
    warnings: rail.requests.flatMap(
      ({ messages }) => JSON.stringify(messages.at(-1)).match(/You have [\w ]+ left/g) ?? [],
    ),
  };
}

describe.each(['attention', 'items'] as const)('a step on the %s line', (line) => {
  test('gets 100 calls, and a warning', async () => {
    const { result, warnings } = await firstStep(line, idle);
    expect(result).toEqual({ reason: 'Maximum iterations reached (100)' });
    expect(warnings[0]).toBe('You have 10 replies left');
  });

  test("gets the owner's number of calls, even if that is the usual one", async () => {
    const { result } = await firstStep(line, idle, { max_iterations: 20 });
    expect(result).toEqual({ reason: 'Maximum iterations reached (20)' });
  });

  test('gets 30 minutes, and a warning', async () => {
    vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
    onTestFinished(() => void vi.useRealTimers());
    const { result, warnings } = await firstStep(line, () => {
      vi.advanceTimersByTime(5 * 60_000);
      return idle();
    });
    expect(result).toMatchObject({ error: 'time_limit' });
    expect(warnings[0]).toBe('You have about 5 minutes left');
  });
});
