import type OpenAI from 'openai';
import type { SearchReply, SearchResult } from '../../runtime/rail.ts';
import { SEARCH_SYSTEM, searchPrompt } from '../prompts/search.ts';
import type { RailContext } from '../rail-context.ts';
import { distinctResults } from '../search-results.ts';
import type { Connection } from './connection.ts';
import { respond } from './responses.ts';

/** The pages that the model cited, which have titles, and then the rest that the search saw. */
function resultsOf(output: OpenAI.Responses.ResponseOutputItem[]): SearchResult[] {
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
  context: RailContext,
  connection: Connection,
  { query, limit, signal }: { query: string; limit: number; signal: AbortSignal },
): Promise<SearchReply> {
  const { reply, output } = await respond(
    context,
    connection,
    {
      instructions: SEARCH_SYSTEM,
      input: searchPrompt(query, limit),
      tools: [{ type: 'web_search' }],
      tool_choice: 'required',
      include: ['web_search_call.action.sources'],
    },
    signal,
  );
  return { ...reply, results: distinctResults(resultsOf(output), limit) };
}
