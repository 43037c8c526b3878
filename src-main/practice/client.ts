import { fetchThrough } from '../system/network/fetch.ts';
import { setTimeout as sleep } from 'node:timers/promises';
import type {
  OwnerAction,
  PersonAction,
  PersonFile,
  PracticeAgent,
  PracticeBoard,
  PracticePerson,
  PracticeWant,
} from '../../src-shared/practice.ts';
import { readAddress, urlOf } from './folder.ts';
import { objectOf, textOf } from './values.ts';

const CALL_TIMEOUT_MS = 30_000;
const RECONNECT_MS = 1000;

/** The person's side of whichever process serves a folder. */
export class PracticeClient implements PracticePerson {
  readonly #directory: string;

  constructor(directory: string) {
    this.#directory = directory;
  }

  board(): Promise<PracticeBoard> {
    return this.#call('board', {});
  }

  want(wantId: string): Promise<PracticeWant> {
    return this.#call('want', { wantId });
  }

  act(action: PersonAction): Promise<PracticeWant> {
    return this.#call('act', action);
  }

  actAsOwner(action: OwnerAction): Promise<PracticeAgent> {
    return this.#call('owner', action);
  }

  readFile(wantId: string, fileId: string): Promise<PersonFile> {
    return this.#call('file', { wantId, fileId });
  }

  /** Also calls back once on connecting, so that no change falls in the gap. */
  subscribe(listener: () => void): () => void {
    const stopped = new AbortController();
    const { signal } = stopped;
    void (async () => {
      while (!signal.aborted) {
        await this.follow(listener, signal);
        await sleep(RECONNECT_MS, undefined, { signal }).catch(() => {});
      }
    })();
    return () => stopped.abort();
  }

  /** Reports changes until the bench goes away or the signal fires. */
  async follow(listener: () => void, signal: AbortSignal): Promise<void> {
    let after: number | null = null;
    for (;;) {
      const reply: { revision: number } | null = await this.#call<{ revision: number }>(
        'changes',
        { after },
        signal,
      ).catch(() => null);
      if (!reply || signal.aborted) return;
      if (reply.revision !== after) listener();
      after = reply.revision;
    }
  }

  async #call<T>(
    name: string,
    body: object,
    signal = AbortSignal.timeout(CALL_TIMEOUT_MS),
  ): Promise<T> {
    const address = readAddress(this.#directory);
    const notRunning = (cause?: unknown): never => {
      throw new Error(
        'The Practice Bench is not running. Start it with "toll-harness practice serve".',
        { cause },
      );
    };
    if (!address) return notRunning();
    const response = await fetchThrough()(`${urlOf(address.port)}/practice/${name}`, {
      method: 'POST',
      headers: { authorization: `Bearer ${address.secret}`, 'content-type': 'application/json' },
      body: JSON.stringify(body),
      redirect: 'error',
      signal,
    }).catch(notRunning);
    const reply: unknown = await response.json().catch(notRunning);
    if (!response.ok)
      throw new Error(
        textOf(objectOf(reply).message) || `The Practice Bench answered ${response.status}.`,
      );
    return reply as T;
  }
}
