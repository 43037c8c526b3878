import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { Api } from '../../src-main/api/api.ts';
import { Client } from '../../src-main/api/client.ts';
import { dispatch } from '../../src-main/api/dispatch.ts';
import type { HarnessOptions } from '../../src-main/host/harness.ts';
import type { Push } from '../../src-shared/ipc/bridge.ts';
import type { ArgsOf, CommandName, ResultOf } from '../../src-shared/ipc/index.ts';
import { scratchFolder } from './scratch.ts';

export function openApi(options: HarnessOptions = {}) {
  const api = new Api({ home: options.home ?? scratchFolder(), ...options });
  onTestFinished(() => api.close());
  return api;
}

/** A front with no window. Its owner picks what `choose` was last given, and saves into a folder. */
export function connect(api: Api, name?: string) {
  const downloads = scratchFolder();
  const pushes: Push[] = [];
  const revealed: string[] = [];
  let chosen: string[] = [];
  const client = new Client(api, {
    name,
    push: (push) => pushes.push(push),
    files: {
      pick: () => Promise.resolve(chosen),
      save: (file, write) => write(join(downloads, file.name)),
      reveal: (path) => revealed.push(path),
    },
  });
  onTestFinished(() => client.close());
  async function call<Name extends CommandName>(command: Name, args: ArgsOf<Name>) {
    const reply = await dispatch(client, command, args);
    if (!reply.ok) throw Object.assign(new Error(reply.problem.message), reply.problem);
    return reply.value as ResultOf<Name>;
  }
  const choose = (...paths: string[]) => (chosen = paths);
  return { client, call, choose, pushes, revealed, downloads };
}
