import { join } from 'node:path';
import type { Push } from '../../src-shared/ipc/bridge.ts';
import type { Api } from '../api/api.ts';
import { Client } from '../api/client.ts';
import { logged } from '../system/log.ts';
import { Transfers } from './transfers.ts';

const IDLE_MS = 3_600_000;

/**
 * What one session holds in memory. All its tabs share it, and it outlasts them, so that closing
 * a page cancels no backup or setup.
 */
export class Visitor {
  readonly client: Client;
  readonly transfers: Transfers;
  readonly listeners = new Set<(push: Push) => void>();
  readonly #ended = new AbortController();
  #busy = 0;
  #activeAt = performance.now();

  constructor(api: Api, sessionId: string, folder: string) {
    this.transfers = new Transfers(folder);
    this.client = new Client(api, {
      name: sessionId,
      files: this.transfers,
      push: (push) => this.listeners.forEach((listener) => listener(push)),
    });
  }

  get ended(): AbortSignal {
    return this.#ended.signal;
  }

  get isIdle(): boolean {
    return this.#busy === 0 && performance.now() - this.#activeAt > IDLE_MS;
  }

  async whileBusy(work: () => Promise<void>): Promise<void> {
    this.#busy++;
    try {
      await work();
    } finally {
      this.#busy--;
      this.#activeAt = performance.now();
    }
  }

  async close(): Promise<void> {
    this.#ended.abort();
    await this.client.close().catch(logged('Closing a session'));
    await this.transfers.close();
  }
}

/** The sessions that are in use. One that is revoked or expires is cut off, open responses too. */
export class Visitors {
  readonly #api: Api;
  readonly #folder: string;
  readonly #open = new Map<string, Visitor>();
  readonly #unsubscribe: () => void;

  constructor(api: Api, folder: string) {
    this.#api = api;
    this.#folder = folder;
    // Changes come at least twice a minute, and at once for a revocation by any process.
    this.#unsubscribe = api.subscribe(() => this.#closeEnded());
  }

  of(sessionId: string): Visitor {
    const visitor =
      this.#open.get(sessionId) ?? new Visitor(this.#api, sessionId, join(this.#folder, sessionId));
    this.#open.set(sessionId, visitor);
    return visitor;
  }

  async close(): Promise<void> {
    this.#unsubscribe();
    await Promise.all([...this.#open.values()].map((visitor) => visitor.close()));
    this.#open.clear();
  }

  async #closeEnded(): Promise<void> {
    if (this.#open.size === 0) return;
    const valid = new Set(this.#api.harness.signIns.list().map(({ id }) => id));
    const ended = [...this.#open].filter(([id, visitor]) => !valid.has(id) || visitor.isIdle);
    for (const [id] of ended) this.#open.delete(id);
    await Promise.all(ended.map(([, visitor]) => visitor.close()));
  }
}
