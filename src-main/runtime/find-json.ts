import { isObject, type JsonObject, parseJson } from '../../src-shared/json.ts';

const FENCED = /```[a-z]*[ \t]*\r?\n([\s\S]*?)```/gi;

/** The one JSON object in a model's reply, whether bare, fenced or inside prose. */
export function findJsonObject(text: string): JsonObject | undefined {
  const end = text.lastIndexOf('}') + 1;
  const candidates = [
    text,
    text.slice(text.indexOf('{'), end),
    ...[...text.matchAll(FENCED)].map((match) => match[1] ?? '').reverse(),
    text.slice(text.lastIndexOf('\n{'), end),
  ];
  for (const candidate of candidates) {
    const value = parseJson(candidate);
    if (isObject(value)) return value;
  }
  return undefined;
}
