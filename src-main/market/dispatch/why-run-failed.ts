import type { RunResult } from '../../../src-shared/run.ts';
import { text } from '../../bench/wire.ts';

export function whyRunFailed({ result }: Pick<RunResult, 'result'>): string {
  const { reason, error } = result ?? {};
  // `error` is a rail's sentence, or else a code that adds nothing to the reason.
  const detail = /\s/.test(text(error) ?? '') ? `: ${text(error)}` : '';
  return `${text(reason) ?? 'The run ended without a result'}${detail}`;
}
