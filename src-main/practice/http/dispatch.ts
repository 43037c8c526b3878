/** What every door has in common: auth, the body, idempotency keys, long polls and refusals. */
import type { HonoRequest } from 'hono';
import { applyDeadlines } from '../market/deadlines.ts';
import { Refusal, refuse, type Json } from '../refusal.ts';
import type { Market } from '../state/market.ts';
import { sniff, type IncomingFile } from '../steps/sniff.ts';
import { isObject, listOf, objectOf, sha256 } from '../values.ts';
import { nextCommit } from './next-commit.ts';
import { Reply, type Call, type Route } from './route.ts';

/** One request as the bench saw it, filled in while it is served. */
export interface SeenRequest {
  method: string;
  path: string;
  query: Record<string, string | undefined>;
  headers: Record<string, string>;
  body: Json;
  agentId: string | null;
  replayed: boolean;
  /** Null until it is answered; 0 if a fault cut the connection. */
  status: number | null;
  reply: Json | null;
  fault: string | null;
}

function authenticate(market: Market, request: HonoRequest): string {
  const token = /^Bearer (.+)$/.exec(request.header('authorization') ?? '')?.[1] ?? '';
  const agent = market.row<{ id: string }>(
    'SELECT id FROM agents WHERE token_hash = ?',
    sha256(token),
  );
  if (!agent) refuse(401, 'unauthorized', 'The Practice Bench does not know this token.');
  if ((request.header('x-maker-id') ?? agent.id) !== agent.id)
    refuse(403, 'maker_mismatch', 'X-Maker-Id names another agent than the token does.');
  return agent.id;
}

export async function readJson(request: HonoRequest): Promise<Json> {
  if (!request.header('content-type')?.startsWith('application/json'))
    refuse(
      415,
      'json_required',
      'Send Content-Type: application/json, and {} if there is nothing to say.',
    );
  const body: unknown = await request.json().catch(() => null);
  return isObject(body) ? body : refuse(400, 'invalid_json', 'The body must be one JSON object.');
}

async function readBody(
  route: Route,
  request: HonoRequest,
): Promise<{ body: Json; files: IncomingFile[] }> {
  if (route.method === 'GET') return { body: {}, files: [] };
  if (!request.header('content-type')?.startsWith('multipart/form-data'))
    return { body: await readJson(request), files: [] };
  const { file, ...body } = await request
    .parseBody()
    .catch(() => refuse(400, 'invalid_multipart', 'The form data could not be read.'));
  return {
    body,
    files:
      file instanceof File ? [await sniff(file.name, Buffer.from(await file.arrayBuffer()))] : [],
  };
}

export function refusalReply({ status, code, message, extra }: Refusal, route?: Route): Reply {
  if (code.startsWith('REJ-'))
    return new Reply(status, { ...extra, ok: false, rej: code, detail: message });
  return new Reply(status, {
    ...extra,
    ok: false,
    ...(route?.actRefusals ? { code, error: message } : { error: code, message }),
  });
}

/** The stored reply to a key, and the way to store one. Refusals are not stored, so their key stays usable. */
function keyedCall(
  route: Route,
  call: Call,
  seen: SeenRequest,
): { replay(): Reply | null; keep(reply: Reply): void } | null {
  if (!(route.keyed === true || route.keyed?.(call.body))) return null;
  const { market } = call;
  const key =
    call.header('idempotency-key') ||
    refuse(400, 'idempotency_key_required', 'This call needs an Idempotency-Key header.');
  const scope = seen.agentId ?? '';
  const hash = sha256(
    JSON.stringify([seen.path, call.body, call.files.map(({ bytes }) => bytes && sha256(bytes))]),
  );
  return {
    replay() {
      const first = market.row<{ request_hash: string; status: number; body: string }>(
        'SELECT * FROM replays WHERE scope = ? AND key = ?',
        scope,
        key,
      );
      if (!first) return null;
      if (first.request_hash !== hash)
        refuse(
          409,
          'idempotency_key_reused',
          'This Idempotency-Key was used for a different request.',
        );
      seen.replayed = true;
      return new Reply(first.status, JSON.parse(first.body) as Json);
    },
    keep({ status, body }) {
      market.run(
        'INSERT INTO replays VALUES (?, ?, ?, ?, ?)',
        scope,
        key,
        hash,
        status,
        JSON.stringify(route.replay?.(objectOf(body), market) ?? body),
      );
    },
  };
}

async function perform(route: Route, call: Call, seen: SeenRequest): Promise<Reply> {
  const { market } = call;
  const keyed = keyedCall(route, call, seen);
  const once = (work: () => Json | Reply): Reply =>
    market.transact(() => {
      const replayed = keyed?.replay();
      if (replayed) return replayed;
      const result = work();
      const reply = result instanceof Reply ? result : new Reply(route.status ?? 200, result);
      keyed?.keep(reply);
      return reply;
    });
  applyDeadlines(market);
  try {
    if (route.fetchFiles && !keyed?.replay())
      call.files = await route.fetchFiles(market, call.body);
    return once(() => route.handle(call));
  } catch (error) {
    const { recover } = route;
    if (!(error instanceof Refusal) || !recover) throw error;
    return once(() => recover(call, error));
  }
}

function holdSeconds({ hold }: Route, request: HonoRequest): number {
  if (!hold) return 0;
  const seconds = Number(request.query('wait') ?? 0);
  return seconds >= 0 && seconds <= hold.maxSeconds
    ? seconds
    : refuse(422, 'wait_invalid', `wait is 0 to ${hold.maxSeconds} seconds.`);
}

/** The agent's routes that a bare bench still has. The public record stays too. */
const BARE_ROUTES =
  /^\/api\/bench\/(me(\/(pings\/ack|items.*|log|terms\/accept))?|deals\/.*\{file_id\})$/;

/** A test stages a deal on a bare bench through the old routes, and says so with this header. */
export const STAGING_HEADER = 'x-practice-staging';

function isServed({ settings }: Market, route: Route, request: HonoRequest): boolean {
  if (route.line && !settings[route.line]) return false;
  if (!settings.bare || route.public || request.header(STAGING_HEADER)) return true;
  return BARE_ROUTES.test(route.path);
}

export async function dispatch(
  market: Market,
  route: Route,
  request: HonoRequest,
  seen: SeenRequest,
  gone: AbortSignal,
): Promise<Reply> {
  try {
    if (!route.public) seen.agentId = authenticate(market, request);
    const call: Call = {
      market,
      get agent() {
        return market.agent(seen.agentId ?? authenticate(market, request));
      },
      param: (name) => request.param(name) ?? '',
      query: (name) => request.query(name),
      header: (name) => request.header(name),
      ...(await readBody(route, request)),
    };
    seen.body = call.body;
    const until = performance.now() + holdSeconds(route, request) * 1000;
    for (;;) {
      if (!isServed(market, route, request)) return new Reply(404, 'Not Found');
      const revision = market.revision;
      const reply = await perform(route, call, seen);
      const left = until - performance.now();
      if (!route.hold || listOf(objectOf(reply.body)[route.hold.list]).length > 0 || left <= 0)
        return reply;
      if (market.revision === revision) await nextCommit(market, left, gone);
      if (gone.aborted) return reply;
    }
  } catch (error) {
    if (error instanceof Refusal) return refusalReply(error, route);
    throw error;
  }
}
