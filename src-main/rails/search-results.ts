import type { SearchResult } from '../runtime/rail.ts';

/** The first `limit` distinct web links. */
export function distinctResults(found: readonly SearchResult[], limit: number): SearchResult[] {
  const byUrl = new Map<string, SearchResult>();
  for (const result of found) {
    if (/^https?:\/\//i.test(result.url) && !byUrl.has(result.url)) byUrl.set(result.url, result);
  }
  return [...byUrl.values()].slice(0, limit);
}

/** The links in a model's own words, which no search engine has vouched for. */
export function linksInText(text: string): SearchResult[] {
  const link =
    /\[([^\]\n]{1,300})\]\((https?:\/\/(?:[^\s()]|\([^\s()]*\))+)\)(?::[ \t]*([^\n[]+))?|https?:\/\/[^\s<>"')\]]+/g;
  return [...text.matchAll(link)].map(([whole, title, linked, snippet]) => {
    const url = linked ?? whole.replace(/[.,;:!?]+$/, '');
    return {
      title: title ?? url,
      url,
      ...(snippet && { snippet: snippet.trim() }),
      unverified: true,
    };
  });
}
