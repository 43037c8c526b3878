import { once } from 'node:events';
import { createDemoBrain } from '../../src-main/rails/demo/index.ts';
import { type ScriptedReply, scriptedRail } from '../../src-main/rails/scripted.ts';
import type { ModelRequest } from '../../src-shared/model.ts';

type Steer = (
  prompt: string,
  signal: AbortSignal,
  request: ModelRequest,
) => ScriptedReply | Error | void | Promise<ScriptedReply | Error | void>;

/** The demo brain, except where `steer` gives a reply or an error of its own. */
export function steeredBrain(steer: Steer) {
  const brain = createDemoBrain();
  return scriptedRail(
    async (request, { signal }) =>
      (await steer(JSON.stringify(request.messages), signal, request)) ??
      brain.invoke(request, signal),
  );
}

/** Keeps model calls waiting until the test opens it, or their run is stopped. */
export function gate() {
  const { promise, resolve } = Promise.withResolvers<void>();
  const state = {
    waiting: 0,
    open: () => resolve(),
    async pass(signal: AbortSignal) {
      state.waiting += 1;
      await Promise.race([promise, once(signal, 'abort')]);
      state.waiting -= 1;
      signal.throwIfAborted();
    },
  };
  return state;
}
