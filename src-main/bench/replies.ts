import { STATUS_CODES } from 'node:http';
import { type JsonObject, list, object } from '../../src-shared/json.ts';
import type { BenchReply } from './bench.ts';

/** No longer wait is obeyed, so that one wrong header cannot outlast a deal. */
export const LONGEST_WAIT_MS = 3_600_000;

export function firstText(...values: unknown[]): string | undefined {
  return values.find((value): value is string => typeof value === 'string' && value !== '');
}

/** Reads a reply of any of the bench's shapes, in which `error` may be the code or the sentence. */
export function toReply(status: number, body: JsonObject): BenchReply {
  const ok = status >= 200 && status < 300 && body.ok !== false;
  if (ok) return { ok, status, body, code: '', sentence: '' };
  const rejection = object(body.rejection);
  const problem = object(list(body.problems)[0]);
  const errorIsSentence = firstText(body.code) !== undefined || /\s/.test(String(body.error));
  const [errorCode, errorSentence] = errorIsSentence ? [null, body.error] : [body.error, null];
  return {
    ok,
    status,
    body,
    code:
      firstText(body.code, errorCode, body.rej, rejection.code, problem.code) ??
      (Object.keys(body).length > 0 ? 'refused' : 'http_error'),
    sentence:
      firstText(
        body.message,
        body.detail,
        errorSentence,
        problem.message,
        problem.detail,
        problem.rule,
        problem.say,
      ) ?? (status < 300 ? 'It gave no reason.' : `${status} ${STATUS_CODES[status] ?? 'error'}`),
  };
}

/** When the bench asked to be called again, in epoch milliseconds and at most an hour away. */
export function retryTime(
  header: string | null,
  body: JsonObject,
  now: number,
): number | undefined {
  for (const value of [header, body.retry_after_seconds, body.retry_after]) {
    if (typeof value !== 'number' && (typeof value !== 'string' || value.trim() === '')) continue;
    const seconds = Number.isNaN(Number(value))
      ? (Date.parse(String(value)) - now) / 1000
      : Number(value);
    if (Number.isNaN(seconds)) continue;
    return now + Math.min(Math.max(seconds, 0) * 1000, LONGEST_WAIT_MS);
  }
  return undefined;
}
