import { randomUUID } from 'node:crypto';
import { InputError } from '../../src-shared/failure.ts';
import type { Push } from '../../src-shared/ipc/bridge.ts';
import type { SetupOutcome, SetupState } from '../../src-shared/onboarding.ts';
import type { TraceViewer } from '../audit/trace-viewer.ts';
import type { Api } from './api.ts';
import type { ClientFiles } from './client-files.ts';
import { Jobs } from './jobs.ts';

/** What a front provides for each of its connections. */
export interface Connection {
  /**
   * The wizard's draft is stored under this name, and a later connection of the same name takes it
   * up. Connections that are open together need different names. The app's window has none.
   */
  name?: string;
  files: ClientFiles;
  push(push: Push): void;
}

/** All that belongs to one connection. No other connection can see or cancel any of it. */
export class Client {
  readonly api: Api;
  readonly name: string | undefined;
  readonly files: ClientFiles;
  readonly jobs: Jobs;
  /** The setup step that is running, and its checks so far. A page that is reloaded joins it. */
  readonly wizard: { step?: Promise<SetupState>; stop?: AbortController; checks?: SetupOutcome } =
    {};
  readonly #chosen = new Map<string, string>();
  readonly #unsubscribe: () => void;
  #trace: { id: string; viewer: TraceViewer } | undefined;

  constructor(api: Api, connection: Connection) {
    this.api = api;
    this.name = connection.name;
    this.files = connection.files;
    this.jobs = new Jobs((push) => connection.push(push));
    this.#unsubscribe = api.subscribe((scopes) => connection.push({ type: 'changed', scopes }));
  }

  /** Returns an id for a path that the owner chose, since a page may never name a path. */
  rememberPath(path: string): string {
    const id = randomUUID();
    this.#chosen.set(id, path);
    return id;
  }

  chosenPath(id: string): string {
    const path = this.#chosen.get(id);
    if (path) return path;
    throw new InputError('nothing_chosen', 'Choose the file or folder again.');
  }

  /** Closes the trace that was open before, and returns this one's id. */
  async keepTrace(viewer: TraceViewer): Promise<string> {
    const [before, id] = [this.#trace, randomUUID()];
    this.#trace = { id, viewer };
    if (this.jobs.closed) await this.close();
    await before?.viewer.close();
    return id;
  }

  trace(id: string): TraceViewer {
    if (this.#trace?.id === id) return this.#trace.viewer;
    throw new InputError('unknown_trace', 'That trace is no longer open. Open it again.');
  }

  /** Cancels its jobs. A setup step runs to its end, since the bench may already know the agent. */
  async close(): Promise<void> {
    this.#unsubscribe();
    this.jobs.close();
    this.#chosen.clear();
    const trace = this.#trace;
    this.#trace = undefined;
    await trace?.viewer.close();
  }
}
