import { setTimeout as sleep } from 'node:timers/promises';
import type { PracticePerson } from '../../src-shared/practice.ts';
import { PracticeClient } from './client.ts';
import { AlreadyServing } from './folder.ts';
import { startPracticeBench, type PracticeBench, type PracticeBenchOptions } from './server.ts';

export interface SharedPracticeBench {
  readonly url: string;
  /** Whether this process is the one that serves it, which may change. */
  readonly serving: boolean;
  person: PracticePerson;
  close(): Promise<void>;
}

const ATTEMPTS = 200;
const RETRY_MS = 50;

/** Another process may hold the folder and not listen yet, or be on its way out. */
async function serveOrFind(
  options: PracticeBenchOptions,
  client: PracticeClient,
): Promise<{ url: string; own?: PracticeBench }> {
  for (let attempt = 0; attempt < ATTEMPTS; attempt += 1) {
    try {
      const own = await startPracticeBench(options);
      return { url: own.url, own };
    } catch (error) {
      if (!(error instanceof AlreadyServing)) throw error;
    }
    const board = await client.board().catch(() => null);
    if (board) return { url: board.url };
    await sleep(RETRY_MS);
  }
  throw new Error(
    `Another program holds the Practice Bench in ${options.directory} and does not answer. Close it and try again.`,
  );
}

/**
 * Attaches to the bench that already serves the folder, or else starts it. If the process that
 * serves it ends, an attached one takes over on the same port.
 */
export async function openPracticeBench(
  options: PracticeBenchOptions,
): Promise<SharedPracticeBench> {
  const client = new PracticeClient(options.directory);
  const listeners = new Set<() => void>();
  const notify = (): void => listeners.forEach((listener) => listener());
  const closed = new AbortController();
  let found = await serveOrFind(options, client);

  async function standBy(): Promise<void> {
    while (!found.own) {
      await client.follow(notify, closed.signal);
      if (closed.signal.aborted) return;
      found = await serveOrFind({ ...options, port: undefined }, client);
      notify();
    }
    found.own.person.subscribe(notify);
  }

  const standingBy = standBy().catch((error: unknown) => options.onError?.(error));
  const side = (): PracticePerson => found.own?.person ?? client;
  return {
    get url() {
      return found.url;
    },
    get serving() {
      return found.own !== undefined;
    },
    person: {
      board: () => side().board(),
      want: (wantId) => side().want(wantId),
      act: (action) => side().act(action),
      actAsOwner: (action) => side().actAsOwner(action),
      readFile: (wantId, fileId) => side().readFile(wantId, fileId),
      subscribe(listener) {
        listeners.add(listener);
        return () => listeners.delete(listener);
      },
    },
    async close() {
      closed.abort();
      await standingBy;
      await found.own?.close();
    },
  };
}
