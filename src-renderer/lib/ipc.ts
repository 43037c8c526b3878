import { InputError } from '../../src-shared/failure.ts';
import type { Bridge, Progress, Push, Scope } from '../../src-shared/ipc/bridge.ts';
import type { ArgsOf, CommandName, ResultOf } from '../../src-shared/ipc/index.ts';

declare global {
  interface Window {
    toll?: Bridge;
  }
}

/** The page was served to a browser, and is not the app's own window. */
export const IS_BROWSER = !window.toll;

const bridge = window.toll
  ? Promise.resolve(window.toll)
  : import('../browser/bridge.ts').then(({ browserBridge }) => browserBridge);

/** Asks the main process. Rejects with an error whose `code` and `message` are the problem's. */
export async function call<Name extends CommandName>(
  name: Name,
  args: ArgsOf<Name>,
): Promise<ResultOf<Name>> {
  const reply = await (await bridge).invoke(name, args);
  if (!reply.ok) throw new InputError(reply.problem.code, reply.problem.message);
  return reply.value as ResultOf<Name>;
}

const listeners = new Set<(push: Push) => void>();
void bridge.then((it) => it.onPush((push) => listeners.forEach((listener) => listener(push))));

/** Returns the way to stop listening. */
export function onPush(listener: (push: Push) => void): () => void {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

export function onChange(scopes: readonly Scope[], listener: () => void): () => void {
  return onPush((push) => {
    const changed = push.type === 'changed' ? push.scopes : push.type === 'missed' ? scopes : [];
    if (changed.some((scope) => scopes.includes(scope))) listener();
  });
}

export function onProgress(jobId: string, listener: (progress: Progress) => void): () => void {
  return onPush((push) => {
    if (push.type === 'progress' && push.jobId === jobId) listener(push.progress);
  });
}
