import { AsyncLocalStorage } from 'node:async_hooks';
import { randomUUID } from 'node:crypto';
import { createWriteStream, statSync } from 'node:fs';
import { mkdir, readdir } from 'node:fs/promises';
import { isAbsolute, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { CommandLine } from '../../src-shared/dashboard.ts';
import { InputError } from '../../src-shared/failure.ts';
import type { ClientFiles } from '../api/client-files.ts';
import { safeFilename } from '../api/safe-filename.ts';
import { discard } from '../system/discard.ts';

const DOWNLOAD_KEPT_MS = 3_600_000;

/** The page that sent a command. Its signal says that it has gone. */
export interface Caller {
  tell(line: CommandLine): void;
  signal: AbortSignal;
}

interface Pick {
  wantsFolder: boolean;
  uploaded: string[];
  finish(paths: string[]): void;
}

/** One session's uploads and downloads, in place of dialogs. No other session can reach them. */
export class Transfers implements ClientFiles {
  readonly #folder: string;
  readonly #caller = new AsyncLocalStorage<Caller>();
  readonly #picks = new Map<string, Pick>();
  readonly #downloads = new Map<string, string>();

  constructor(folder: string) {
    this.#folder = folder;
  }

  /** What `work` asks for goes to this page, and not to the session's other tabs. */
  for<Result>(caller: Caller, work: () => Result): Result {
    return this.#caller.run(caller, work);
  }

  async pick({ title, what, types = [] }: Parameters<ClientFiles['pick']>[0]): Promise<string[]> {
    const caller = this.#caller.getStore();
    if (!caller || caller.signal.aborted) return [];
    const id = randomUUID();
    const { promise, resolve } = Promise.withResolvers<string[]>();
    this.#picks.set(id, { wantsFolder: what === 'folder', uploaded: [], finish: resolve });
    caller.signal.addEventListener('abort', () => resolve([]));
    const named = types.flatMap((type) => type.extensions);
    const extensions = named.includes('*') ? [] : named;
    caller.tell({ type: 'pick', request: { id, title, what, extensions } });
    const paths = await promise;
    this.#picks.delete(id);
    if (paths.length === 0) await discard(join(this.#folder, id));
    return paths;
  }

  async upload(pickId: string, name: string, body: NodeJS.ReadableStream): Promise<void> {
    const pick = this.#pickOf(pickId);
    // Two files may have one name.
    const folder = join(this.#folder, pickId, randomUUID());
    const path = join(folder, safeFilename(name));
    await mkdir(folder, { recursive: true, mode: 0o700 });
    await pipeline(body, createWriteStream(path, { mode: 0o600 }));
    pick.uploaded.push(path);
  }

  /** A browser cannot send a folder with its databases whole, so it names one on this machine. */
  finishPick(pickId: string, answer: { cancelled?: boolean; folder?: string }): void {
    const pick = this.#pickOf(pickId);
    if (answer.cancelled) return pick.finish([]);
    if (!pick.wantsFolder) return pick.finish(pick.uploaded);
    const folder = answer.folder?.trim() ?? '';
    if (!isAbsolute(folder) || !statSync(folder, { throwIfNoEntry: false })?.isDirectory())
      throw new InputError('no_folder', 'The server has no such folder. Give its whole path.');
    pick.finish([folder]);
  }

  async save<Result>(
    { name }: { name: string },
    write: (path: string) => Promise<Result>,
  ): Promise<Result> {
    const folder = join(this.#folder, randomUUID());
    await mkdir(folder, { recursive: true, mode: 0o700 });
    setTimeout(() => void discard(folder), DOWNLOAD_KEPT_MS).unref();
    const result = await write(join(folder, safeFilename(name)));
    for (const file of await readdir(folder)) this.offer(join(folder, file));
    return result;
  }

  /** Has the page download a file of this machine. */
  offer(path: string): void {
    const id = randomUUID();
    this.#downloads.set(id, path);
    this.#caller.getStore()?.tell({ type: 'download', url: `/downloads/${id}` });
  }

  offered(id: string): string | undefined {
    return this.#downloads.get(id);
  }

  reveal(path: string): void {
    this.#caller.getStore()?.tell({ type: 'reveal', path });
  }

  close(): Promise<void> {
    for (const pick of this.#picks.values()) pick.finish([]);
    return discard(this.#folder);
  }

  #pickOf(id: string): Pick {
    const pick = this.#picks.get(id);
    if (pick) return pick;
    throw new InputError('nothing_asked', 'The server no longer waits for this file. Start again.');
  }
}
