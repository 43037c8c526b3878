import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import type { ChainFault, Verification } from '../../../src-shared/audit.ts';
import { codeOf } from '../../../src-shared/failure.ts';
import { sha256 } from '../../runtime/event-hash.ts';
import {
  ChainCheck,
  contentFault,
  fileOf,
  type Link,
  partsOf,
  payloadOf,
  type StoredChain,
} from './chain.ts';

const MOST_NOTES = 20;

/** Undefined when there is no such file. */
async function hashOfFile(path: string): Promise<string | undefined> {
  const hash = createHash('sha256');
  try {
    for await (const chunk of createReadStream(path)) hash.update(chunk as Buffer);
  } catch (error) {
    if (/^(ENOENT|ENOTDIR|EISDIR)$/.test(codeOf(error) ?? '')) return undefined;
    throw error;
  }
  return hash.digest('hex');
}

/** A run may go on editing its folder, so a difference there is a note and not a fault. */
async function workingCopyNotes(recorded: Map<string, string>): Promise<string[]> {
  const notes: string[] = [];
  for (const [path, hash] of recorded) {
    const now = await hashOfFile(path).catch(() => undefined);
    if (now !== undefined && now !== hash)
      notes.push(`The working copy ${path} differs from its last recorded version.`);
    if (notes.length === MOST_NOTES) break;
  }
  return notes;
}

/** Checks every event, every prompt part and every kept file of a journal. */
export async function verifyChain(chain: StoredChain): Promise<Verification> {
  const check = new ChainCheck();
  const parts = new Set<string>();
  const files = new Set<string>();
  const workingCopies = new Map<string, string>();

  function partFault(link: Link): ChainFault | undefined {
    for (const hash of partsOf(link)) {
      if (parts.has(hash)) continue;
      const text = chain.part(hash);
      if (text === undefined || sha256(text) !== hash)
        return contentFault(
          'prompt_part',
          text === undefined ? 'missing' : 'changed',
          link.seq,
          hash,
        );
      parts.add(hash);
    }
    return undefined;
  }

  async function fileFault(link: Link, hash: string): Promise<ChainFault | undefined> {
    const { folder, path, filename } = payloadOf(link);
    if (typeof folder === 'string' && typeof path === 'string')
      workingCopies.set(chain.pathOfWorkingCopy(folder, path), hash);
    const found = files.has(hash) ? hash : await hashOfFile(chain.pathOfFile(hash));
    if (found !== hash)
      return contentFault(
        'artifact',
        found ? 'changed' : 'missing',
        link.seq,
        `${String(path ?? filename)} (${hash})`,
      );
    files.add(hash);
    return undefined;
  }

  for (const link of chain.links()) {
    if (check.add(link)) {
      check.countMarks(link);
      const file = fileOf(link);
      const fault = file ? await fileFault(link, file) : partFault(link);
      if (fault) check.fail(fault);
    }
    if (check.isSettled) break;
  }
  const notes = await workingCopyNotes(workingCopies);
  return { ...check.finish(chain.head), parts: parts.size, artifacts: files.size, notes };
}
