import { z } from 'zod';
import { InputError } from '../../src-shared/failure.ts';
import { parseJson } from '../../src-shared/json.ts';
import { type Capability, defineCapability, type ToolContext } from '../runtime/capability.ts';
import type { Rail, SearchResult } from '../runtime/rail.ts';
import { type AddressGuard, createAddressGuard } from './network/address-guard.ts';
import { sendGuarded } from './network/guarded-request.ts';
import { notOnFallback } from '../runtime/fallbacks.ts';

export type SearchBackend = (
  query: string,
  limit: number,
  context: ToolContext,
) => Promise<SearchResult[]>;

export interface BraveOptions {
  apiKey(): Promise<string>;
  guard?: AddressGuard;
  endpoint?: string;
}

const BRAVE_ENDPOINT = 'https://api.search.brave.com/res/v1/web/search';

const BRAVE_PROBLEMS: Partial<Record<number, string>> = {
  401: 'refused the key',
  403: 'refused the key',
  422: 'refused the key or the query',
  429: 'is over its rate limit; try again shortly',
};

const braveReply = z.object({
  web: z
    .object({
      results: z.array(
        z.object({ title: z.string(), url: z.string(), description: z.string().nullish() }),
      ),
    })
    .nullish(),
});

/** The vendor's own search, as one metered and journaled call. Undefined if the rail has none. */
export function railSearch(rail: Rail): SearchBackend | undefined {
  if (!rail.search) return undefined;
  return async (query, limit, { run, signal }) => {
    const reply = await run.sideCall(
      'web.search',
      query,
      (callSignal, inUse = rail) =>
        inUse.search?.(query, limit, callSignal) ?? notOnFallback(inUse, 'search the web'),
      signal,
    );
    return reply.results;
  };
}

export function braveSearch(options: BraveOptions): SearchBackend {
  const { guard = createAddressGuard(), endpoint = BRAVE_ENDPOINT } = options;
  return async (query, limit, { signal }) => {
    const url = new URL(endpoint);
    url.searchParams.set('q', query);
    url.searchParams.set('count', String(limit));
    url.searchParams.set('text_decorations', 'false');
    const headers = { accept: 'application/json', 'x-subscription-token': await options.apiKey() };
    const { status, bytes } = await sendGuarded(
      { method: 'GET', url, headers },
      { guard, signal, timeoutMs: 20_000, maxBytes: 2_000_000, holdsSecret: true },
    );
    const reply = braveReply.safeParse(parseJson(bytes.toString()));
    if (status !== 200 || !reply.success) {
      const problem = BRAVE_PROBLEMS[status] ?? 'gave no usable answer';
      throw new InputError('search-failed', `Brave Search ${problem} (status ${status}).`);
    }
    return (reply.data.web?.results ?? []).map(({ title, url, description }) => ({
      title,
      url,
      snippet: description ?? '',
    }));
  };
}

/** `web.search`. */
export function webSearchTools(search: SearchBackend): Capability[] {
  return [
    defineCapability({
      name: 'web.search',
      description:
        'Search the web. Open a result that is marked unverified before you rely on its link.',
      reach: 'read-only',
      input: z.strictObject({
        query: z.string().trim().min(1).max(400),
        limit: z.int().min(1).max(10).default(5),
      }),
      async execute({ query, limit }, context) {
        return { output: { results: (await search(query, limit, context)).slice(0, limit) } };
      },
    }),
  ];
}
