import { EventEmitter, once } from 'node:events';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { callTool, say, type ScriptedReply, scriptedRail } from '../../src-main/rails/scripted.ts';
import type { Capability } from '../../src-main/runtime/capability.ts';
import { newRunId } from '../../src-main/runtime/runtime.ts';
import type { Storage } from '../../src-main/runtime/storage.ts';
import { openSecretStore } from '../../src-main/store/secrets/index.ts';
import type { JsonObject } from '../../src-shared/json.ts';
import type { ToolResultBlock } from '../../src-shared/model.ts';
import type { Subject } from '../../src-shared/run.ts';
import { openTestStore, runtimeOver } from './runtime.ts';

/** A real journal and secret store in a scratch folder. */
export async function scratchStorage() {
  const store = await openTestStore();
  const folder = store.directory;
  const directory = join(folder, 'secrets');
  const place = () => ({ provider: 'file' as const, agentId: 'test', directory });
  return { folder, store, secrets: openSecretStore(place, store.redactor) };
}

/** A run of the real loop in which the test plays the model, one call at a time. */
export async function startToolRun(
  storage: Storage,
  tools: Capability[],
  id = newRunId(),
  subject: Subject = {},
) {
  const turns = new EventEmitter();
  const stop = new AbortController();
  const rail = scriptedRail(async ({ messages }, { signal }) => {
    const reply = once(turns, 'reply', { signal });
    turns.emit('asked', messages.at(-1)?.content[0]);
    return (await reply)[0] as ScriptedReply;
  });
  const runtime = runtimeOver(storage, rail, { maxIterations: 1000 });
  const asked = once(turns, 'asked');
  const ended = runtime.run(
    { purpose: 'goal', goal: 'Use the tools', tools, subject, finish: { by: 'text' } },
    { id, signal: stop.signal },
  );
  const suspend = async () => {
    stop.abort();
    await ended;
  };
  onTestFinished(suspend);
  await asked;

  async function attempt(name: string, args: JsonObject) {
    const result = once(turns, 'asked');
    turns.emit('reply', callTool(name, args));
    return (await result)[0] as ToolResultBlock;
  }

  return {
    id,
    folder: storage.artifacts.folder(id),
    suspend,
    /** The output of a call that must succeed. */
    async call<Output = JsonObject>(name: string, args: JsonObject = {}) {
      const { output, is_error } = await attempt(name, args);
      if (is_error) throw new Error(`${name} failed: ${JSON.stringify(output)}`);
      return output as Output;
    },
    /** What the model is told about a call that must fail. */
    async refusal(name: string, args: JsonObject = {}) {
      const { output, is_error } = await attempt(name, args);
      if (!is_error) throw new Error(`${name} succeeded: ${JSON.stringify(output)}`);
      return JSON.stringify(output);
    },
    finish() {
      turns.emit('reply', say('Done.'));
      return ended;
    },
  };
}
