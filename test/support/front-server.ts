/** A fault in which a server in front of the bench answers in its place. */
export const frontPage = (status: number) =>
  ({
    kind: 'reply',
    status,
    body: `<html><body><h1>${status}</h1></body></html>`,
    headers: { 'content-type': 'text/html', location: '/sign-in' },
  }) as const;

/** The text of an accepting reply that is nested this deep. */
export const nested = (depth: number) =>
  `{"ok":true,"deep":${'['.repeat(depth - 1)}${']'.repeat(depth - 1)}}`;
