import { once } from 'node:events';
import { request as http, type IncomingMessage } from 'node:http';
import { request as https } from 'node:https';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { parse, stringify } from 'devalue';
import type { CommandLine } from '../../src-shared/dashboard.ts';

export interface Sent {
  method?: string;
  headers?: Record<string, string | undefined>;
  body?: string | Uint8Array;
}

/** Speaks to a dashboard as its page does, and can send what no page can, such as another Host. */
export function dashboardClient(url: string, ca?: string) {
  const own: Record<string, string | undefined> = { origin: url };

  async function open(path: string, { method = 'GET', headers, body }: Sent = {}) {
    const all = Object.entries({ ...own, ...headers }).filter(([, value]) => value !== undefined);
    const options = { method, headers: Object.fromEntries(all), ca, agent: false };
    const sending = (ca ? https : http)(url + path, options).on('error', () => {});
    const [response] = await once(sending.end(body), 'response');
    return response as IncomingMessage;
  }

  async function send(path: string, sent?: Sent) {
    const response = await open(path, sent);
    return { status: response.statusCode, headers: response.headers, body: await text(response) };
  }

  /** Carries out a command. `hear` gets each line that comes before its reply. */
  async function command(name: string, args = {}, hear?: (line: CommandLine) => unknown) {
    const response = await open(`/commands/${name}`, { method: 'POST', body: stringify(args) });
    for await (const written of createInterface(response)) {
      const line = parse(written) as CommandLine;
      if (line.type === 'reply') return line.reply;
      await hear?.(line);
    }
    throw new Error(`No reply to ${name}`);
  }

  async function signIn(link: string, headers?: Sent['headers']) {
    const body = new URL(link).hash.slice(1);
    const answer = await send('/sign-in', { method: 'POST', body, headers });
    own.cookie = answer.headers['set-cookie']?.[0].split(';')[0] ?? own.cookie;
    return answer;
  }

  return { own, open, send, command, signIn };
}
