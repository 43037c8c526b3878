import { constants, copyFile, mkdir, readdir, readFile, rm, stat } from 'node:fs/promises';
import { basename, join, parse } from 'node:path';
import { codeOf, InputError, messageOf } from '../../../src-shared/failure.ts';
import type { DocumentEntry } from '../../../src-shared/tools.ts';
import type { Database } from '../../runtime/database.ts';
import { relativeName } from '../../runtime/run-files.ts';
import { DocumentIndex, type FoundPassage } from './document-index.ts';
import { type Passage, readPassages } from './passages.ts';

const SYSTEM_CLUTTER = /(^|\/)(\.|~\$|thumbs\.db$|desktop\.ini$)/i;

/** The owner's documents. The folder is the truth, and every call first catches up with it. */
export class DocumentLibrary {
  readonly folder: string;
  private readonly index: DocumentIndex;
  private queue: Promise<unknown> = Promise.resolve();
  private stop = new AbortController();

  constructor(folder: string, database: Database) {
    this.folder = folder;
    this.index = new DocumentIndex(database);
  }

  list(): Promise<DocumentEntry[]> {
    return this.inTurn((signal) => this.catchUp(signal));
  }

  async search(query: string, limit: number): Promise<FoundPassage[]> {
    await this.list();
    return this.index.search(query, limit);
  }

  /** Copies a file in, never over another. One that cannot be searched is refused. */
  add(file: string): Promise<DocumentEntry> {
    return this.inTurn(async (signal) => {
      const refuse = (problem: string): InputError =>
        new InputError('bad-document', `${basename(file)} was not added. ${problem}`);
      const stats = await stat(file).catch(() => undefined);
      if (!stats?.isFile()) throw refuse('There is no such file.');
      const passages = await readPassages(file, signal).catch((error: unknown) => {
        throw refuse(messageOf(error));
      });
      const name = await this.copyIn(file);
      const entries = await this.catchUp(signal, new Map([[name, passages]]));
      const entry = entries.find((candidate) => candidate.name === name);
      if (!entry) throw refuse('It was removed while it was being read.');
      return entry;
    });
  }

  remove(name: string): Promise<void> {
    return this.inTurn(async (signal) => {
      if (!(await this.scan()).has(name))
        throw new InputError('unknown-document', `There is no document named ${name}.`);
      await rm(join(this.folder, name));
      await this.index.remove(name, signal);
    });
  }

  /** Stops any indexing. The next call takes it up again. */
  async close(): Promise<void> {
    this.stop.abort();
    this.stop = new AbortController();
    await this.queue;
  }

  private inTurn<Result>(work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
    const { signal } = this.stop;
    const result = this.queue.then(() => work(signal));
    this.queue = result.catch(() => undefined);
    return result;
  }

  private async copyIn(file: string): Promise<string> {
    await mkdir(this.folder, { recursive: true });
    const { name: stem, ext } = parse(basename(file).replace(SYSTEM_CLUTTER, '_'));
    for (let copy = 1; ; copy += 1) {
      const name = copy === 1 ? stem + ext : `${stem} (${copy})${ext}`;
      try {
        await copyFile(file, join(this.folder, name), constants.COPYFILE_EXCL);
        return name;
      } catch (error) {
        if (codeOf(error) !== 'EEXIST') throw error;
        if ((await readFile(file)).equals(await readFile(join(this.folder, name)))) return name;
      }
    }
  }

  private async scan(): Promise<Map<string, { size: number; stamp: string }>> {
    await mkdir(this.folder, { recursive: true });
    const files = new Map<string, { size: number; stamp: string }>();
    for (const entry of await readdir(this.folder, { recursive: true, withFileTypes: true })) {
      const path = join(entry.parentPath, entry.name);
      const name = relativeName(this.folder, path);
      const stats = SYSTEM_CLUTTER.test(name) ? undefined : await stat(path).catch(() => undefined);
      if (stats?.isFile())
        files.set(name, { size: stats.size, stamp: `${stats.size}:${stats.ctimeMs}` });
    }
    return files;
  }

  private async catchUp(
    signal: AbortSignal,
    alreadyRead = new Map<string, Iterable<Passage>>(),
  ): Promise<DocumentEntry[]> {
    const files = await this.scan();
    signal.throwIfAborted();
    const stamps = new Map(this.index.documents().map(({ name, stamp }) => [name, stamp]));
    for (const name of stamps.keys()) if (!files.has(name)) await this.index.remove(name, signal);

    for (const [name, { stamp }] of files) {
      if (stamps.get(name) === stamp) continue;
      await this.index.reset(name, signal);
      const read =
        alreadyRead.get(name) ??
        (await readPassages(join(this.folder, name), signal).catch(messageOf));
      signal.throwIfAborted();
      if (typeof read !== 'string') await this.index.add(name, read, signal);
      this.index.stamp(name, stamp, typeof read === 'string' ? read : null);
    }
    return this.index.documents().map(({ name, passages, problem }) => ({
      name,
      size: files.get(name)?.size ?? 0,
      passages,
      ...(problem ? { problem } : {}),
    }));
  }
}
