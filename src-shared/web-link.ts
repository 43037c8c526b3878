/** The address in full if it is http(s) and hides no other host behind a user name; else null. */
export function webLink(text: string): string | null {
  const url = URL.parse(text);
  if (!url || url.username || url.password) return null;
  return url.protocol === 'https:' || url.protocol === 'http:' ? url.href : null;
}
