import { InputError } from '../../../src-shared/failure.ts';
import { HelperPool } from '../../system/helper-pool.ts';
import { NO_BROWSER } from '../browser/launch.ts';
import type { Drawing, DrawingOrder, RenderJobs } from './draw.ts';
import { findEngine } from './engine.ts';
import type { RendererOptions } from './renderer.ts';
import { startEngine } from './start-engine.ts';

const TIME_LIMIT_SECONDS = 30;
const IDLE_MS = 25_000;

/** By program. All agents share one; a page that takes its whole time leaves a process free. */
const pools = new Map<string, HelperPool<RenderJobs>>();

const ADVICE: Partial<Record<string, string>> = {
  'time-limit': 'Look for a script that never ends, or make the page smaller.',
  'memory-limit': 'Look for a script that never ends, or use fewer or smaller pictures.',
};

export async function draw(
  order: DrawingOrder,
  options: RendererOptions,
  signal: AbortSignal,
): Promise<Drawing> {
  const { env = process.env, seconds = TIME_LIMIT_SECONDS } = options;
  const engine = await findEngine(options);
  if (!engine) throw new InputError('no-browser', NO_BROWSER);
  const pool =
    pools.get(engine.executable) ??
    new HelperPool<RenderJobs>({ start: () => startEngine(engine, env), size: 2, idleMs: IDLE_MS });
  pools.set(engine.executable, pool);
  try {
    return await pool.run('draw', order, { signal, seconds });
  } catch (error) {
    if (!(error instanceof InputError) || error === signal.reason) throw error;
    const advice =
      error.code === 'helper-crashed'
        ? `Check that ${engine.executable} runs.`
        : ADVICE[error.code];
    if (!advice) throw error;
    throw new InputError(error.code, `The page was not drawn. ${error.message} ${advice}`);
  }
}

/** Ends every render process. The next page starts one again. */
export async function closeRenderers(): Promise<void> {
  const closing = [...pools.values()].map((pool) => pool.close());
  pools.clear();
  await Promise.all(closing);
}
