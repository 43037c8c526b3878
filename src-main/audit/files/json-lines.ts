import { isObject, type JsonObject, parseJson } from '../../../src-shared/json.ts';
import { damaged, type Input, type Line, readLines } from './lines.ts';

const DEEPEST_NESTING = 200;

/** A comment, or the fence around text that was copied from a chat or an issue. */
const REMARK = /^(#|\/\/|```)/;

export type Warn = (warning: string) => void;

export interface JsonLine {
  number: number;
  value: JsonObject;
}

/** Counts brackets without parsing, so that a line built to exhaust the stack is never parsed. */
function shapeOf(text: string): 'too-deep' | 'open' | 'closed' {
  let depth = 0;
  let inString = false;
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (inString) {
      if (character === '\\') at++;
      else if (character === '"') inString = false;
    } else if (character === '"') inString = true;
    else if (character === '}' || character === ']') depth--;
    else if ((character === '{' || character === '[') && ++depth > DEEPEST_NESTING)
      return 'too-deep';
  }
  return depth > 0 ? 'open' : 'closed';
}

/** Python writes a bare `NaN` or `Infinity`, which JSON does not have. JavaScript writes null. */
function withoutNonNumbers(text: string): string {
  let inString = false;
  return text.replace(/\\.|"|NaN|-?Infinity/g, (token) => {
    if (token === '"') inString = !inString;
    return inString || /^["\\]/.test(token) ? token : 'null';
  });
}

/** One object a line. A last line that stops short is left out with a warning; other damage throws. */
export async function* readJsonLines(
  input: Input,
  warn: Warn,
  lines: AsyncIterable<Line> | Iterable<Line> = readLines(input),
): AsyncGenerator<JsonLine> {
  let unfinished: number | undefined;
  let isFirst = true;
  for await (const line of lines) {
    const text = line.text.trim();
    if (text === '' || REMARK.test(text)) continue;
    const isTitle = isFirst && !/[{["]/.test(text);
    isFirst = false;
    if (isTitle) {
      warn(`${input.name}, line ${line.number}: it is not JSON, and was taken for a title.`);
      continue;
    }
    if (unfinished !== undefined)
      throw damaged(input, unfinished, 'its JSON stops short. Each line must hold a whole object.');
    const shape = shapeOf(text);
    if (shape === 'too-deep')
      throw damaged(
        input,
        line.number,
        `it is nested over ${DEEPEST_NESTING} deep, which is refused.`,
      );
    if (shape === 'open' && text.startsWith('{')) {
      unfinished = line.number;
      continue;
    }
    const value = parseJson(text) ?? parseJson(withoutNonNumbers(text));
    if (!isObject(value))
      throw damaged(input, line.number, 'it is not a JSON object. Each line must hold one.');
    yield { number: line.number, value };
  }
  if (unfinished !== undefined)
    warn(`${input.name}, line ${unfinished}: the last line is cut off, so it was left out.`);
}
