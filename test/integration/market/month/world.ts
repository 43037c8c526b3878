import { onTestFinished } from 'vitest';
import { changeConfig } from '../../../../src-main/core/owner-action.ts';
import type { Agent } from '../../../../src-main/host/agent.ts';
import { Harness } from '../../../../src-main/host/harness.ts';
import type { SeenRequest } from '../../../../src-main/practice/index.ts';
import type { PracticeSettings } from '../../../../src-main/practice/settings.ts';
import { BENCH_TOKEN_SECRET } from '../../../../src-shared/config.ts';
import type { Line } from '../../../../src-shared/market.ts';
import { writeAgentFile } from '../../../support/agent.ts';
import { FULL_TOOLS } from '../../../support/deal-scene.ts';
import { startTestBench } from '../../../support/practice.ts';
import { scratchFolder } from '../../../support/scratch.ts';
import { dice } from './dice.ts';
import { DAY, fastClock, MINUTE } from './fast-clock.ts';
import { faultyModel } from './model.ts';

export const USUAL_CAPS = { day_usd: 5, deal_usd: 5 };
/** The worker polls, resumes and monitors, and is at rest when all three sleep. */
const WORKER_LOOPS = 3;

export interface Mode {
  line: Line;
  settings: Partial<PracticeSettings>;
}

/** One process's life of the agent. */
interface Life {
  harness: Harness;
  agent: Agent;
  stop: AbortController;
  watching: Promise<unknown>;
}

/** A bench, a model and a watching agent, whose time passes only in `pass`. */
export async function startWorld(seed: number, { line, settings }: Mode) {
  let onRest: (() => void) | undefined;
  const lookForRest = () => void setImmediate(() => onRest?.());
  const roll = dice(String(seed));
  const clock = fastClock(lookForRest);
  const began = clock.trueTime;
  let killIn = 0;
  let cutOff: string[] = [];
  /** Each commit, request and model call is a moment at which a kill can come. */
  const moment = () => void ((killIn -= 1) === 0 && kill());
  const model = faultyModel(dice(`${seed}:model`), clock, moment);
  const requests: SeenRequest[] = [];
  const onRequest = (request: SeenRequest) => {
    if (request.headers['idempotency-key']) requests.push(request);
    moment();
  };
  // The person moves only when the month says so, which leaves room for trouble between moves.
  const bench = await startTestBench({
    settings,
    clock: () => clock.trueTime,
    onRequest,
    personDelayMs: DAY,
  });
  const { token } = await bench.registerAgent();
  const home = scratchFolder();
  const configPath = writeAgentFile({
    toll_bench: { connected: true, base_url: bench.url, line },
    runtime: { tools: [...FULL_TOOLS, 'wake.set_timer'] },
    controls: { spend: USUAL_CAPS },
  });
  let life: Life;

  async function open(): Promise<Life> {
    const harness = new Harness({ home, clock, railFor: () => model.rail });
    const agent = await harness.open(configPath);
    return { harness, agent, stop: new AbortController(), watching: Promise.resolve() };
  }

  function watch() {
    const { agent, stop } = life;
    const { database } = agent.store;
    const { onCommit } = database;
    cutOff = markedRunning();
    database.onCommit = () => (onCommit?.(), moment());
    life.watching = agent.market
      .watch({ waitSeconds: 0 }, stop.signal)
      .catch((error: unknown) => stop.signal.aborted || world.crashes.push(error))
      .finally(() => (stop.abort(), lookForRest()));
  }

  /** The database closes at once, so that nothing can be tidied up on the way out. */
  function kill() {
    if (life.stop.signal.aborted) return;
    world.note('killed');
    life.agent.store.close();
    life.stop.abort();
  }

  async function end() {
    killIn = 0;
    life.stop.abort();
    await life.watching;
    await life.harness.close();
  }

  function markedRunning() {
    const sql = `SELECT row FROM dispatches WHERE row ->> 'running'`;
    return life.agent.store.database.all<{ row: string }>(sql).map(({ row }) => row);
  }

  function isAtRest() {
    if (life.stop.signal.aborted) return true;
    // What a kill cut off stays marked as running until the worker has reached the bench again.
    const isWorking = markedRunning().some((row) => !cutOff.includes(row));
    return clock.sleepers() >= WORKER_LOOPS && !isWorking;
  }

  /** Resolves when the worker has done all that it can without more time. */
  async function rest() {
    for (;;) {
      await new Promise<void>((resolve) => {
        onRest = () => isAtRest() && resolve();
        lookForRest();
      });
      onRest = undefined;
      if (!life.stop.signal.aborted || world.crashes.length > 0) return;
      await end();
      life = await open();
      watch();
    }
  }

  const world = {
    roll,
    clock,
    bench,
    model,
    token,
    isBare: Boolean(settings.bare),
    keyedRequests: requests,
    killAfter: (moments: number) => void (killIn = moments),
    crashes: [] as unknown[],
    /** What befell the agent, for the report of a seed that fails. */
    diary: [] as string[],
    /** The caps from each point of the journal on. */
    caps: [{ seq: 0, ...USUAL_CAPS }],
    get agent() {
      return life.agent;
    },
    elapsed: () => clock.trueTime - began,
    note: (what: string) =>
      void world.diary.push(`${Math.round(world.elapsed() / MINUTE)} min: ${what}`),

    async pass(ms: number) {
      clock.pass(ms);
      bench.stage.clockMoved();
      await rest();
    },

    /** Something that the owner does. No kill cuts it short, and the worker has heard of it after. */
    async asOwner(action: (agent: Agent) => unknown) {
      const { agent } = life;
      const pending = killIn;
      killIn = 0;
      const heard = Promise.withResolvers<void>();
      const stopListening = agent.onNudge(heard.resolve);
      await action(agent);
      agent.nudge();
      await heard.promise;
      stopListening();
      killIn = pending;
      await rest();
    },

    setCaps: (change: Partial<typeof USUAL_CAPS>) =>
      world.asOwner((agent) => {
        world.caps.push({ ...world.caps.at(-1)!, ...change, seq: agent.store.journal.head().seq });
        changeConfig(agent, { controls: { spend: change } });
      }),
  };

  life = await open();
  await life.agent.secrets.set(BENCH_TOKEN_SECRET, token);
  onTestFinished(end);
  watch();
  await rest();
  return world;
}

export type World = Awaited<ReturnType<typeof startWorld>>;
