// Calls to an address of the owner's. It is a secret, so no error repeats more than its host.
import { codeOf, Failure, InputError } from '../../src-shared/failure.ts';
import type { Machine } from '../core/machine.ts';
import { processRedactor } from '../runtime/redactor.ts';
import { fetchThrough } from '../system/network/fetch.ts';
import { loginOf, ProxyError } from '../system/network/proxy.ts';

const TIME_LIMIT_MS = 15_000;
const LONGEST_NAMED_WAIT_MS = 3_600_000;

export interface Call {
  url: URL;
  method?: string;
  headers?: Record<string, string>;
  body?: string;
}

export function parseAddress(typed: string, example: string): URL {
  const url = URL.parse(typed.trim());
  if (!url || !/^https?:$/.test(url.protocol))
    throw new InputError('bad_address', `That is no web address. It should look like ${example}`);
  processRedactor.learn('address', url.href);
  return url;
}

function adviceFor(status: number): string {
  if (status >= 300 && status < 400) return ' Give the address that it redirects to.';
  return status < 500 && status !== 429 ? ' Check the address, or make a new one.' : '';
}

/** Throws an outage unless the answer is a success. A login in the address is sent as Basic. */
export async function callAddress(
  { env, clock }: Machine,
  { url, headers, ...call }: Call,
  stop?: AbortSignal,
): Promise<void> {
  const login = loginOf(url);
  const bare = Object.assign(new URL(url), { username: '', password: '' });
  const response = await fetchThrough(env)(bare, {
    ...call,
    headers: {
      ...headers,
      ...(login && { authorization: `Basic ${Buffer.from(login).toString('base64')}` }),
    },
    redirect: 'manual',
    signal: AbortSignal.any([AbortSignal.timeout(TIME_LIMIT_MS), ...(stop ? [stop] : [])]),
  }).catch((error: Error) => {
    stop?.throwIfAborted();
    const cause = error.cause ?? error;
    const why = cause instanceof ProxyError ? cause.message : (codeOf(cause) ?? 'no answer');
    throw new Failure('outage', 'address_unreachable', `${url.host} cannot be reached (${why}).`);
  });
  await response.body?.cancel();
  if (response.ok) return;
  const waitMs = Math.min(
    Number(response.headers.get('retry-after')) * 1000,
    LONGEST_NAMED_WAIT_MS,
  );
  const message = `${url.host} answered ${response.status}.${adviceFor(response.status)}`;
  const retryAt = waitMs > 0 ? clock.now() + waitMs : undefined;
  throw new Failure('outage', 'address_refused', message, { retryAt });
}
