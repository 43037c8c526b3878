// Decides whether what came back over HTTP is the bench's own word, and what that word is.
import { Failure } from '../../src-shared/failure.ts';
import { isObject, type JsonObject, parseJson } from '../../src-shared/json.ts';
import { type BenchReply, UnreadableReply } from './bench.ts';
import { retryTime, toReply } from './replies.ts';

const MIB = 1024 * 1024;
const DEEPEST_REPLY = 100;
const IN_PROGRESS_WAIT_MS = 10_000;

/** Each of the bench's error shapes has one of these. A gateway's JSON has only a `message`. */
const REFUSAL_KEYS = ['ok', 'error', 'code', 'rej', 'rejection', 'problems', 'closed'];
/** These judge what a request says, so in JSON of any shape they are the bench's. */
const VERDICTS = [400, 409, 410, 422];

export interface Answer {
  path: string;
  status: number;
  headers: Headers;
  /** Only the start of a body that is over the limit. */
  bytes: Uint8Array;
  /** The limit in bytes, if the body is over it. */
  over?: number;
}

export interface Reading {
  host: string;
  now: number;
  anonymous?: boolean;
  /** True when the request named an ETag, without which a 304 means nothing. */
  isConditional?: boolean;
}

/** A page that a server in front of the bench may have sent. It says nothing of what the bench did. */
export class ForeignPage extends Failure {
  readonly status: number;

  constructor(host: string, status: number, retryAt?: number) {
    const what =
      status >= 300 && status < 400
        ? `a redirect (${status}), which is never followed. If that lasts, check toll_bench.base_url`
        : `a page (${status}) that is not JSON of its own, as a server in front of it may`;
    super('outage', 'bench_unreachable', `The bench at ${host} answered with ${what}.`, {
      retryAt,
    });
    this.status = status;
  }
}

export function tokenRejected(): Failure {
  return new Failure(
    'needs-owner',
    'token_rejected',
    "The bench refused this agent's token. Check the agent on the bench's site, then paste a valid token in Settings.",
  );
}

export function tooLarge({ path, status, over = 0 }: Answer): UnreadableReply {
  const limit = over < MIB ? `${over} bytes` : `${Math.floor(over / MIB)} MiB`;
  const message = `The bench's reply to ${path} is over ${limit}, so it was not read.`;
  return new UnreadableReply('bench_reply_too_large', message, status);
}

/** Counted on the text, since whatever walks a deeper value would run out of stack. */
function isTooDeep(json: string): boolean {
  let depth = 0;
  let isInString = false;
  for (let at = 0; at < json.length && depth <= DEEPEST_REPLY; at += 1) {
    const letter = json[at];
    if (letter === '"') isInString = !isInString;
    else if (isInString) at += letter === '\\' ? 1 : 0;
    else if (letter === '[' || letter === '{') depth += 1;
    else if (letter === ']' || letter === '}') depth -= 1;
  }
  return depth > DEEPEST_REPLY;
}

/** Undefined for a body that is not a JSON object. */
function objectIn(answer: Answer): JsonObject | UnreadableReply | undefined {
  const text = new TextDecoder().decode(answer.bytes).trim();
  if (!text.startsWith('{')) return undefined;
  if (answer.over !== undefined) return tooLarge(answer);
  if (isTooDeep(text)) {
    const message = `The bench's reply to ${answer.path} is nested over ${DEEPEST_REPLY} deep, so it was not read.`;
    return new UnreadableReply('bench_reply_too_deep', message, answer.status);
  }
  const value = parseJson(text);
  return isObject(value) ? value : undefined;
}

function isOwn(status: number, body: JsonObject): boolean {
  return status < 300 || VERDICTS.includes(status) || REFUSAL_KEYS.some((key) => key in body);
}

/** Returns what the bench itself said, refusals included. Anything else is thrown. */
export function readAnswer(answer: Answer, reading: Reading): BenchReply {
  const { status, headers } = answer;
  const { host, now } = reading;
  if (status === 204 || (status === 304 && reading.isConditional)) return toReply(status, {});
  const found = objectIn(answer);
  const body = found instanceof UnreadableReply ? undefined : found;
  const retryAt = retryTime(headers.get('retry-after'), body ?? {}, now);
  if (status === 408 || status === 429 || status >= 500) {
    const [code, what] =
      status === 429
        ? ['bench_rate_limited', 'asked for fewer requests']
        : ['bench_unavailable', `is not available (${status})`];
    throw new Failure('outage', code, `The bench at ${host} ${what}.`, { retryAt });
  }
  if (!found || (status >= 300 && status < 400)) throw new ForeignPage(host, status, retryAt);
  if (status === 401 && !reading.anonymous) throw tokenRejected();
  if (found instanceof UnreadableReply) throw found;
  if (!isOwn(status, found)) throw new ForeignPage(host, status, retryAt);

  const reply = toReply(status, found);
  if (status === 409 && reply.code === 'answer_in_progress')
    throw new Failure('outage', reply.code, 'The bench is still handling this answer.', {
      retryAt: retryAt ?? now + IN_PROGRESS_WAIT_MS,
    });
  const etag = headers.get('etag');
  return etag ? { ...reply, etag } : reply;
}
