// The program that draws pages with an installed browser: `render-process BROWSER SWITCH...`.
// The browser ends when its pipe closes, so it never outlives this process.
import { spawn } from 'node:child_process';
import { EventEmitter } from 'node:events';
import type { Readable, Writable } from 'node:stream';
import { InputError } from '../../../src-shared/failure.ts';
import { serveDrawings } from './draw.ts';
import type { Tab } from './tab.ts';

interface Message {
  id?: number;
  result?: unknown;
  error?: { message: string };
  sessionId?: string;
  method?: string;
  params?: unknown;
}

const A4_INCHES = { paperWidth: 210 / 25.4, paperHeight: 297 / 25.4 };

const [executable = '', ...switches] = process.argv.slice(2);
const browser = spawn(
  executable,
  ['--headless', '--remote-debugging-pipe', '--no-startup-window', ...switches],
  { stdio: ['ignore', 'ignore', 'inherit', 'pipe', 'pipe'], windowsHide: true },
);
const [toBrowser, fromBrowser] = browser.stdio.slice(3) as [Writable, Readable];
const calls = new Map<number, (reply: Message) => void>();
const sessions = new Map<string, EventEmitter>();
let lastId = 0;

function send<Result>(method: string, params: object = {}, sessionId?: string): Promise<Result> {
  const id = (lastId += 1);
  toBrowser.write(`${JSON.stringify({ id, method, params, sessionId })}\0`);
  return new Promise((resolve, reject) =>
    calls.set(id, ({ result, error }) => {
      calls.delete(id);
      if (error) reject(new InputError('not-drawn', `The browser gave up: ${error.message}`));
      else resolve(result as Result);
    }),
  );
}

function receive(message: Message): void {
  if (message.id !== undefined) calls.get(message.id)?.(message);
  else sessions.get(message.sessionId ?? '')?.emit(message.method ?? '', message.params);
}

let unfinished = '';
fromBrowser.setEncoding('utf8').on('data', (text: string) => {
  const [first = '', ...rest] = text.split('\0');
  const messages = [unfinished + first, ...rest];
  unfinished = messages.pop() ?? '';
  for (const message of messages) receive(JSON.parse(message) as Message);
});
for (const pipe of [toBrowser, fromBrowser]) pipe.on('error', () => undefined);
browser.on('error', (error) => console.error(error.message));
browser.on('close', () => process.kill(process.pid, 'SIGKILL'));

// A context of its own keeps whatever a page stores off the disk.
const context = send<object>('Target.createBrowserContext');

async function openTab(): Promise<Tab> {
  const target = await send<object>('Target.createTarget', {
    url: 'about:blank',
    ...(await context),
  });
  const { sessionId } = await send<{ sessionId: string }>('Target.attachToTarget', {
    ...target,
    flatten: true,
  });
  const events = new EventEmitter();
  sessions.set(sessionId, events);
  return {
    events,
    send: (method, params) => send(method, params, sessionId),
    async print() {
      const options = { ...A4_INCHES, printBackground: true, preferCSSPageSize: true };
      return (await send<{ data: string }>('Page.printToPDF', options, sessionId)).data;
    },
    async close() {
      sessions.delete(sessionId);
      await send('Target.closeTarget', target);
    },
  };
}

async function processIds(): Promise<number[]> {
  const reply = await send<{ processInfo: { id: number }[] }>('SystemInfo.getProcessInfo');
  return reply.processInfo.map(({ id }) => id);
}

serveDrawings({ openTab, processIds });
