import { isObject, type JsonObject, object } from '../../../../src-shared/json.ts';
import { omit, pick, text } from '../../../bench/wire.ts';
import { historyLeftOut, ONLY_THE_END, textMoved } from '../../prompts/deal-so-far.ts';
import { type DealFolder, HISTORY_FILE, longTextsFile } from './deal-folder.ts';

export interface Entry {
  content: JsonObject;
  /** It tells of the want, the promise or the plan. */
  isOfTerms: boolean;
}

const SHORT_BYTES = 400;

/** In bytes, which follow a model's tokens across scripts better than characters do. */
const sizeOf = (value: unknown): number => Buffer.byteLength(JSON.stringify(value));

export function mapTexts(value: unknown, change: (words: string) => string): unknown {
  if (typeof value === 'string') return change(value);
  if (Array.isArray(value)) return value.map((each) => mapTexts(each, change));
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, each]) => [key, mapTexts(each, change)]),
  );
}

/** An item can bring a whole thread as one message, whose end is then the newest that was said. */
function withinRoom(content: JsonObject, room: number): JsonObject {
  const words = text(content.person_wrote) ?? '';
  const size = sizeOf(words);
  if (size <= room / 2) return content;
  const end = words.slice(Math.floor(words.length * (1 - room / 2 / size))).toWellFormed();
  return { ...content, person_wrote: ONLY_THE_END + end };
}

/**
 * Entries stay whole or go, the newest staying first. The terms and short remarks have a share of
 * their own, so that no run of long messages pushes out a "please stop".
 */
export async function fitHistory(
  entries: Entry[],
  room: number,
  folder: DealFolder,
): Promise<JsonObject> {
  const all = entries.map(({ content }) => content);
  if (sizeOf(all) <= room) return { history: all };

  const sized = entries.map(({ content: whole, isOfTerms }) => {
    const content = withinRoom(whole, room);
    return { content, isOfTerms, size: sizeOf(content) };
  });
  const newestFirst = sized.toReversed();
  const isShort = ({ size }: { size: number }): boolean => size <= SHORT_BYTES;
  const shares = [
    [0.3, newestFirst.filter(({ isOfTerms }) => isOfTerms)],
    [0.45, newestFirst.filter((entry) => isShort(entry) && 'person_wrote' in entry.content)],
    [1, newestFirst],
  ] as const;
  const kept = new Set<JsonObject>();
  let used = 0;
  for (const [share, candidates] of shares) {
    for (const { content, size } of candidates) {
      if (kept.has(content) || used + size > room * share) continue;
      kept.add(content);
      used += size;
    }
  }
  const lines = all.map((content) => JSON.stringify(content));
  const file = await folder.writeOverflow(HISTORY_FILE, `${lines.join('\n')}\n`);
  const notWhole = all.filter((content) => !kept.has(content));
  return {
    history: sized.map(({ content }) => content).filter((content) => kept.has(content)),
    history_left_out: historyLeftOut(notWhole.length, file),
  };
}

/**
 * For an input that is too long by itself, as with a hundred unanswered messages. Its long texts go
 * to a file in their order, an item's instruction last, and the last to go keeps the end that fits.
 */
export async function fitTexts(
  input: JsonObject,
  room: number,
  folder: DealFolder,
): Promise<JsonObject> {
  let excess = sizeOf(input) - room;
  if (excess <= 0) return input;
  const path = longTextsFile(input);
  const moved: string[] = [];
  const inOrder = { ...omit(input, ['do', 'answer']), ...pick(input, ['do']) };
  const fitted = mapTexts(inOrder, (words) => {
    const size = sizeOf(words);
    if (excess <= 0 || size <= SHORT_BYTES) return words;
    const marker = textMoved(moved.push(words), path);
    excess += marker.length;
    const end = words.slice(Math.ceil((words.length * excess) / size)).toWellFormed();
    excess = end ? 0 : excess - size;
    return marker + end;
  });
  if (moved.length === 0) return input;
  const texts = moved.map((words, index) => `# Text ${index + 1}\n${words}\n`);
  const file = await folder.writeOverflow(path, texts.join('\n'));
  return file ? { ...input, ...object(fitted) } : input;
}
