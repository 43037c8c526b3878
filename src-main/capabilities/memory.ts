import { z } from 'zod';
import { InputError } from '../../src-shared/failure.ts';
import { type Capability, defineCapability } from '../runtime/capability.ts';
import type { Database } from '../runtime/database.ts';
import { DealEntries } from '../runtime/deal-entries.ts';
import { customerOf } from '../runtime/deal-of.ts';
import type { RunHandle } from '../runtime/run-handle.ts';
import { isSensitiveKey } from '../runtime/secret-names.ts';
import { wordsOf } from './text/words.ts';

/** A `Map` is one. */
export interface MemoryStore {
  set(key: string, value: string): unknown;
  delete(key: string): boolean;
  entries(): Iterable<[key: string, value: string]>;
}

const MOST_MEMORIES = 1000;
const MOST_MATCHES = 5;

export function databaseMemory(database: Database): MemoryStore {
  return {
    set: (key, value) =>
      database.run('INSERT OR REPLACE INTO memories (key, value) VALUES (?, ?)', key, value),
    delete: (key) => database.run('DELETE FROM memories WHERE key = ?', key) > 0,
    entries: () =>
      database
        .all<{ key: string; value: string }>('SELECT key, value FROM memories ORDER BY key')
        .map(({ key, value }) => [key, value]),
  };
}

/** A deal's run has the owner's memory, and its changes stay its own unless `isShared`. */
export function memoryOfRun(database: Database, run: RunHandle, isShared: boolean): MemoryStore {
  const owners = databaseMemory(database);
  const customer = customerOf(run.subject);
  if (!customer) return owners;
  const deal = new DealEntries(database, customer, 'memory');
  const change = (key: string, value: string | null): void =>
    database.transaction(() => {
      if (!isShared) return deal.set(key, value);
      deal.undo(key);
      if (value === null) owners.delete(key);
      else owners.set(key, value);
    });
  return {
    set: change,
    delete(key) {
      const wasThere = deal.over(owners.entries()).has(key);
      if (wasThere) change(key, null);
      return wasThere;
    },
    entries: () => deal.over(owners.entries()),
  };
}

export function remember(store: MemoryStore, key: string, value: string): void {
  if (isSensitiveKey(key))
    throw new InputError('sensitive-key', 'Memory is no place for a password or a key.');
  const others = [...store.entries()].filter(([other]) => other !== key);
  if (others.length >= MOST_MEMORIES)
    throw new InputError('memory-full', 'Memory is full. Forget something first.');
  store.set(key, value);
}

function scorer(query: string): (key: string, value: string) => number {
  const phrase = query.toLowerCase();
  const words = wordsOf(query);
  const coverage = (text: string): number =>
    words.filter((word) => text.includes(word)).length / Math.max(words.length, 1);
  return (keyAsSaved, valueAsSaved) => {
    const [key, value] = [keyAsSaved.toLowerCase(), valueAsSaved.toLowerCase()];
    return (
      100 * Number(key === phrase) +
      25 * Number(key.includes(phrase)) +
      10 * Number(value.includes(phrase)) +
      8 * coverage(key) +
      4 * coverage(value)
    );
  };
}

/** `memory.save` and `memory.search`: facts that outlive a run. */
export function memoryTools(store: MemoryStore = new Map()): Capability[] {
  return memoryToolsOver(() => store);
}

export function memoryToolsOver(storeOf: (run: RunHandle) => MemoryStore): Capability[] {
  return [
    defineCapability({
      name: 'memory.save',
      description: 'Remember a fact for later runs, replacing any under that key. Null forgets it.',
      reach: 'own-files',
      input: z.strictObject({
        key: z.string().trim().min(1).max(100),
        value: z.string().max(4000).nullable(),
      }),
      execute({ key, value }, { run }) {
        if (value === null) return { output: { key, forgotten: storeOf(run).delete(key) } };
        remember(storeOf(run), key, value);
        return { output: { key, saved: true } };
      },
    }),
    defineCapability({
      name: 'memory.search',
      description: 'Recall what you saved, by key or by words. No query lists the keys.',
      reach: 'read-only',
      input: z.strictObject({ query: z.string().trim().max(300).optional() }),
      execute({ query }, { run }) {
        const entries = [...storeOf(run).entries()];
        if (!query) return { output: { keys: entries.map(([key]) => key) } };
        const score = scorer(query);
        const memories = entries
          .map(([key, value]) => ({ key, value, score: score(key, value) }))
          .filter((memory) => memory.score > 0)
          .sort((a, b) => b.score - a.score)
          .slice(0, MOST_MATCHES)
          .map(({ key, value }) => ({ key, value }));
        return { output: { memories } };
      },
    }),
  ];
}
