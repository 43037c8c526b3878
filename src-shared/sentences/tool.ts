import { oneLine } from '../format.ts';
import type { JsonObject } from '../json.ts';

/** What a call did, and the argument that says what it did it to. */
const PHRASES = new Map<string, [phrase: string, argument?: string]>([
  ['web.search', ['Searched the web for', 'query']],
  ['web.fetch', ['Read', 'url']],
  ['http.request', ['Sent a request to', 'url']],
  ['browser.open', ['Opened', 'url']],
  ['files.list', ['Looked through its files']],
  ['files.read', ['Read the file', 'path']],
  ['files.write', ['Wrote the file', 'path']],
  ['state.load', ['Looked at its checkpoint']],
  ['state.save', ['Noted its progress']],
  ['result.complete', ['Reported that it is done']],
  ['result.fail', ['Reported that it cannot finish']],
  ['human.request', ['Put a question to you']],
]);

export function toolSentence(name: string, args: JsonObject): string {
  const [phrase, argument] = PHRASES.get(name) ?? [];
  if (phrase && !argument) return phrase;
  const object = argument && args[argument];
  return phrase && typeof object === 'string' ? `${phrase} ${oneLine(object, 160)}` : `Used ${name}`;
}
