// An item's context also changes with the agent's own writes, and most of its shape is not
// published. So only the parts that are known to come from someone else count as news.
import { isObject, type JsonObject, object, rows } from '../../../src-shared/json.ts';
import { firstText } from '../../bench/replies.ts';
import type { Item } from './envelope.ts';

const ASKING_STATUS = /(^|[^a-z])(ask|a?wait|block|clarif|input|need|question)/i;

/** The strings of several words at any depth, which leaves out ids, counts and times. */
export function sentencesIn(value: unknown): string[] {
  if (typeof value === 'string') return /\S\s+\S/.test(value) ? [value] : [];
  return Array.isArray(value) || isObject(value) ? Object.values(value).flatMap(sentencesIn) : [];
}

/** Each thing in an item that someone other than the agent wrote or sent. */
export function newsIn({ kind, about, context }: Item): unknown[] {
  const { line, inputs } = object(context);
  if (kind === 'message') return line == null ? sentencesIn(context) : [[line, about?.message_id]];
  const { person_said, files } = object(inputs);
  const sent = rows(files).filter(({ from }) => from !== 'agent');
  return [...rows(person_said), ...sent.map((file) => file.file_id ?? file.filename ?? null)];
}

/** The words of an answer to a step that asks the person something, and hands nothing in. */
export function questionIn({ kind }: Item, answer: JsonObject): string | undefined {
  const { status, reply, question, blocker, message, result, note, document } = answer;
  if (kind !== 'step') return undefined;
  const words = firstText(reply, question, blocker, message);
  if (typeof status === 'string' && ASKING_STATUS.test(status))
    return words ?? firstText(result, note) ?? status;
  const handsIn = status === 'done' || result != null || document != null;
  return handsIn ? undefined : words;
}
