import { join, posix } from 'node:path';
import { MountableFs, ReadWriteFs } from 'just-bash';
import type {
  CpOptions,
  CreateExclusiveOptions,
  FileContent,
  FsStat,
  MkdirOptions,
  RmOptions,
} from 'just-bash';
import { MAX_FILE_BYTES } from '../../runtime/run-files.ts';
import type { Limit, Room } from './sandbox.ts';

export const WORK = '/work';
/** `/tmp` is this part of the run's folder, so that it lasts between commands and is limited. */
export const TEMPORARY = '.tmp';

type WriteOptions = Parameters<MountableFs['writeFile']>[2];

const NOTHING: Room = { bytes: 0, entries: 0 };

/** What the command in progress may still add to the folder. */
export class Quota {
  isUsed = false;
  readonly #left: Room;
  readonly #stop: (limit: Limit) => void;

  constructor(room: Room, stop: (limit: Limit) => void) {
    this.#left = { ...room };
    this.#stop = stop;
  }

  /** Negative amounts give room back. Throws, and stops the command, when they do not fit. */
  take({ bytes, entries }: Room, fileSize = 0): void {
    if (fileSize > MAX_FILE_BYTES) this.#refuse('file-too-large');
    if (bytes > this.#left.bytes) this.#refuse('too-many-bytes');
    if (entries > this.#left.entries) this.#refuse('too-many-files');
    this.isUsed = true;
    this.#left.bytes -= bytes;
    this.#left.entries -= entries;
  }

  #refuse(limit: Limit): never {
    this.#stop(limit);
    throw new Error('ENOSPC: no space left on device');
  }
}

function sizeOf(content: FileContent, options: WriteOptions): number {
  const encoding = typeof options === 'string' ? options : options?.encoding;
  return Buffer.byteLength(content, encoding);
}

/** Windows has no execute bit, without which Python enters no folder and bash runs no script. */
function executableOnWindows(stats: FsStat): FsStat {
  return process.platform === 'win32' ? { ...stats, mode: stats.mode | 0o111 } : stats;
}

/** A real folder, in which links are neither made nor followed and every write is counted. */
class CountedFolder extends ReadWriteFs {
  readonly #quota: () => Quota;

  constructor(root: string, quota: () => Quota) {
    super({ root, maxFileReadSize: MAX_FILE_BYTES, allowSymlinks: false });
    this.#quota = quota;
  }

  override async writeFile(
    path: string,
    content: FileContent,
    options?: WriteOptions,
  ): Promise<void> {
    await this.#resize(path, () => sizeOf(content, options));
    return super.writeFile(path, content, options);
  }

  override async appendFile(
    path: string,
    content: FileContent,
    options?: WriteOptions,
  ): Promise<void> {
    await this.#resize(path, (size) => size + sizeOf(content, options));
    return super.appendFile(path, content, options);
  }

  override async mkdir(path: string, options?: MkdirOptions): Promise<void> {
    await this.#add(path);
    return super.mkdir(path, options);
  }

  override async createExclusive(path: string, options: CreateExclusiveOptions): Promise<void> {
    await this.#add(path);
    return super.createExclusive(path, options);
  }

  override async stat(path: string): Promise<FsStat> {
    return executableOnWindows(await super.stat(path));
  }

  override async lstat(path: string): Promise<FsStat> {
    return executableOnWindows(await super.lstat(path));
  }

  /** The library's own copy sets a mode on an open file, which Node's permission model forbids. */
  override async cp(from: string, to: string, options?: CpOptions): Promise<void> {
    if (!(await this.stat(from)).isDirectory)
      return this.writeFile(to, await this.readFileBuffer(from));
    if (!options?.recursive) throw new Error(`EISDIR: is a directory, cp '${from}'`);
    if (posix.join(to, '/').startsWith(posix.join(from, '/')))
      throw new Error(`EINVAL: cannot copy '${from}' into itself`);
    await this.mkdir(to, { recursive: true });
    for (const name of await this.readdir(from))
      await this.cp(posix.join(from, name), posix.join(to, name), options);
  }

  override link(from: string): Promise<void> {
    return Promise.reject(new Error(`EPERM: operation not permitted, link '${from}'`));
  }

  override async mv(from: string, to: string): Promise<void> {
    await this.#add(posix.dirname(to));
    return super.mv(from, to);
  }

  override async rm(path: string, options?: RmOptions): Promise<void> {
    const { bytes, entries } = await this.#contents(path);
    const own = (await this.exists(path)) ? 1 : 0;
    this.#quota().take(NOTHING);
    await super.rm(path, options);
    this.#quota().take({ bytes: -bytes, entries: -entries - own });
  }

  /** The harness must stay able to read, replace and remove whatever is in the folder. */
  override async chmod(path: string, mode: number): Promise<void> {
    const owner = (await this.stat(path)).isDirectory ? 0o700 : 0o600;
    return super.chmod(path, (mode & 0o777) | owner);
  }

  async #resize(path: string, newSize: (size: number) => number): Promise<void> {
    const old = await this.lstat(path).catch(() => undefined);
    const size = newSize(old?.size ?? 0);
    const entries = old ? 0 : await this.#missing(path);
    this.#quota().take({ bytes: size - (old?.size ?? 0), entries }, size);
  }

  async #add(path: string): Promise<void> {
    this.#quota().take({ bytes: 0, entries: await this.#missing(path) });
  }

  /** How many of the path's names do not exist yet. */
  async #missing(path: string): Promise<number> {
    const parent = posix.dirname(path);
    return parent === path || (await this.exists(path)) ? 0 : 1 + (await this.#missing(parent));
  }

  /** A file's bytes, or all that is under a folder. */
  async #contents(path: string): Promise<Room> {
    const stats = await this.lstat(path).catch(() => undefined);
    if (!stats?.isDirectory) return { bytes: stats?.size ?? 0, entries: 0 };
    const total = { ...NOTHING };
    for (const name of await this.readdir(path)) {
      const { bytes, entries } = await this.#contents(posix.join(path, name));
      total.bytes += bytes;
      total.entries += entries + 1;
    }
    return total;
  }
}

/** A file anywhere else would be in memory only, and the model would think that it was saved. */
function checkWritable(path: string): void {
  if (!/^\/(work|tmp|dev)(\/|$)/.test(posix.normalize(path)))
    throw new Error(`EACCES: permission denied, only ${WORK} and /tmp can be written: '${path}'`);
}

/** All that a command sees: the run's folder, `/tmp`, and a made-up `/bin` and `/dev`. */
export class ShellFiles extends MountableFs {
  constructor(folder: string, quota: () => Quota) {
    super();
    this.mount(WORK, new CountedFolder(folder, quota));
    this.mount('/tmp', new CountedFolder(join(folder, TEMPORARY), quota));
  }

  override async writeFile(
    path: string,
    content: FileContent,
    options?: WriteOptions,
  ): Promise<void> {
    checkWritable(path);
    if (path !== '/dev/null') await super.writeFile(path, content, options);
  }

  override async appendFile(
    path: string,
    content: FileContent,
    options?: WriteOptions,
  ): Promise<void> {
    checkWritable(path);
    if (path !== '/dev/null') await super.appendFile(path, content, options);
  }

  override async mkdir(path: string, options?: MkdirOptions): Promise<void> {
    if (!(await this.exists(path))) checkWritable(path);
    await super.mkdir(path, options);
  }
}
