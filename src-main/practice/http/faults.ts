/** Ways for the bench to misbehave on purpose. All are off until a test adds one. */
import type { Json } from '../refusal.ts';
import { isObject, MIB, sha256 } from '../values.ts';
import type { SeenRequest } from './dispatch.ts';
import { Reply } from './route.ts';

type Misbehaviour =
  // In place of the call, which then has no effect:
  | { kind: 'drop-request' }
  | { kind: 'rate-limit'; retryAfterSeconds?: number }
  | { kind: 'server-error'; status?: number }
  | { kind: 'unauthorized' }
  | { kind: 'redirect'; location: string }
  | { kind: 'reply'; status: number; body: Json | string; headers?: Record<string, string> }
  // After the call has taken effect:
  | { kind: 'drop-reply' }
  | { kind: 'cut-short' }
  | { kind: 'not-json' }
  | { kind: 'oversized' }
  | { kind: 'missing-field'; field: string }
  | { kind: 'rewrite'; rewrite(body: Json): Json | string }
  | { kind: 'hold-reply'; until: Promise<unknown> };

export type Fault = Misbehaviour & {
  method?: string;
  /** A part of the path, or a pattern. Absent: every call of an agent's. */
  path?: string | RegExp;
  /** How often it strikes. Absent: until it is removed. */
  times?: number;
  /** Strikes this share of the matching calls, in an order fixed by `seed`. */
  probability?: number;
  seed?: number;
};

export class Faults {
  readonly #active = new Set<{ fault: Fault; matched: number; struck: number }>();

  /** Returns the way to remove it. */
  add(fault: Fault): () => void {
    const entry = { fault, matched: 0, struck: 0 };
    this.#active.add(entry);
    return () => this.#active.delete(entry);
  }

  clear(): void {
    this.#active.clear();
  }

  /** The fault that strikes this request, if any. */
  take({ method, path }: SeenRequest): Fault | undefined {
    for (const entry of this.#active) {
      const { path: pattern = '', probability = 1, seed = 0, times = Infinity } = entry.fault;
      const matches =
        typeof pattern === 'string' ? path.includes(pattern) : path.search(pattern) >= 0;
      if (!matches || (entry.fault.method ?? method) !== method || entry.struck >= times) continue;
      entry.matched += 1;
      const draw = parseInt(sha256(`${seed}:${entry.matched}`).slice(0, 8), 16) / 2 ** 32;
      if (draw >= probability) continue;
      entry.struck += 1;
      return entry.fault;
    }
    return undefined;
  }
}

export function replyInstead(fault: Fault | undefined): Reply | null {
  switch (fault?.kind) {
    case 'drop-request':
      return new Reply(200, null);
    case 'rate-limit':
      return new Reply(
        429,
        { ok: false, error: 'rate_limited', message: 'Too many calls.' },
        { 'retry-after': String(fault.retryAfterSeconds ?? 1) },
      );
    case 'server-error':
      return new Reply(fault.status ?? 503, 'Service Unavailable');
    case 'unauthorized':
      return new Reply(401, {
        ok: false,
        error: 'unauthorized',
        message: 'The token was refused.',
      });
    case 'redirect':
      return new Reply(307, '', { location: fault.location });
    case 'reply':
      return new Reply(fault.status, fault.body, fault.headers);
    default:
      return null;
  }
}

function without(value: unknown, [key, ...rest]: string[]): unknown {
  if (Array.isArray(value)) return value.map((each) => without(each, [key ?? '', ...rest]));
  if (!isObject(value) || key === undefined) return value;
  const { [key]: inner, ...others } = value;
  return rest.length > 0 ? { ...others, [key]: without(inner, rest) } : others;
}

export async function spoil(fault: Fault | undefined, reply: Reply): Promise<Reply> {
  if (fault?.kind === 'hold-reply') await fault.until;
  if (fault?.kind === 'not-json')
    return new Reply(200, '<html>A proxy answered instead.</html>', {
      'content-type': 'text/html',
    });
  const { status, body, headers } = reply;
  if (!isObject(body) || Buffer.isBuffer(body)) return reply;
  if (fault?.kind === 'oversized')
    return new Reply(status, { ...body, padding: 'x'.repeat(17 * MIB) }, headers);
  if (fault?.kind === 'missing-field')
    return new Reply(status, without(body, fault.field.split('.')) as Json, headers);
  return fault?.kind === 'rewrite' ? new Reply(status, fault.rewrite(body), headers) : reply;
}
