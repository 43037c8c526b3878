import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { DealEvents } from '../../../../src-shared/events/deal.ts';
import type { JsonObject } from '../../../../src-shared/json.ts';
import { scanFolder } from '../../../capabilities/sandbox/folder-scan.ts';
import { sha256 } from '../../../runtime/event-hash.ts';
import { resolveInside } from '../../../runtime/run-files.ts';
import type { Artifacts } from '../../../runtime/storage.ts';
import { logFault } from '../../../system/log.ts';
import { NOTES_FILE } from '../../prompts/deal-so-far.ts';
import type { Shown } from './shown.ts';

export const HISTORY_FILE = '.deal/history.jsonl';

/** Named for its input, since another run of the deal may be reading its own. */
export const longTextsFile = (input: JsonObject): string =>
  `.deal/texts-${sha256(JSON.stringify(input)).slice(0, 8)}.md`;

const MOST_LISTED = 60;

/** A deal's folder as a run finds it. A folder that nothing was put in is not made. */
export class DealFolder {
  /** True once the prompt points to a file for something that did not fit. */
  holdsOverflow = false;
  readonly #path: () => string;
  /** The size of each file, but for the hidden ones, which are the harness's. */
  readonly #sizes = new Map<string, number>();

  constructor(artifacts: Artifacts, name: string) {
    this.#path = (): string => artifacts.folder(name);
    if (!artifacts.hasFolder(name)) return;
    for (const [path, { size }] of scanFolder(this.#path()).files)
      if (!path.startsWith('.')) this.#sizes.set(path, size);
  }

  /** The files that the input does not name, those nearest the top first. */
  listing(shown: Shown): JsonObject {
    const files = [...this.#sizes]
      .map(([path, size]) => ({ path, size }))
      .filter(({ path }) => !shown.hasTogether([path]));
    return {
      folder: files.slice(0, MOST_LISTED),
      more_files: files.length > MOST_LISTED ? files.length - MOST_LISTED : undefined,
    };
  }

  /** The text of the agent's notes, unless it is longer than `room` bytes. */
  async notes(room: number): Promise<string | undefined> {
    if ((this.#sizes.get(NOTES_FILE) ?? Infinity) > room) return undefined;
    return (await this.#read(NOTES_FILE))?.toString();
  }

  /** A file that was handed in, with its path if the folder still has those very bytes. */
  async locate(file: DealEvents['deal.file']): Promise<{ filename: string; path?: string }> {
    const { filename } = file;
    for (const [path, size] of this.#sizes) {
      const bytes = size === file.size ? await this.#read(path) : undefined;
      if (bytes && sha256(bytes) === file.sha256) return { filename, path };
    }
    return { filename };
  }

  /** Undefined when it cannot be written, as when the model has put something in its place. */
  async writeOverflow(file: string, text: string): Promise<string | undefined> {
    try {
      const { absolute } = await resolveInside(this.#path(), file);
      await mkdir(dirname(absolute), { recursive: true });
      await writeFile(absolute, text);
      this.holdsOverflow = true;
      return file;
    } catch (error) {
      logFault('Saving what did not fit a prompt', error);
      return undefined;
    }
  }

  #read(path: string): Promise<Buffer | undefined> {
    return readFile(join(this.#path(), path)).catch(() => undefined);
  }
}
