const LONGEST_PATH = 512;
const PLAIN_PATH = /^(\/[\w.~:@%-]+)+$/;
const STRICT_API_PATH = /^\/api\/bench(\/[\w.~-]+)+$/;
// A server may decode these before it routes, which would turn them into a way out.
const HIDDEN_STRUCTURE = /%(2e|2f|5c|25|00)/i;
const TOKEN_PREFIXES = ['/api/bench/', '/api/agent-email/'];

/** A path under `/api/bench` whose ids are escaped: apiPath`/deals/${id}/current-step`. */
export function apiPath(parts: TemplateStringsArray, ...ids: (string | number)[]): string {
  const escaped = ids.map((id) =>
    encodeURIComponent(String(id).toWellFormed()).replaceAll('%3A', ':'),
  );
  return `/api/bench${String.raw({ raw: parts }, ...escaped)}`;
}

/** True for a path that means the same to us, to a proxy and to the bench. */
export function isPlainPath(path: string): boolean {
  return (
    path.length <= LONGEST_PATH &&
    PLAIN_PATH.test(path) &&
    !HIDDEN_STRUCTURE.test(path) &&
    !path.split('/').some((part) => part === '.' || part === '..')
  );
}

export function mayCarryToken(path: string): boolean {
  return isPlainPath(path) && TOKEN_PREFIXES.some((prefix) => path.startsWith(prefix));
}

/** The test for a path that a reply or a model supplied: under `/api/bench/`, with no escapes. */
export function isApiPath(path: string): boolean {
  return isPlainPath(path) && STRICT_API_PATH.test(path);
}
