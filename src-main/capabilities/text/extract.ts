import { once } from 'node:events';
import { extname } from 'node:path';
import { Worker } from 'node:worker_threads';
import { InputError } from '../../../src-shared/failure.ts';
import { timeLimit } from '../../runtime/abort.ts';

export type ExtractJob =
  /** With a `url` its links are kept. */
  | { format: 'html'; html: string; url?: string; mainContent?: boolean }
  | { format: 'pdf'; bytes: Uint8Array };

export interface Extracted {
  title?: string;
  /** A PDF's pages; HTML has one. */
  pages: string[];
  /** True when what surrounds an article was left out. */
  trimmed?: boolean;
}

export type ExtractReply = { extracted: Extracted } | { problem: string };

const THREAD = new URL(`./extract-thread${extname(import.meta.url)}`, import.meta.url);
const TIME_LIMIT_MS = 60_000;

export function isPdf(bytes: Buffer): boolean {
  return bytes.subarray(0, 5).toString() === '%PDF-';
}

/** Parses on a thread of its own, so a huge or hostile file can neither stall nor exhaust the app. */
export async function extractText(job: ExtractJob, signal: AbortSignal): Promise<Extracted> {
  signal.throwIfAborted();
  const thread = new Worker(THREAD, {
    workerData: job,
    env: {},
    execArgv: [],
    resourceLimits: { maxOldGenerationSizeMb: 1024 },
  });
  const deadline = timeLimit(TIME_LIMIT_MS, signal);
  let reply: ExtractReply;
  try {
    [reply] = (await once(thread, 'message', { signal: deadline.signal })) as [ExtractReply];
  } catch (error) {
    signal.throwIfAborted();
    if (!deadline.isUp()) throw error;
    reply = { problem: 'It took more than a minute to read.' };
  } finally {
    deadline.lift();
    await thread.on('error', () => undefined).terminate();
  }
  if ('problem' in reply) throw new InputError('unreadable', reply.problem);
  return reply.extracted;
}
