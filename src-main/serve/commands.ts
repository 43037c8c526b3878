// The API over HTTP: a command is a POST, and pushes are server-sent events.
import { once } from 'node:events';
import { parse, stringify } from 'devalue';
import type { Context } from 'hono';
import { stream, streamSSE } from 'hono/streaming';
import type { StreamingApi } from 'hono/utils/stream';
import { type CommandLine, KEEP_ALIVE_MS } from '../../src-shared/dashboard.ts';
import type { Push } from '../../src-shared/ipc/bridge.ts';
import { VERSION } from '../../src-shared/product.ts';
import { existingLog, sharedAppSettings } from '../api/about.ts';
import { dispatch } from '../api/dispatch.ts';
import { refuse, type SiteEnv } from './site.ts';
import type { Visitor } from './visitors.ts';

/** Keeps a response open until `work` is done, the page has gone or the session has ended. */
async function holdOpen(
  visitor: Visitor,
  response: StreamingApi,
  filler: string,
  work: (gone: AbortSignal) => Promise<unknown>,
): Promise<void> {
  const gone = new AbortController();
  const leave = (): void => gone.abort();
  const left = once(gone.signal, 'abort');
  response.onAbort(leave);
  visitor.ended.addEventListener('abort', leave, { signal: gone.signal });
  const timer = setInterval(() => void response.write(filler), KEEP_ALIVE_MS);
  try {
    await Promise.race([visitor.whileBusy(async () => void (await work(gone.signal))), left]);
  } finally {
    clearInterval(timer);
    leave();
  }
}

export async function runCommand(context: Context<SiteEnv>): Promise<Response> {
  const { visitor } = context.var;
  const { client, transfers } = visitor;
  const body = await context.req.text();
  let args: unknown;
  try {
    args = parse(body);
  } catch {
    return refuse(context, 400, 'bad-arguments', 'The command could not be read. Reload the page.');
  }
  const ofThePage: Parameters<typeof dispatch>[3] = {
    'app.settings': (_args, { harness }) => sharedAppSettings(harness),
    'app.openLog': (_args, { harness }) => transfers.offer(existingLog(harness)),
  };
  context.header('content-type', 'application/x-ndjson');
  return stream(context, (response) =>
    holdOpen(visitor, response, '\n', async (signal) => {
      const send = (line: CommandLine): Promise<unknown> => response.writeln(stringify(line));
      const reply = await transfers.for({ tell: (line) => void send(line), signal }, () =>
        dispatch(client, context.req.param('name'), args, ofThePage),
      );
      // The clone gives a browser what Electron gives a window: plain data, whatever its class was.
      await send({ type: 'reply', reply: structuredClone(reply) });
    }),
  );
}

export function followPushes(context: Context<SiteEnv>): Response {
  const { visitor } = context.var;
  const hello = `event: hello\ndata: ${VERSION}\n\n`;
  return streamSSE(context, (response) =>
    holdOpen(visitor, response, 'event: alive\ndata:\n\n', async (gone) => {
      const send = (push: Push): void => void response.writeSSE({ data: JSON.stringify(push) });
      visitor.listeners.add(send);
      void response.write(hello);
      await once(gone, 'abort');
      visitor.listeners.delete(send);
    }),
  );
}
