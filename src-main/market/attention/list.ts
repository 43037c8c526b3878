import { z } from 'zod';
import { Failure } from '../../../src-shared/failure.ts';
import { rows } from '../../../src-shared/json.ts';
import { readBench } from '../../bench/bench.ts';
import type { SourceContext } from '../work.ts';
import { type Entry, toEntry } from './kind.ts';
import { ATTENTION_PATH } from './paths.ts';

const ANSWER_WITHIN_MS = 30_000;

const attentionList = z.object({ attention: z.array(z.unknown()) });

/** The whole current list. The bench holds the call for up to `wait` seconds while it is empty. */
export async function readAttention(
  { bench }: SourceContext,
  wait: number,
  signal: AbortSignal,
): Promise<Entry[]> {
  const timeoutMs = wait * 1000 + ANSWER_WITHIN_MS;
  const request = { path: ATTENTION_PATH, query: { wait }, mayBeMissing: true, timeoutMs, signal };
  return rows((await readBench(bench, request, attentionList)).attention).map(toEntry);
}

/** A field without which one piece of work cannot be done. */
export function needed(value: string | null | undefined, field: string, where: string): string {
  if (value) return value;
  throw new Failure(
    'attempt',
    'bench_reply_unusable',
    `The bench's ${where} has no usable ${field}.`,
  );
}
