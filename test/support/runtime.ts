import { onTestFinished } from 'vitest';
import { z } from 'zod';
import { resultTools } from '../../src-main/capabilities/result.ts';
import { stateTools } from '../../src-main/capabilities/state.ts';
import {
  type ScriptFunction,
  scriptedRail,
  type ScriptStep,
} from '../../src-main/rails/scripted.ts';
import type { RunSettings } from '../../src-main/runtime/active-run.ts';
import { type Capability, defineCapability } from '../../src-main/runtime/capability.ts';
import { type Clock, systemClock } from '../../src-main/system/clock.ts';
import type { Rail } from '../../src-main/runtime/rail.ts';
import type { RunSpec } from '../../src-main/runtime/run-spec.ts';
import type { RunOptions } from '../../src-main/runtime/runner.ts';
import { Runtime } from '../../src-main/runtime/runtime.ts';
import type { Storage } from '../../src-main/runtime/storage.ts';
import { openAgentStore } from '../../src-main/store/agent-store.ts';
import type { EventKind } from '../../src-shared/events/index.ts';
import { scratchFolder } from './scratch.ts';

/** A real store in a scratch folder, closed when the test ends. */
export async function openTestStore({ directory = scratchFolder(), clock = systemClock } = {}) {
  const store = await openAgentStore(directory, { clock });
  onTestFinished(() => store.close());
  return Object.assign(store, { directory });
}

export function runtimeOver(
  storage: Storage,
  rail: Rail,
  settings: Partial<RunSettings> = {},
  clock = systemClock,
) {
  return new Runtime({
    storage,
    clock,
    rail: () => rail,
    settings: () => ({
      mode: 'autonomous',
      model: 'scripted',
      identity: null,
      knowledgeNamespace: undefined,
      maxIterations: 20,
      contextBudget: 0,
      ...settings,
    }),
  });
}

/** The real loop over a real store, with a scripted model. Pass `directory` again to restart. */
export async function testRuntime(
  script: ScriptStep[] | ScriptFunction,
  options: { directory?: string; clock?: Clock; settings?: Partial<RunSettings>; rail?: Rail } = {},
) {
  const { directory, clock = systemClock } = options;
  const store = await openTestStore({ directory, clock });
  const rail = scriptedRail(script);
  const runtime = runtimeOver(store, options.rail ?? rail, options.settings, clock);
  return {
    store,
    rail,
    runtime,
    /** A goal with `state.*` and `result.*` beside the given tools. */
    run: ({ tools = [], ...spec }: Partial<RunSpec> = {}, runOptions?: RunOptions) =>
      runtime.run(
        {
          purpose: 'goal',
          goal: 'A goal',
          finish: { by: 'result' },
          tools: [...tools, ...stateTools, ...resultTools],
          ...spec,
        },
        runOptions,
      ),
    payloads: <Kind extends EventKind>(kind: Kind) =>
      store.journal.read({ kinds: [kind] }).map(({ payload }) => payload),
  };
}

/** A tool that takes any arguments. */
export function testTool(
  name: string,
  execute: Capability['execute'] = () => ({ output: {} }),
  traits: Partial<Capability> = {},
) {
  return defineCapability({
    name,
    description: name,
    reach: 'read-only',
    input: z.looseObject({}),
    execute,
    ...traits,
  });
}
