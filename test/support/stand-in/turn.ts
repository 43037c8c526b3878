import type { IncomingHttpHeaders } from 'node:http';
import type { ScriptedReply } from '../../../src-main/rails/scripted.ts';

/** An answer of the server's own, such as a refusal. `message` is wrapped as the API would. */
export interface RawTurn {
  status: number;
  message?: string;
  code?: string;
  body?: unknown;
  headers?: Record<string, string>;
}

/**
 * `scripted.ts`'s helpers make these. `refused` ends a reply as its vendor's filter would. `hang`
 * never answers, `drop` cuts the connection, `cut` does so after a 200, and `endless` never stops.
 */
export type Turn =
  | (ScriptedReply & { thinking?: string; refused?: boolean })
  | RawTurn
  | 'hang'
  | 'drop'
  | 'cut'
  | 'endless';

export interface SeenRequest {
  path: string;
  headers: IncomingHttpHeaders;
  // eslint-disable-next-line @typescript-eslint/no-explicit-any -- each API has a shape of its own
  body: any;
}

/** What every reply reports: 100 fresh, 20 cached and 10 cache-written tokens in, 7 out. */
export const STAND_IN_USAGE = {
  input_tokens: 130,
  cached_input_tokens: 20,
  cache_write_tokens: 10,
  output_tokens: 7,
};
