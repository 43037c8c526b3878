import type { HttpBindings } from '@hono/node-server';
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import { Hono, type Context } from 'hono';
import type { PracticePerson } from '../../../src-shared/practice.ts';
import { Refusal, refuse } from '../refusal.ts';
import { ROUTES } from '../routes/index.ts';
import type { Market } from '../state/market.ts';
import { isObject, MIB } from '../values.ts';
import { dispatch, refusalReply, type SeenRequest } from './dispatch.ts';
import { replyInstead, spoil, type Fault, type Faults } from './faults.ts';
import { ownerPageReply, personReply } from './person-doors.ts';
import { Reply, type Route } from './route.ts';

type BenchContext = Context<{ Bindings: HttpBindings }>;

export interface AppOptions {
  market: Market;
  person: PracticePerson;
  /** Opens the person's side. */
  secret: string;
  faults: Faults;
  onRequest?: (request: SeenRequest) => void;
  onError: (error: unknown) => void;
}

const BODY_CAP = 140 * MIB;
const SAFE_HEADERS = {
  'x-content-type-options': 'nosniff',
  'content-security-policy':
    "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'; frame-ancestors 'none'",
};

/** A web page can reach loopback, under its own origin or under a name that it rebinds there. */
function requireLocalCaller({ req }: BenchContext): void {
  const host = req.header('host') ?? '';
  if (!/^(127\.0\.0\.1|localhost)(:\d+)?$/.test(host))
    refuse(403, 'foreign_host', 'The Practice Bench answers at 127.0.0.1 and localhost only.');
  if ((req.header('origin') ?? `http://${host}`) !== `http://${host}`)
    refuse(403, 'foreign_origin', 'Other web pages may not call the Practice Bench.');
  if (Number(req.header('content-length')) > BODY_CAP)
    refuse(413, 'request_too_large', 'A request may be 140 MB at most.');
}

/** Written straight to the socket, because some faults are things that a `Response` cannot do. */
function send(
  { env: { outgoing } }: BenchContext,
  { status, body, headers }: Reply,
  fault?: Fault,
): Response {
  const isJson = isObject(body) && !Buffer.isBuffer(body);
  const bytes = Buffer.isBuffer(body)
    ? body
    : Buffer.from(typeof body === 'string' ? body : isJson ? JSON.stringify(body) : '');
  if (fault?.kind === 'drop-reply' || fault?.kind === 'drop-request') {
    outgoing.destroy();
    return RESPONSE_ALREADY_SENT;
  }
  outgoing.writeHead(status, {
    ...SAFE_HEADERS,
    'content-type': isJson ? 'application/json' : 'text/plain; charset=utf-8',
    'content-length': bytes.length,
    ...headers,
  });
  if (fault?.kind === 'cut-short')
    outgoing.write(bytes.subarray(0, bytes.length >> 1), () => outgoing.destroy());
  else outgoing.end(bytes);
  return RESPONSE_ALREADY_SENT;
}

function whenGone({ env }: BenchContext): AbortSignal {
  const gone = new AbortController();
  env.outgoing.once('close', () => gone.abort('closed'));
  return gone.signal;
}

async function serve(options: AppOptions, context: BenchContext, route?: Route): Promise<Response> {
  const { req } = context;
  const seen: SeenRequest = {
    method: req.method,
    path: req.path,
    query: req.query(),
    headers: req.header(),
    body: {},
    agentId: null,
    replayed: false,
    status: null,
    reply: null,
    fault: null,
  };
  const fault = options.faults.take(seen);
  seen.fault = fault?.kind ?? null;
  options.onRequest?.(seen);
  const served =
    replyInstead(fault) ??
    (route
      ? await dispatch(options.market, route, req, seen, whenGone(context))
      : new Reply(404, 'Not Found'));
  const reply = await spoil(fault, served);
  seen.status = ['drop-request', 'drop-reply', 'cut-short'].includes(seen.fault ?? '')
    ? 0
    : reply.status;
  seen.reply = isObject(served.body) && !Buffer.isBuffer(served.body) ? served.body : null;
  return send(context, reply, fault);
}

export function createApp(options: AppOptions): Hono<{ Bindings: HttpBindings }> {
  const app = new Hono<{ Bindings: HttpBindings }>();
  app.use(async (context, next) => {
    requireLocalCaller(context);
    await next();
  });
  for (const route of ROUTES) {
    app.on(route.method, route.path.replaceAll(/\{(\w+)\}/g, ':$1'), (context) =>
      serve(options, context, route),
    );
  }
  app.post('/practice/:call', async (context) =>
    send(context, await personReply(options, context.req, whenGone(context))),
  );
  app.on(['GET', 'POST'], '/owner/:code', (context) =>
    send(context, ownerPageReply(options.market, context.req)),
  );
  app.notFound((context) => serve(options, context));
  app.onError((error, context) => {
    if (error instanceof Refusal) return send(context, refusalReply(error));
    options.onError(error);
    return send(
      context,
      new Reply(500, {
        ok: false,
        error: 'internal_error',
        message: 'The Practice Bench could not finish this call.',
      }),
    );
  });
  return app;
}
