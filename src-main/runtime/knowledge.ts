import type { JsonObject } from '../../src-shared/json.ts';
import type { Subject } from '../../src-shared/run.ts';
import { DealEntries } from './deal-entries.ts';
import { customerOf } from './deal-of.ts';
import type { Storage } from './storage.ts';

export const MOST_KNOWLEDGE_BYTES = 65_536;

const asEntries = (data: JsonObject): Map<string, string> =>
  new Map(Object.entries(data).map(([key, value]) => [key, JSON.stringify(value)]));

/** `persistent_knowledge` as one run has it: the owner's, with its own deal's changes. */
export class Knowledge {
  readonly #storage: Storage;
  readonly #namespace: string;
  readonly #deal: DealEntries | undefined;

  constructor(storage: Storage, namespace: string, subject: Subject) {
    const customer = customerOf(subject);
    this.#storage = storage;
    this.#namespace = namespace;
    this.#deal = customer && new DealEntries(storage.database, customer, 'knowledge');
  }

  /** The revision is that of the owner's knowledge. */
  read(): { data: JsonObject; revision: number } {
    const owners = this.#storage.runs.knowledge(this.#namespace);
    if (!this.#deal) return owners;
    const entries = [...this.#deal.over(asEntries(owners.data))];
    const data = Object.fromEntries(entries.map(([key, json]) => [key, JSON.parse(json)]));
    return { data, revision: owners.revision };
  }

  /**
   * Call it in a transaction. Returns the revision afterwards, or undefined, with nothing saved,
   * when the owner's knowledge has changed since it was read.
   */
  save(data: JsonObject, readRevision: number, isShared: boolean): number | undefined {
    const { runs } = this.#storage;
    if (!this.#deal || isShared) {
      if (!runs.saveKnowledge(this.#namespace, data, readRevision)) return undefined;
      this.#deal?.undoAll();
      return readRevision + 1;
    }
    const owners = runs.knowledge(this.#namespace);
    if (owners.revision !== readRevision) return undefined;
    const [before, after] = [asEntries(owners.data), asEntries(data)];
    this.#deal.undoAll();
    for (const key of new Set([...before.keys(), ...after.keys()]))
      if (before.get(key) !== after.get(key)) this.#deal.set(key, after.get(key) ?? null);
    return readRevision;
  }
}
