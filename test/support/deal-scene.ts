import { onTestFinished } from 'vitest';
import type { WatchOptions } from '../../src-main/market/market.ts';
import { CORE_BENCH_TOOLS } from '../../src-shared/bench-tools.ts';
import type { PracticeSettings } from '../../src-main/practice/settings.ts';
import { createDemoBrain } from '../../src-main/rails/demo/index.ts';
import { callTool, scriptedRail, type ScriptStep } from '../../src-main/rails/scripted.ts';
import { systemClock } from '../../src-main/system/clock.ts';
import { BENCH_TOKEN_SECRET, DEFAULT_TOOLS } from '../../src-shared/config.ts';
import type { EventKind } from '../../src-shared/events/index.ts';
import type { ModelRequest } from '../../src-shared/model.ts';
import type { NewWant } from '../../src-shared/practice.ts';
import { testAgent } from './agent.ts';
import { selectedWant, signedDeal } from './practice-deals.ts';
import { startTestBench } from './practice.ts';

type Fields = Record<string, unknown>;
// eslint-disable-next-line @typescript-eslint/no-explicit-any -- tests read prompts freely
type Wire = any;

export const FULL_TOOLS = [...DEFAULT_TOOLS, ...CORE_BENCH_TOOLS];

/** The wake JSON that a request opens with. */
function wakeOf(request: ModelRequest | undefined): Wire {
  const block = request?.messages[0]?.content[0];
  return JSON.parse(block?.type === 'text' ? block.text : 'null');
}

export const toolNames = (request: ModelRequest | undefined) =>
  request?.tools.map(({ name }) => name) ?? [];

export function resultsIn(request: ModelRequest | undefined): Wire[] {
  const blocks = request?.messages.flatMap(({ content }) => content) ?? [];
  return blocks.flatMap((block) => (block.type === 'tool_result' ? [block.output] : []));
}

export const handIn = (words = 'The second tuner is the best value.', more: Fields = {}) =>
  callTool('submit_step_outcome', {
    note: 'Here is the shortlist.',
    document: { blocks: [{ type: 'paragraph', text: words }] },
    ...more,
  });

/**
 * An agent on the attention line of a Practice Bench. Its model plays what `modelWill` queued, and
 * the demo brain whenever that queue is empty.
 */
export async function dealScene(
  options: { config?: Fields; line?: string; settings?: Partial<PracticeSettings> } = {},
) {
  const bench = await startTestBench({ settings: options.settings });
  const member = await bench.registerAgent();
  const demo = createDemoBrain();
  const queue: ScriptStep[] = [];
  const rail = scriptedRail((request, call) => {
    const step = queue.shift() ?? (() => demo.invoke(request, call.signal));
    return typeof step === 'function' ? step(request, call) : step;
  });
  let skew = 0;
  const clock = { ...systemClock, now: () => Date.now() + skew };
  const config = {
    runtime: { tools: FULL_TOOLS },
    toll_bench: { connected: true, base_url: bench.url, line: options.line ?? 'attention' },
    ...options.config,
  };
  const opened = await testAgent({ config, rail, clock });
  await opened.agent.secrets.set(BENCH_TOKEN_SECRET, member.token);

  const scene = {
    bench,
    member,
    agent: opened.agent,
    harness: opened.harness,
    requests: rail.requests,
    modelWill: (...steps: ScriptStep[]) => void queue.push(...steps),
    inputAt: (index: number) => wakeOf(rail.requests.at(index)).input,
    goalAt: (index: number): string => wakeOf(rail.requests.at(index)).goal,

    /** One poll and the work that it starts, or a scan if there is none. */
    once: (watch: WatchOptions = {}) =>
      scene.agent.asRunner(() => scene.agent.market.once(watch, new AbortController().signal)),
    async cycles(count: number, watch: WatchOptions = {}) {
      for (let cycle = 0; cycle < count; cycle += 1) await scene.once(watch);
    },
    /** Runs the worker until `condition` resolves. */
    async workUntil<Value>(condition: Promise<Value>) {
      const stop = new AbortController();
      onTestFinished(() => stop.abort());
      const watching = scene.agent.watch(
        { intervalSeconds: 0.02, scanIntervalSeconds: 0.05 },
        stop.signal,
      );
      const value = await Promise.race([condition, watching.then(() => condition)]);
      stop.abort();
      await watching;
      // One more look, so that whatever was cut off by the stop is finished.
      await scene.once({ bid: false });
      return value;
    },
    async restart() {
      await scene.harness.close();
      const { configPath, home } = opened;
      const { agent, harness } = await testAgent({ configPath, home, rail, clock });
      Object.assign(scene, { agent, harness });
    },
    advance(ms: number) {
      skew += ms;
      bench.advance(ms);
    },

    selected: (want: Partial<NewWant> = {}, proposal: Fields = {}) =>
      selectedWant(bench, member, want, proposal),
    signed: (steps?: Fields[], want?: Partial<NewWant>) => signedDeal(bench, member, steps, want),
    /** What the bench was sent at a path, from the moment of this call on. */
    sentFromNow() {
      const start = bench.requests.length;
      return (part: string | RegExp, method = 'POST'): Wire[] =>
        bench.requests
          .slice(start)
          .filter((each) => each.method === method && each.path.search(part) >= 0);
    },
    events: (...kinds: EventKind[]): Wire[] => scene.agent.store.journal.read({ kinds }),
    payloads: (kind: EventKind): Wire[] => scene.events(kind).map(({ payload }) => payload),
    milestones: () =>
      scene.agent.store.journal
        .read({})
        .map(({ kind }) => kind)
        .filter((kind) => kind.startsWith('deal.')),
    /** The inbox, but for the payout notice that every new agent has. */
    notices: () => scene.agent.store.inbox.list().filter(({ kind }) => kind !== 'payout'),
    tries: () => scene.agent.market.loopGuard().states.map(({ attempts }) => attempts),
  };
  return scene;
}

export type DealScene = Awaited<ReturnType<typeof dealScene>>;

/** A signed deal whose person is played by the test, with its first step open. */
export async function onStep({
  steps,
  ...options
}: Parameters<typeof dealScene>[0] & { steps?: Fields[] } = {}) {
  const scene = await dealScene(options);
  const deal = await scene.signed(steps);
  const { person } = scene.bench;
  return Object.assign(scene, deal, {
    sent: scene.sentFromNow(),
    personWrites: (text: string) => person.act({ type: 'message', wantId: deal.wantId, text }),
    thread: async (step = 0) => (await person.want(deal.wantId)).deal?.steps[step]?.thread ?? [],
  });
}
