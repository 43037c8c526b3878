import { Failure, InputError } from '../../src-shared/failure.ts';
import { isObject, type JsonObject, parseJson } from '../../src-shared/json.ts';
import { networkCause } from '../../src-shared/network-cause.ts';
import { USER_AGENT } from '../../src-shared/product.ts';
import { timeLimit } from '../system/abort.ts';
import { type Clock, systemClock } from '../system/clock.ts';
import {
  type Bench,
  BenchRefusal,
  type BenchReply,
  type BenchRequest,
  type Upload,
} from './bench.ts';
import { isApiPath, isPlainPath, mayCarryToken } from './paths.ts';
import { retryTime, toReply } from './replies.ts';

const MIB = 1024 * 1024;
const LARGEST_REPLY_BYTES = 16 * MIB;
const TIMEOUT_MS = 30_000;
/** A file that timed out is sent again whole, so a slow line must have time for all of it. */
const SLOWEST_MS_PER_MIB = 15_000;
const IN_PROGRESS_WAIT_MS = 10_000;

export interface HttpBenchOptions {
  baseUrl: string;
  /** Asked for at each call, so that a replaced token is used at once. */
  token?: () => Promise<string | undefined>;
  makerId?: () => string | undefined;
  clock?: Clock;
}

interface Exchange extends Pick<BenchRequest, 'path' | 'query' | 'anonymous' | 'signal'> {
  method: string;
  headers: Record<string, string>;
  body?: string | ArrayBuffer;
  timeoutMs: number;
  maxBytes: number;
}

interface Answer {
  status: number;
  headers: Headers;
  bytes: Uint8Array;
}

function timeoutFor(fileBytes = 0): number {
  return TIMEOUT_MS + Math.floor(fileBytes / MIB) * SLOWEST_MS_PER_MIB;
}

function checkedBaseUrl(baseUrl: string): string {
  const url = URL.parse(baseUrl);
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.search && !url.hash)
    return url.href.replace(/\/+$/, '');
  throw new InputError(
    'bench_url_invalid',
    'toll_bench.base_url is not a plain web address. Write it like https://bookofhouses.com.',
  );
}

interface Content {
  type: string;
  body: string | ArrayBuffer;
}

/** Encoded ahead: `fetch`, stopped while it encodes a form, rejects where nothing can catch it. */
async function toMultipart({ filename, mediaType, bytes, fields }: Upload): Promise<Content> {
  const form = new FormData();
  for (const [name, value] of Object.entries(fields)) form.set(name, value);
  const file = new Blob([new Uint8Array(bytes)], { type: mediaType });
  form.set('file', file, filename.replace(/["\\\r\n]/g, '_'));
  const encoded = new Response(form);
  return { type: encoded.headers.get('content-type') ?? '', body: await encoded.arrayBuffer() };
}

function toJson(method: string, body: JsonObject = {}): Content | undefined {
  return method === 'GET' ? undefined : { type: 'application/json', body: JSON.stringify(body) };
}

async function readBody(response: Response, { path, maxBytes }: Exchange): Promise<Uint8Array> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
    size += chunk.length;
    if (size > maxBytes) {
      const limit = maxBytes < MIB ? `${maxBytes} bytes` : `${Math.floor(maxBytes / MIB)} MiB`;
      throw new Failure(
        'attempt',
        'bench_reply_too_large',
        `The bench's reply to ${path} is over ${limit}, so it was not read.`,
      );
    }
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** Undefined for a body that is not a JSON object. */
function objectIn(bytes: Uint8Array): JsonObject | undefined {
  const text = new TextDecoder().decode(bytes).trim();
  const value = text === '' ? {} : parseJson(text);
  return isObject(value) ? value : undefined;
}

function refusedPath(path: string): Failure {
  return new Failure(
    'attempt',
    'bench_path_refused',
    `${JSON.stringify(path.slice(0, 200))} is not a plain path of the bench's API, so it was not called.`,
  );
}

/** The bench over HTTP. The token goes only to its API paths, and no redirect is followed. */
export function createHttpBench(options: HttpBenchOptions): Bench {
  const baseUrl = checkedBaseUrl(options.baseUrl);
  const { host } = new URL(baseUrl);
  const clock = options.clock ?? systemClock;

  async function credentials(): Promise<Record<string, string>> {
    const token = (await options.token?.())?.trim();
    if (!token || !/^[\x21-\x7e]+$/.test(token))
      throw new Failure(
        'needs-owner',
        'token_missing',
        'This agent has no usable bench token. Paste its token in Settings, or run `toll-harness init --resume` in its folder.',
      );
    const makerId = options.makerId?.();
    return { Authorization: `Bearer ${token}`, ...(makerId && { 'X-Maker-Id': makerId }) };
  }

  async function exchange(call: Exchange): Promise<Answer> {
    if (!(call.anonymous ? isPlainPath : mayCarryToken)(call.path)) throw refusedPath(call.path);
    const url = new URL(baseUrl + call.path);
    for (const [name, value] of Object.entries(call.query ?? {}))
      if (value !== undefined) url.searchParams.set(name, String(value));
    const headers = {
      'User-Agent': USER_AGENT,
      ...call.headers,
      ...(!call.anonymous && (await credentials())),
    };
    const limit = timeLimit(call.timeoutMs, call.signal);
    try {
      const response = await fetch(url, {
        method: call.method,
        headers,
        body: call.body,
        redirect: 'manual',
        signal: limit.signal,
      });
      const bytes = await readBody(response, call);
      return { status: response.status, headers: response.headers, bytes };
    } catch (error) {
      call.signal?.throwIfAborted();
      if (error instanceof Failure) throw error;
      const why = limit.isUp() ? 'it timed out' : networkCause(error);
      const message = `The bench at ${host} did not answer: ${why}.`;
      throw new Failure('outage', 'bench_unreachable', message, { cause: error });
    } finally {
      limit.lift();
    }
  }

  /** Throws the answers that suspend work, and returns the rest. */
  function judge({ status, headers, bytes }: Answer, anonymous = false): BenchReply {
    const body = objectIn(bytes);
    if (!body && status < 300)
      throw new Failure(
        'outage',
        'bench_unreachable',
        `The bench at ${host} answered with something that is not JSON.`,
      );
    const reply = toReply(status, body ?? {});
    const retryAt = retryTime(headers.get('retry-after'), reply.body, clock.now());
    if (status === 408 || status === 429 || status >= 500) {
      const [code, what] =
        status === 429
          ? ['bench_rate_limited', 'asked for fewer requests']
          : ['bench_unavailable', `is not available (${status})`];
      throw new Failure('outage', code, `The bench at ${host} ${what}.`, { retryAt });
    }
    if (status === 409 && reply.code === 'answer_in_progress')
      throw new Failure('outage', reply.code, 'The bench is still handling this answer.', {
        retryAt: retryAt ?? clock.now() + IN_PROGRESS_WAIT_MS,
      });
    if (status === 401 && !anonymous) throw tokenRejected();
    if (status >= 300 && status < 400 && status !== 304) {
      const sentence =
        'It answered with a redirect, which is never followed. Check toll_bench.base_url.';
      return { ...reply, code: 'redirect_refused', sentence };
    }
    const etag = headers.get('etag');
    return etag ? { ...reply, etag } : reply;
  }

  return {
    baseUrl,

    async request({ method = 'GET', body, upload, idempotencyKey, ifNoneMatch, ...request }) {
      const content = upload ? await toMultipart(upload) : toJson(method, body);
      const answer = await exchange({
        ...request,
        method,
        headers: {
          Accept: 'application/json',
          ...(content && { 'Content-Type': content.type }),
          ...(idempotencyKey && { 'Idempotency-Key': idempotencyKey }),
          ...(ifNoneMatch && { 'If-None-Match': ifNoneMatch }),
        },
        body: content?.body,
        timeoutMs: request.timeoutMs ?? timeoutFor(upload?.bytes.length),
        maxBytes: LARGEST_REPLY_BYTES,
      });
      return judge(answer, request.anonymous);
    },

    async download(path, { anonymous, accept = '*/*', maxBytes, timeoutMs, signal } = {}) {
      if (!anonymous && !isApiPath(path)) throw refusedPath(path);
      const answer = await exchange({
        method: 'GET',
        path,
        anonymous,
        signal,
        headers: { Accept: accept },
        timeoutMs: timeoutMs ?? timeoutFor(anonymous ? 0 : (maxBytes ?? LARGEST_REPLY_BYTES)),
        maxBytes: maxBytes ?? LARGEST_REPLY_BYTES,
      });
      if (answer.status >= 300) throw new BenchRefusal(path, judge(answer, anonymous));
      const mediaType = answer.headers.get('content-type')?.split(';')[0]?.trim();
      return { bytes: answer.bytes, mediaType: mediaType || 'application/octet-stream' };
    },
  };
}

export function tokenRejected(): Failure {
  return new Failure(
    'needs-owner',
    'token_rejected',
    "The bench refused this agent's token. Check the agent on the bench's site, then paste a valid token in Settings.",
  );
}
