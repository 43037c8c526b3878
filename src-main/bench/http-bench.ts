import { Failure, InputError } from '../../src-shared/failure.ts';
import type { JsonObject } from '../../src-shared/json.ts';
import { networkCause } from '../../src-shared/network-cause.ts';
import { USER_AGENT } from '../../src-shared/product.ts';
import { timeLimit } from '../system/abort.ts';
import { type Clock, systemClock } from '../system/clock.ts';
import { fetchThrough } from '../system/network/fetch.ts';
import {
  type Bench,
  BenchRefusal,
  type BenchReply,
  type BenchRequest,
  type Download,
  type FetchOptions,
  type Upload,
} from './bench.ts';
import { isApiPath, isPlainPath, mayCarryToken } from './paths.ts';
import { type Answer, ForeignPage, readAnswer, tooLarge } from './read-answer.ts';
import { toReply } from './replies.ts';

const MIB = 1024 * 1024;
const LARGEST_REPLY_BYTES = 16 * MIB;
const TIMEOUT_MS = 30_000;
/** A file that timed out is sent again whole, so a slow line must have time for all of it. */
const SLOWEST_MS_PER_MIB = 15_000;
const NO_SUCH_ROUTE = [404, 405, 410];

export interface HttpBenchOptions {
  baseUrl: string;
  /** Asked for at each call, so that a replaced token is used at once. */
  token?: () => Promise<string | undefined>;
  makerId?: () => string | undefined;
  clock?: Clock;
  /** Names the proxy. */
  env?: NodeJS.ProcessEnv;
}

interface Exchange extends Pick<BenchRequest, 'path' | 'query' | 'anonymous' | 'signal'> {
  method: string;
  headers: Record<string, string>;
  body?: string | ArrayBuffer;
  timeoutMs: number;
  maxBytes: number;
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

/** Stops at the first chunk that shows the body to be over the limit. */
async function readBody(response: Response, { path, maxBytes }: Exchange): Promise<Answer> {
  const { status, headers } = response;
  const declared = Number(headers.get('content-length'));
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
    size += chunk.length;
    if (size > maxBytes || declared > maxBytes)
      return { path, status, headers, bytes: chunks[0] ?? chunk, over: maxBytes };
    chunks.push(chunk);
  }
  return { path, status, headers, bytes: Buffer.concat(chunks) };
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
  // Each call has a limit of its own, and Node's would wake an idle process twice a second.
  const fetch = fetchThrough(options.env, { patient: true });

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
      return await readBody(response, call);
    } catch (error) {
      call.signal?.throwIfAborted();
      const why = limit.isUp() ? 'it timed out' : networkCause(error);
      const message = `The bench at ${host} did not answer: ${why}.`;
      throw new Failure('outage', 'bench_unreachable', message, { cause: error });
    } finally {
      limit.lift();
    }
  }

  async function send(request: BenchRequest): Promise<BenchReply> {
    const { method = 'GET', body, upload, idempotencyKey, ifNoneMatch, anonymous } = request;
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
    return readAnswer(answer, { host, now: clock.now(), anonymous, isConditional: !!ifNoneMatch });
  }

  async function fetchFile(path: string, options: FetchOptions): Promise<Download> {
    const { anonymous, accept = '*/*', maxBytes, timeoutMs, signal, filename } = options;
    const answer = await exchange({
      method: 'GET',
      path,
      anonymous,
      signal,
      headers: { Accept: accept },
      timeoutMs: timeoutMs ?? timeoutFor(anonymous ? 0 : (maxBytes ?? LARGEST_REPLY_BYTES)),
      maxBytes: maxBytes ?? LARGEST_REPLY_BYTES,
    });
    if (answer.status >= 300)
      throw new BenchRefusal(path, readAnswer(answer, { host, now: clock.now(), anonymous }));
    if (answer.over !== undefined) throw tooLarge(answer);
    const mediaType = answer.headers.get('content-type')?.split(';')[0]?.trim();
    if (mediaType === 'text/html' && filename && !/(^[^.]*|\.x?html?)$/i.test(filename))
      throw new ForeignPage(host, answer.status);
    return { bytes: answer.bytes, mediaType: mediaType || 'application/octet-stream' };
  }

  /**
   * The bench answers a route that it lacks with a page, just as a server in front of it does in an
   * outage. So a page is believed only if it comes again after the bench itself has answered.
   */
  async function unlessMissing<Result>(
    call: () => Promise<Result>,
    saysMissing: (status: number) => boolean,
    { anonymous, signal }: Pick<BenchRequest, 'anonymous' | 'signal'>,
  ): Promise<Result | ForeignPage> {
    const attempt = (): Promise<Result | ForeignPage> =>
      call().catch((error: unknown) => {
        if (error instanceof ForeignPage && !error.retryAt && saysMissing(error.status))
          return error;
        throw error;
      });
    const first = await attempt();
    if (!(first instanceof ForeignPage)) return first;
    await send({ path: anonymous ? '/api/bench/protocol' : '/api/bench/me', anonymous, signal });
    return attempt();
  }

  return {
    baseUrl,

    async request(request) {
      if (!request.mayBeMissing) return send(request);
      const saysMissing = (status: number): boolean => NO_SUCH_ROUTE.includes(status);
      const reply = await unlessMissing(() => send(request), saysMissing, request);
      return reply instanceof ForeignPage ? toReply(reply.status, {}) : reply;
    },

    async download(path, options = {}) {
      if (!options.anonymous && !isApiPath(path)) throw refusedPath(path);
      const file = await unlessMissing(
        () => fetchFile(path, options),
        () => true,
        options,
      );
      if (!(file instanceof ForeignPage)) return file;
      const { status, message: sentence } = file;
      const code = status >= 300 && status < 400 ? 'redirect_refused' : 'http_error';
      throw new BenchRefusal(path, { ok: false, status, body: {}, code, sentence });
    },
  };
}
