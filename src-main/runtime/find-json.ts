import { isObject, type JsonObject, parseJson } from '../../src-shared/json.ts';

const FENCED = /```[a-z]*[ \t]*\r?\n([\s\S]*?)```/dgi;

/** What may share an object's lines and not make it part of a sentence: a fence, emphasis, a tag. */
const MARKUP = /^(?:[\s`*]|(?<=```)json|<\/?\w+>)*$/i;

export interface FoundObject {
  value: JsonObject;
  /** True when words stand before or after it on its own lines, so that it may be only quoted. */
  isInSentence: boolean;
}

function isInSentence(text: string, start: number, end: number): boolean {
  const before =
    text
      .slice(0, start)
      .split(/\n|<\/think(?:ing)?>/)
      .at(-1) ?? '';
  const [after = ''] = text.slice(end).split('\n', 1);
  return !MARKUP.test(before) || !MARKUP.test(after);
}

/** The one JSON object in a model's reply, whether bare, fenced or inside prose. */
export function locateJsonObject(text: string): FoundObject | undefined {
  const last = text.lastIndexOf('}') + 1;
  const fences = [...text.matchAll(FENCED)].map(({ indices }) => indices?.[1] ?? []);
  const spans = [
    [0, text.length],
    [text.indexOf('{'), last],
    ...fences.reverse(),
    [text.lastIndexOf('\n{'), last],
  ];
  for (const [from = 0, to = 0] of spans) {
    const value = parseJson(text.slice(from, to));
    if (!isObject(value)) continue;
    const [start, end] = [text.indexOf('{', from), text.lastIndexOf('}', to - 1) + 1];
    return { value, isInSentence: isInSentence(text, start, end) };
  }
  return undefined;
}

export function findJsonObject(text: string): JsonObject | undefined {
  return locateJsonObject(text)?.value;
}
