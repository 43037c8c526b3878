import type OpenAI from 'openai';
import type { SearchReply, SearchResult } from '../../runtime/rail.ts';
import { DEFAULT_MAX_TOKENS } from '../api/conversation.ts';
import { modelMissing, unusableReply } from '../api/failures.ts';
import { SEARCH_SYSTEM, searchPrompt } from '../prompts/search.ts';
import type { RailContext } from '../rail-context.ts';
import { distinctResults } from '../search-results.ts';
import { listPrice, usageOf } from '../usage.ts';
import type { Connection } from './connection.ts';

/** The pages that the model cited, which have titles, and then the rest that the search saw. */
function resultsOf({ output }: OpenAI.Responses.Response): SearchResult[] {
  const cited = output
    .flatMap((item) => (item.type === 'message' ? item.content : []))
    .flatMap((part) => (part.type === 'output_text' ? (part.annotations ?? []) : []))
    .filter((note) => note.type === 'url_citation')
    .map(({ title, url }) => ({ title, url }));
  const seen = output
    .filter((item) => item.type === 'web_search_call')
    .flatMap(({ action }) => (action?.type === 'search' ? (action.sources ?? []) : []))
    .map(({ url }) => ({ title: url, url }));
  return [...cited, ...seen];
}

/** Web search is a tool of the Responses API, which compatible servers lack. */
export async function searchWithOpenAi(
  { settings, clock }: RailContext,
  connection: Connection,
  { query, limit, signal }: { query: string; limit: number; signal: AbortSignal },
): Promise<SearchReply> {
  const model = settings.model_id;
  if (!model) throw modelMissing();
  const response = await connection.call(signal, (client, deadline) =>
    client.responses.create(
      {
        model,
        instructions: SEARCH_SYSTEM,
        input: searchPrompt(query, limit),
        tools: [{ type: 'web_search' }],
        tool_choice: 'required',
        include: ['web_search_call.action.sources'],
        max_output_tokens: settings.max_tokens ?? DEFAULT_MAX_TOKENS,
        store: false,
      },
      { signal: deadline },
    ),
  );
  if (!Array.isArray(response?.output)) throw unusableReply(connection.vendor);
  const usage = usageOf({
    input: response.usage?.input_tokens,
    cached: response.usage?.input_tokens_details?.cached_tokens,
    cacheWrite: response.usage?.input_tokens_details?.cache_write_tokens,
    output: response.usage?.output_tokens,
  });
  const usd = await listPrice(usage, {
    models: [response.model, model],
    vendor: { providerId: 'openai' },
    searches: response.output.filter((item) => item.type === 'web_search_call').length,
    now: clock.now(),
  });
  return {
    text: response.output_text ?? '',
    toolCalls: [],
    stopReason: response.status ?? 'completed',
    usage,
    cost: { usd, basis: 'metered' },
    results: distinctResults(resultsOf(response), limit),
  };
}
