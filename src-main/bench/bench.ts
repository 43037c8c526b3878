import type { z } from 'zod';
import { Failure } from '../../src-shared/failure.ts';
import type { JsonObject } from '../../src-shared/json.ts';

export type HttpMethod = 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';

/** A `multipart/form-data` body: one part named `file`, and plain fields. */
export interface Upload {
  filename: string;
  mediaType: string;
  bytes: Uint8Array;
  fields: Record<string, string>;
}

export interface BenchRequest {
  /** Defaults to GET. */
  method?: HttpMethod;
  /** From the bench's root, with no query. Build one that holds ids with `apiPath`. */
  path: string;
  query?: Record<string, string | number | boolean | undefined>;
  /** Any other method than GET sends `{}` when there is neither a body nor an upload. */
  body?: JsonObject;
  upload?: Upload;
  idempotencyKey?: string;
  /** Sends no token, which allows any path on the bench's origin. */
  anonymous?: boolean;
  ifNoneMatch?: string;
  /**
   * For a route that a bench may lack, and a call that is harmless to repeat: a lasting 404 page is
   * then a reply with the code `http_error`, and no outage.
   */
  mayBeMissing?: boolean;
  /** Defaults to 30 seconds, and more for a large upload. */
  timeoutMs?: number;
  signal?: AbortSignal;
}

/** What the bench said, refusals included. */
export interface BenchReply {
  /** True for a 2xx whose body does not say `ok: false`. */
  ok: boolean;
  status: number;
  /** The whole body; `{}` when there was none. */
  body: JsonObject;
  /** A refusal's code and sentence, whichever of the bench's error shapes held them; else empty. */
  code: string;
  sentence: string;
  etag?: string;
}

export interface FetchOptions {
  anonymous?: boolean;
  /** Defaults to 16 MiB. */
  maxBytes?: number;
  /** The `Accept` header. Defaults to anything. */
  accept?: string;
  /** The file's name, by which a web page that comes in its place is known. */
  filename?: string;
  timeoutMs?: number;
  signal?: AbortSignal;
}

export interface Download {
  bytes: Uint8Array;
  mediaType: string;
}

/**
 * The bench provider contract, which `toll_bench.module` may implement. A provider never retries.
 * It throws a `Failure`: an `outage` for no answer, 408, 429, 5xx and whatever is not the bench's
 * own JSON, with `retryAt` when the bench named a time; `needs-owner` for a missing or refused token;
 * `attempt` for a path that it will not call or a reply that is too large or too deep. When `signal`
 * aborts it throws the signal's reason.
 */
export interface Bench {
  readonly baseUrl: string;
  /** Any other refusal is returned, not thrown. */
  request(request: BenchRequest): Promise<BenchReply>;
  /** The raw bytes of a file or a public document. A refusal is thrown, as a `BenchRefusal`. */
  download(path: string, options?: FetchOptions): Promise<Download>;
}

/** A refusal of a call that had to succeed. */
export class BenchRefusal extends Failure {
  readonly reply: BenchReply;

  constructor(path: string, reply: BenchReply) {
    super('attempt', reply.code, `The bench refused ${path}: ${reply.sentence}`);
    this.reply = reply;
  }
}

/** The bench answered, but past our limits. Only its status is known. */
export class UnreadableReply extends Failure {
  readonly status: number;

  constructor(code: string, message: string, status: number) {
    super('attempt', code, message);
    this.status = status;
  }
}

/** True for an outage of the bench, as against one of the model or of this machine. */
export function isBenchOutage({ kind, code }: { kind: string; code?: string }): boolean {
  return kind === 'outage' && /^(bench_|answer_in_progress$)/.test(code ?? '');
}

/** The fields that we act on. A reply that lacks one fails with a message that names it. */
export function parseReply<Schema extends z.ZodType>(
  schema: Schema,
  body: unknown,
  path: string,
): z.output<Schema> {
  const parsed = schema.safeParse(body);
  if (parsed.success) return parsed.data;
  const fields = new Set(parsed.error.issues.map((issue) => issue.path.join('.') || 'body'));
  throw new Failure(
    'attempt',
    'bench_reply_unusable',
    `The bench's reply to ${path} has no usable ${[...fields].slice(0, 5).join(', ')}.`,
  );
}

/** A call that has to succeed and to fit `schema`. */
export async function readBench<Schema extends z.ZodType>(
  bench: Bench,
  request: BenchRequest,
  schema: Schema,
): Promise<z.output<Schema>> {
  const reply = await bench.request(request);
  if (!reply.ok) throw new BenchRefusal(request.path, reply);
  return parseReply(schema, reply.body, request.path);
}

/** A public text, such as the guide, fetched from the bench's origin without the token. */
export async function readPublicText(
  bench: Bench,
  path: string,
  options: FetchOptions = {},
): Promise<string> {
  const { bytes } = await bench.download(path, {
    accept: 'text/plain',
    ...options,
    anonymous: true,
  });
  return new TextDecoder().decode(bytes);
}
