import { statSync } from 'node:fs';
import type { AgentConfig } from '../../src-shared/config.ts';
import { messageOf } from '../../src-shared/failure.ts';
import type { Storage } from '../runtime/storage.ts';
import { loadAgentConfig } from '../config/load.ts';
import { recordOwnerAction } from '../core/owner-action.ts';

const RECORDED_KEY = 'config.recorded';
const BROKEN_NOTICE = 'config:broken';

/** The settings whose changes are journaled, under the names that the owner sees. */
function onTheRecord(config: AgentConfig): Record<string, unknown> {
  return {
    mode: config.runtime.autonomy,
    instructions: config.agent?.operator_instructions ?? '',
    model: { rail: config.model.adapter, model: config.model.model_id ?? null },
    'fallback models': (config.model.fallbacks ?? []).map(({ adapter, model_id }) => ({
      rail: adapter,
      model: model_id ?? null,
    })),
    tools: config.runtime.tools ?? null,
    'tool policies': config.controls.tools,
    reviews: config.controls.review,
    'network settings': config.network,
    'spend caps': config.controls.spend,
    learning: config.learning.enabled,
  };
}

function stampOf(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  return `${stats?.ino}:${stats?.size}:${stats?.mtimeMs}`;
}

/** An agent's settings as its file has them now, whoever saved it. A broken save keeps the last good ones. */
export class LiveConfig {
  readonly #path: string;
  #stamp: string;
  #config: AgentConfig;
  #watcher: { store: Storage; onChange: () => void } | undefined;

  constructor(path: string) {
    this.#path = path;
    this.#stamp = stampOf(path);
    this.#config = loadAgentConfig(path);
  }

  /** The settings as last read, without checking the file. */
  get last(): AgentConfig {
    return this.#config;
  }

  current(): AgentConfig {
    const stamp = stampOf(this.#path);
    if (stamp !== this.#stamp) {
      this.#stamp = stamp;
      this.#reload();
    }
    return this.#config;
  }

  recordChangesIn(store: Storage, onChange: () => void): void {
    this.#watcher = { store, onChange };
    this.#record(store);
  }

  #reload(): void {
    try {
      this.#config = loadAgentConfig(this.#path);
    } catch (error) {
      const body = `${messageOf(error)} Until then the agent keeps its last good settings.`;
      this.#watcher?.store.inbox.raise({
        key: BROKEN_NOTICE,
        kind: 'setup',
        title: 'The settings file has a problem',
        body,
        needsOwner: true,
      });
      return;
    }
    if (!this.#watcher) return;
    this.#record(this.#watcher.store);
    queueMicrotask(this.#watcher.onChange);
  }

  #record(store: Storage): void {
    const { database, state, inbox, redactor } = store;
    inbox.clear(BROKEN_NOTICE);
    const now = redactor.redact(onTheRecord(this.#config));
    if (JSON.stringify(state.get(RECORDED_KEY)) === JSON.stringify(now)) return;
    database.transaction(() => {
      const before = state.get<Record<string, unknown>>(RECORDED_KEY);
      state.set(RECORDED_KEY, now);
      for (const [setting, to] of Object.entries(now)) {
        const from = before?.[setting];
        if (from === undefined || JSON.stringify(from) === JSON.stringify(to)) continue;
        const detail = { setting, from, to };
        recordOwnerAction({ store }, 'setting_changed', `Changed the ${setting}`, detail);
      }
    });
  }
}
