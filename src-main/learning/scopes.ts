export const DEFAULT_SCOPE = 'global';
/** For specific rules that have no good name. */
const UNNAMED_SCOPE = 'scoped';
const LONGEST_SCOPE = 48;
const HOST_NAMES = /^(toll|toll-?bench|bench|practice(-bench)?|(toll-)?harness|book-?of-?houses)$/;

export function isPathLike(text: string): boolean {
  return /[/\\]|\.\.|^[.~]|\.md$/.test(text);
}

export function isScope(text: string): boolean {
  return /^[a-z0-9][a-z0-9._-]{0,47}$/.test(text) && !isPathLike(text);
}

/** A name as a scope. The host's own name says nothing, so it yields to `recommended`. */
export function toScope(name: string, recommended = UNNAMED_SCOPE): string {
  const slug = name
    .toLowerCase()
    .replace(/[^a-z0-9._]+/g, '-')
    .slice(0, LONGEST_SCOPE)
    .replace(/^[._-]+|[._-]+$/g, '');
  if (HOST_NAMES.test(slug)) return recommended;
  return isScope(slug) ? slug : UNNAMED_SCOPE;
}
