import { expect, onTestFinished } from 'vitest';
import type { Agent } from '../../src-main/host/agent.ts';
import type { HarnessOptions } from '../../src-main/host/harness.ts';
import type { Rail } from '../../src-main/runtime/rail.ts';
import { BENCH_TOKEN_SECRET } from '../../src-shared/config.ts';
import type { EventKind } from '../../src-shared/events/index.ts';
import type { Line, WatchOptions } from '../../src-shared/market.ts';
import { testAgent } from './agent.ts';
import type { TestBench } from './practice.ts';

/** Every pause of the worker's shrinks with its interval. */
const BRISK: WatchOptions = { intervalSeconds: 0.02 };

export interface MarketAgentOptions extends HarnessOptions {
  line?: Line | 'auto';
  name?: string;
  /** Without one, the demo brain answers. */
  rail?: Rail;
  /** Further top-level sections of `agent.yaml`. */
  config?: Record<string, object>;
  handshake?: boolean;
  /** An `agent.yaml` that is already written, in place of `line` and `config`. */
  configPath?: string;
}

/** An agent that is registered on this bench and holds its token. */
export async function marketAgent(
  bench: TestBench,
  { line = 'attention', name, config = {}, handshake, ...options }: MarketAgentOptions = {},
) {
  const identity = await bench.registerAgent({ name, handshake });
  const toll_bench = { connected: true, base_url: bench.url, line, ...config.toll_bench };
  const opened = await testAgent({ ...options, config: { ...config, toll_bench } });
  const { agent } = opened;
  await agent.secrets.set(BENCH_TOKEN_SECRET, identity.token);
  return { ...opened, ...marketView(agent), identity };
}

export function marketView(agent: Agent) {
  const events = <Kind extends EventKind>(...kinds: Kind[]) => agent.store.journal.read({ kinds });
  return {
    events,
    notices: () => agent.store.inbox.list(),
    modelCalls: () => agent.store.spend.total().calls,
    once: (options: WatchOptions = {}) =>
      agent.asRunner(() =>
        agent.market.once({ ...BRISK, ...options }, new AbortController().signal),
      ),

    /** Watches until the test ends or the result is called. */
    watch(options: WatchOptions = {}) {
      const stopper = new AbortController();
      const watching = agent.watch({ ...BRISK, ...options }, stopper.signal);
      const stop = () => {
        stopper.abort();
        return watching;
      };
      onTestFinished(stop);
      return stop;
    },
  };
}

/** Waits for a condition that no single event announces. */
export async function eventually(condition: () => unknown) {
  await expect.poll(condition, { timeout: 30_000, interval: 10 }).toBeTruthy();
}
