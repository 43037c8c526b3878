import { expect, onTestFinished, test } from 'vitest';
import { forkHelper, HelperPool } from '../../../src-main/system/helper-pool.ts';

function openPool(options = {}) {
  const beside = new URL('../../support/agent.ts', import.meta.url).href;
  const pool = new HelperPool({ start: () => forkHelper('unruly-helper', beside), ...options });
  onTestFinished(() => pool.close());
  const run = (job: string, { seconds = 50, signal = new AbortController().signal } = {}) =>
    pool.run(job, undefined as never, { seconds, signal }) as Promise<{ pid: number; env: object }>;
  return { pool, run };
}

test('a helper has no variables, is kept warm, and ends when it is idle', async () => {
  const { pool, run } = openPool({ idleMs: 200 });
  const [first, second] = await Promise.all([run('about'), run('about')]);
  expect(first.env).not.toHaveProperty('HOME');
  expect(second.pid).toBe(first.pid);
  await expect.poll(() => pool.processes, { timeout: 20_000 }).toBe(0);
});

test.for([
  ['abort', 50, 'helper-crashed'],
  ['loop', 1, 'time-limit'],
  ['hoard', 50, 'memory-limit'],
] as const)('%s costs one error, and the next job is done', async ([job, seconds, code]) => {
  const { run } = openPool();
  const [failing, next] = [run(job, { seconds }), run('about')];
  await expect(failing).rejects.toMatchObject({ code });
  expect((await next).pid).toBeGreaterThan(0);
});

test('a job that never ends holds up no other, and is ended by its signal', async () => {
  const { pool, run } = openPool({ size: 2 });
  const stop = new AbortController();
  const looping = run('loop', { signal: stop.signal });
  await run('about');
  stop.abort(new Error('Enough'));
  await expect(looping).rejects.toThrow('Enough');
  await expect.poll(() => pool.processes).toBe(1);
});
