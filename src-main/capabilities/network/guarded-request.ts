import { codeOf, InputError } from '../../../src-shared/failure.ts';
import { timeLimit, untilAborted } from '../../system/abort.ts';
import { agentFor, fetchWith } from '../../system/network/fetch.ts';
import { type AddressGuard, endpointOf, guardedRoute, parseWebUrl } from './address-guard.ts';

export interface WebRequest {
  method: string;
  url: URL;
  /** With names in lower case. */
  headers: Record<string, string>;
  body?: string;
}

export interface RequestRules {
  guard: AddressGuard;
  /** For the whole exchange, redirects included. */
  timeoutMs: number;
  /** Counted after decompression. */
  maxBytes: number;
  signal: AbortSignal;
  /** Hands back a redirect to another origin instead of following it. */
  holdsSecret?: boolean;
  /** Throws to refuse a hop. */
  checkHop?(url: URL): void;
}

export interface WebReply {
  url: URL;
  status: number;
  contentType: string;
  bytes: Buffer;
  /** Where a redirect that was not followed leads. */
  location?: string;
}

const MOST_REDIRECTS = 8;
const REDIRECTS = [301, 302, 303, 307, 308];
const HEADERS_FOR_ANY_HOST = ['accept', 'accept-language', 'content-type', 'user-agent'];
const USER_AGENT = 'Mozilla/5.0 (compatible; toll-harness-desktop)';

/** The encoding that a Content-Type header names. */
export function charsetOf(contentType: string): string | undefined {
  return /charset=["']?([\w-]+)/i.exec(contentType)?.[1];
}

async function readUpTo(body: AsyncIterable<Uint8Array>, maxBytes: number): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body) {
    size += chunk.length;
    if (size > maxBytes) {
      const limit = maxBytes.toLocaleString('en-US');
      throw new InputError('too-large', `The response is over the limit of ${limit} bytes.`);
    }
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

async function sendOnce(request: WebRequest, rules: RequestRules): Promise<WebReply> {
  const { url, method, headers, body } = request;
  rules.checkHop?.(url);
  const route = await untilAborted(guardedRoute(rules.guard, endpointOf(url)), rules.signal);
  const dispatcher = await agentFor(route);
  try {
    const response = await fetchWith(dispatcher, url, {
      method,
      headers: { 'user-agent': USER_AGENT, ...headers },
      body,
      redirect: 'manual',
      signal: rules.signal,
    });
    const { status } = response;
    const contentType = response.headers.get('content-type') ?? '';
    const location = REDIRECTS.includes(status) ? response.headers.get('location') : null;
    if (location) return { url, status, contentType, bytes: Buffer.alloc(0), location };
    const bytes = response.body
      ? await readUpTo(response.body as AsyncIterable<Uint8Array>, rules.maxBytes)
      : Buffer.alloc(0);
    return { url, status, contentType, bytes };
  } finally {
    await dispatcher.destroy();
  }
}

function redirected(request: WebRequest, status: number, url: URL): WebRequest {
  const sameOrigin = url.origin === request.url.origin;
  const headers = Object.fromEntries(
    Object.entries(request.headers).filter(
      ([name]) => sameOrigin || HEADERS_FOR_ANY_HOST.includes(name),
    ),
  );
  const becomesGet =
    status === 303 ? request.method !== 'HEAD' : status < 303 && request.method === 'POST';
  return becomesGet ? { method: 'GET', url, headers } : { ...request, url, headers };
}

async function follow(first: WebRequest, rules: RequestRules): Promise<WebReply> {
  let request = first;
  for (let hop = 0; hop <= MOST_REDIRECTS; hop += 1) {
    const reply = await sendOnce(request, rules);
    if (reply.location === undefined) return reply;
    const next = parseWebUrl(reply.location, request.url);
    if (rules.holdsSecret && next.origin !== request.url.origin) return reply;
    request = redirected(request, reply.status, next);
  }
  throw new InputError('redirect-loop', `The server redirected more than ${MOST_REDIRECTS} times.`);
}

/** Connects only to addresses that the guard passed, on every hop. */
export async function sendGuarded(request: WebRequest, rules: RequestRules): Promise<WebReply> {
  const deadline = timeLimit(rules.timeoutMs, rules.signal);
  try {
    return await follow(request, { ...rules, signal: deadline.signal });
  } catch (error) {
    rules.signal.throwIfAborted();
    if (error instanceof InputError) throw error;
    const { hostname } = request.url;
    if (deadline.isUp())
      throw new InputError('timeout', `${hostname} took longer than ${rules.timeoutMs / 1000} s.`);
    // Only the code is told: the text of a network error can quote a header or the URL.
    const code =
      codeOf(error instanceof Error ? (error.cause ?? error) : undefined) ?? 'invalid request';
    throw new InputError('request-failed', `The request to ${hostname} failed (${code}).`);
  } finally {
    deadline.lift();
  }
}
