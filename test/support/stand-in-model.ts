// A loopback server that plays a scripted model over the Anthropic, OpenAI and Bedrock APIs.
import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo, Socket } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import type { RailName } from '../../src-shared/config.ts';
import { parseJson } from '../../src-shared/json.ts';
import type { RailDraft } from '../../src-shared/rails.ts';
import { CATALOGS } from './stand-in/catalogs.ts';
import { DIALECTS } from './stand-in/dialects.ts';
import type { RawTurn, SeenRequest, Turn } from './stand-in/turn.ts';

export { type SeenRequest, STAND_IN_USAGE, type Turn } from './stand-in/turn.ts';

export const VENDOR_CLIS = join(import.meta.dirname, '..', 'vendor-clis', 'node_modules', '.bin');

export const DUMMY_KEYS = {
  ANTHROPIC_API_KEY: 'dummy-anthropic-key',
  OPENAI_API_KEY: 'dummy-openai-key',
  AWS_ACCESS_KEY_ID: 'dummy-aws-key-id',
  AWS_SECRET_ACCESS_KEY: 'dummy-aws-secret',
  CLAUDE_CODE_OAUTH_TOKEN: 'dummy-claude-sign-in',
};

export type StandInModel = Awaited<ReturnType<typeof startStandInModel>>;

function send(response: http.ServerResponse, status: number, body: unknown, headers = {}) {
  const plain = typeof body === 'string';
  response.writeHead(status, {
    'content-type': plain ? 'text/plain' : 'application/json',
    ...headers,
  });
  response.end(plain ? body : JSON.stringify(body));
}

function sendRaw(response: http.ServerResponse, { status, message, code, body, headers }: RawTurn) {
  const refusal = { type: 'error', message, error: { type: code, code, message } };
  send(response, status, body ?? refusal, {
    ...(code && { 'x-amzn-errortype': code }),
    ...headers,
  });
}

function sendUnfinished(response: http.ServerResponse, how: 'cut' | 'endless') {
  response.writeHead(200, { 'content-type': 'application/json' });
  const more = (error?: Error | null) => {
    if (!error) response.write(Buffer.alloc(1 << 20, 'x'), more);
  };
  response.write('{"id": "', how === 'cut' ? () => response.destroy() : more);
}

/** The `model:` section that points each rail at a stand-in. */
function railSettings(url: string): Record<RailName, RailDraft> {
  const provider = `{name="mock",base_url="${url}/v1",env_key="MOCK_KEY",wire_api="responses",request_max_retries=0,stream_max_retries=0}`;
  return {
    anthropic: { adapter: 'anthropic', model_id: 'claude-opus-4-8' },
    openai: { adapter: 'openai', model_id: 'gpt-6.1-sol', base_url: `${url}/v1` },
    bedrock: { adapter: 'bedrock', model_id: 'us.anthropic.claude-opus-4-8' },
    external: {
      adapter: 'external',
      command: [process.execPath, join(import.meta.dirname, 'stand-in', 'command.ts'), url],
    },
    claude_code: { adapter: 'claude_code', binary: join(VENDOR_CLIS, 'claude') },
    codex: {
      adapter: 'codex',
      binary: join(VENDOR_CLIS, 'codex'),
      model_id: 'gpt-6.1-sol',
      extra_args: ['-c', 'model_provider=mock', '-c', `model_providers.mock=${provider}`],
    },
  };
}

/** A list of turns is played in order, and its last turn repeats. Close the server afterwards. */
export async function startStandInModel(
  script: Turn[] | ((request: SeenRequest, index: number) => Turn | Promise<Turn>),
) {
  const requests: SeenRequest[] = [];
  const sockets = new Set<Socket>();

  async function serve(request: http.IncomingMessage, response: http.ServerResponse) {
    const path = decodeURIComponent(new URL(request.url ?? '', 'http://stand-in').pathname);
    const body = parseJson(await text(request));
    const render = DIALECTS.find(([pattern]) => pattern.test(path))?.[1];
    if (!render) return send(response, path in CATALOGS ? 200 : 404, CATALOGS[path] ?? {});

    const seen = { path, headers: { ...request.headers }, body };
    const index = requests.push(seen) - 1;
    const turn = Array.isArray(script)
      ? (script[index] ?? script.at(-1))
      : await script(seen, index);
    if (turn === undefined || turn === 'hang') return;
    if (turn === 'drop') return sockets.forEach((socket) => socket.destroy());
    if (turn === 'cut' || turn === 'endless') return sendUnfinished(response, turn);
    if ('status' in turn) return sendRaw(response, turn);
    const answer = render(turn, seen);
    if ('json' in answer) return send(response, 200, answer.json);
    send(response, 200, eventStream(answer.events), EVENT_STREAM);
  }

  const server = http.createServer((request, response) => {
    serve(request, response).catch((error) => send(response, 500, String(error)));
  });
  server.on('connection', (socket) => sockets.add(socket)).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  return {
    url,
    /** The model calls so far. */
    requests,
    settings: railSettings(url),
    /** Dummy keys, and the variables that send every SDK and CLI here. */
    env: {
      ...DUMMY_KEYS,
      MOCK_KEY: 'dummy',
      ANTHROPIC_BASE_URL: url,
      OPENAI_BASE_URL: `${url}/v1`,
      AWS_ENDPOINT_URL: url,
      AWS_ENDPOINT_URL_BEDROCK_RUNTIME: url,
      AWS_EC2_METADATA_DISABLED: 'true',
    },
    async close() {
      sockets.forEach((socket) => socket.destroy());
      await new Promise((done) => server.close(done));
    },
  };
}

export const EVENT_STREAM = { 'content-type': 'text/event-stream' };

export function eventStream(events: Record<string, unknown>[]) {
  return events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join('');
}
