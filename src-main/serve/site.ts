import type { HttpBindings } from '@hono/node-server';
import type { Context } from 'hono';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import type { Api } from '../api/api.ts';
import type { Address } from './address.ts';
import type { Visitor, Visitors } from './visitors.ts';

/** What the routes of one dashboard share. */
export interface Site {
  api: Api;
  address: Address;
  visitors: Visitors;
  /** Holds the built pages: `renderer/` and `sign-in/`. */
  builtFolder: string;
}

export interface SiteEnv {
  Bindings: HttpBindings;
  Variables: { visitor: Visitor };
}

export function refuse(
  context: Context,
  status: ContentfulStatusCode,
  code: string,
  message: string,
): Response {
  return context.json({ code, message }, status);
}
