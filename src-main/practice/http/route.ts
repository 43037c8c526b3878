import type { Json, Refusal } from '../refusal.ts';
import type { Market } from '../state/market.ts';
import type { Agent } from '../state/model.ts';
import type { IncomingFile } from '../steps/sniff.ts';

export interface Call {
  market: Market;
  /** Refuses with 401 on a public route. */
  readonly agent: Agent;
  param(name: string): string;
  query(name: string): string | undefined;
  header(name: string): string | undefined;
  body: Json;
  files: IncomingFile[];
}

/** A reply that is not a plain JSON object with the route's usual status. */
export class Reply {
  readonly status: number;
  readonly body: Json | string | Buffer | null;
  readonly headers: Record<string, string>;

  constructor(status: number, body: Reply['body'], headers: Record<string, string> = {}) {
    this.status = status;
    this.body = body;
    this.headers = headers;
  }
}

export const typed = (body: string | Buffer, contentType: string): Reply =>
  new Reply(200, body, { 'content-type': contentType });

/** One door. The OpenAPI file is written from these, so it cannot drift from the server. */
export interface Route {
  method: 'GET' | 'POST' | 'PUT' | 'PATCH';
  /** With `{name}` for each parameter. */
  path: string;
  summary: string;
  public?: true;
  line?: 'attentionLine' | 'itemLine';
  status?: number;
  /** Whether the call needs an Idempotency-Key. */
  keyed?: true | ((body: Json) => boolean);
  /** What a repeat of the key gets, when that is not the first reply. */
  replay?(first: Json, market: Market): Json;
  /** The act doors put the code in `code` and the sentence in `error`. */
  actRefusals?: true;
  /** A long poll: held for up to `?wait=` seconds while the named list is empty. */
  hold?: { list: string; maxSeconds: number };
  /** Slow work that must be over before the transaction starts. */
  fetchFiles?(market: Market, body: Json): Promise<IncomingFile[]>;
  /** Runs in one transaction, together with the record of its idempotency key. */
  handle(call: Call): Json | Reply;
  /** Turns a refusal into a reply, in a transaction of its own. */
  recover?(call: Call, refusal: Refusal): Json;
}
