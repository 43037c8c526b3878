import { open } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { Readable } from 'node:stream';
import { serveStatic } from '@hono/node-server/serve-static';
import { type Context, Hono, type MiddlewareHandler } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { secureHeaders } from 'hono/secure-headers';
import { z } from 'zod';
import {
  LARGEST_COMMAND_BYTES,
  LARGEST_UPLOAD_BYTES,
  SIGN_IN_PATH,
} from '../../src-shared/dashboard.ts';
import { InputError } from '../../src-shared/failure.ts';
import { formatBytes } from '../../src-shared/format.ts';
import { parseJson } from '../../src-shared/json.ts';
import { PAGE_POLICY } from '../../src-shared/page-policy.ts';
import { plainProblem } from '../api/plain-problem.ts';
import { logFault } from '../system/log.ts';
import { checkSender, requireSession, signIn, signInPage } from './admission.ts';
import { followPushes, runCommand } from './commands.ts';
import { refuse, type Site, type SiteEnv } from './site.ts';

const SMALL_BODY_BYTES = 8192;
const pickAnswer = z.object({ cancelled: z.boolean().optional(), folder: z.string().optional() });

const atMost = (maxSize: number): MiddlewareHandler =>
  bodyLimit({
    maxSize,
    onError: (context) =>
      refuse(context, 413, 'too_large', `That is over the limit of ${formatBytes(maxSize)}.`),
  });

/** Without a length, the limit would be found only by holding the whole body in memory. */
const withLength: MiddlewareHandler = async (context, next) =>
  context.req.header('transfer-encoding')
    ? refuse(context, 411, 'no_length', 'An upload must state its length.')
    : next();

const withHeaders =
  (headers: Record<string, string>): MiddlewareHandler =>
  async (context, next) => {
    for (const [name, value] of Object.entries(headers)) context.header(name, value);
    await next();
  };

/** Whatever a file holds, a browser only saves it. */
async function download(context: Context<SiteEnv>): Promise<Response> {
  const path = context.var.visitor.transfers.offered(context.req.param('id') ?? '');
  const file = path && (await open(path).catch(() => undefined));
  if (!file) return refuse(context, 404, 'gone', 'This download has expired. Ask for it again.');
  const name = encodeURIComponent(basename(path).toWellFormed()).replace(/['()*]/g, escape);
  return context.body(Readable.toWeb(file.createReadStream()) as ReadableStream, 200, {
    'content-type': 'application/octet-stream',
    'content-disposition': `attachment; filename*=UTF-8''${name}`,
  });
}

export function createRoutes(site: Site): Hono<SiteEnv> {
  const app = new Hono<SiteEnv>();
  const renderer = join(site.builtFolder, 'renderer');
  app.use(
    secureHeaders({
      contentSecurityPolicy: { ...PAGE_POLICY, connectSrc: ["'self'"] },
      referrerPolicy: 'same-origin',
      xFrameOptions: 'DENY',
      // It would bind every other service of the owner's host, which is their proxy's to decide.
      strictTransportSecurity: false,
    }),
    // The second has nginx pass each line on as it comes.
    withHeaders({ 'cache-control': 'no-store', 'x-accel-buffering': 'no' }),
    checkSender(site),
  );

  app.get(SIGN_IN_PATH, async (context) => context.html(await signInPage(site)));
  app.get(`${SIGN_IN_PATH}/assets/:file`, serveStatic({ root: site.builtFolder }));
  app.post(SIGN_IN_PATH, atMost(SMALL_BODY_BYTES), signIn(site));

  // Every route from here on, and any address that is no route, needs a session.
  app.use(requireSession(site));
  app.get('/', serveStatic({ root: renderer }));
  app.get(
    '/assets/:file',
    withHeaders({ 'cache-control': 'private, max-age=31536000, immutable' }),
    serveStatic({ root: renderer }),
  );
  app.get('/session', (context) => context.body(null, 204));
  app.get('/events', followPushes);
  app.post('/commands/:name', atMost(LARGEST_COMMAND_BYTES), runCommand);
  app.put('/picks/:id', withLength, atMost(LARGEST_UPLOAD_BYTES), async (context) => {
    const { req } = context;
    const body = Readable.from(req.raw.body ?? []);
    await context.var.visitor.transfers.upload(req.param('id'), req.query('name') ?? '', body);
    return context.body(null, 204);
  });
  app.post('/picks/:id', atMost(SMALL_BODY_BYTES), async (context) => {
    const answer = pickAnswer.safeParse(parseJson(await context.req.text()));
    context.var.visitor.transfers.finishPick(
      context.req.param('id'),
      answer.data ?? { cancelled: true },
    );
    return context.body(null, 204);
  });
  app.get('/downloads/:id', download);

  app.onError((error, context) => {
    const isOwners = error instanceof InputError;
    if (!isOwners) logFault('Answering a browser', error);
    return context.json(plainProblem(error), isOwners ? 400 : 500);
  });
  return app;
}
