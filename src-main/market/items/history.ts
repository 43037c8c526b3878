import type { JsonObject } from '../../../src-shared/json.ts';
import type { State } from '../../runtime/storage.ts';
import { remainingMs, type Wait, waitFor } from '../../system/wait.ts';
import { QUESTION_REST_MS } from '../dispatch/loop-guard.ts';
import { fingerprint } from '../fingerprint.ts';
import type { Settlement, Work } from '../work.ts';
import type { Item } from './envelope.ts';
import { newsIn, questionIn, sentencesIn } from './news.ts';

interface Kept {
  /** Prints of all that was said, by anyone, and how often an item has brought something new. */
  said: string[];
  news: number;
  /** The item's id, once for each accepted answer and each failed try. */
  accepted: string[];
  failed: string[];
  /** Prints of the questions put to the person since a step last got another kind of answer. */
  asked: string[];
  /** The steps that wait for the person's answer. Each may come back under another id. */
  resting: ({ id: string; instruction: string } & Wait)[];
}

const printOf = (value: unknown): string => fingerprint(value).slice(0, 16);
const wordsPrint = (words: string): string => printOf(words.trim().toLowerCase().split(/\s+/));
const count = (ids: string[], { id }: Item): number => ids.filter((each) => each === id).length;

/** What the items of one deal have brought and how they were answered, for the loop guard. */
export class ItemHistory {
  readonly #state: State;
  readonly #key: string;

  constructor(state: State, deal: string) {
    this.#state = state;
    this.#key = `items.history:${deal}`;
  }

  static of(state: State, { step, lane }: Work): ItemHistory {
    return new ItemHistory(state, step?.deal ?? lane);
  }

  /** Takes in an item's news, which counts once however often it is shown. */
  hear(item: Item): void {
    const { said, news, resting } = this.#read();
    const fresh = newsIn(item)
      .map(printOf)
      .filter((print) => !said.includes(print));
    if (fresh.length === 0) return;
    // A message is answered first, so that the step's run finds it in the conversation.
    const stillResting = item.kind === 'message' ? resting : [];
    this.#change({ said: [...said, ...fresh], news: news + 1, resting: stillResting });
  }

  counts(item: Item): Record<'news' | 'progress' | 'timesAccepted' | 'timesFailed', number> {
    const { news, accepted, failed, asked } = this.#read();
    return {
      news,
      progress: accepted.length - asked.length,
      timesAccepted: count(accepted, item),
      timesFailed: count(failed, item),
    };
  }

  isResting(item: Item, now: number): boolean {
    if (item.kind !== 'step') return false;
    return this.#read().resting.some(
      ({ id, instruction, ...wait }) =>
        (item.id === id || printOf(item.do) === instruction) && remainingMs(wait, now) > 0,
    );
  }

  repeatsQuestion(item: Item, answer: JsonObject): boolean {
    const question = questionIn(item, answer);
    return question !== undefined && this.#read().asked.includes(wordsPrint(question));
  }

  /** For an answer that the bench accepted. Noting it again changes nothing that is counted. */
  noteAnswer(item: Item, answer: JsonObject, now: number): void {
    const { said, asked, resting } = this.#read();
    const question = questionIn(item, answer);
    if (question !== undefined)
      this.#change({
        asked: [...new Set([...asked, wordsPrint(question)])],
        resting: [
          ...resting.filter((wait) => remainingMs(wait, now) > 0),
          { id: item.id, instruction: printOf(item.do), ...waitFor(QUESTION_REST_MS, now) },
        ],
      });
    else if (item.kind === 'step') this.#change({ asked: [] });
    // A later message may quote the agent, which is no news.
    else if (item.kind === 'message')
      this.#change({ said: [...new Set([...said, ...sentencesIn(answer).map(printOf)])] });
  }

  noteSettled({ id, kind }: Item, { outcome, unfinished }: Settlement): void {
    const { accepted, failed } = this.#read();
    if (outcome !== 'done') this.#change({ failed: [...failed, id] });
    else if (!unfinished) this.#change({ accepted: [...accepted, id] });
    if (kind === 'message') this.#change({ resting: [] });
  }

  #read(): Kept {
    const empty = { said: [], news: 0, accepted: [], failed: [], asked: [], resting: [] };
    return this.#state.get<Kept>(this.#key) ?? empty;
  }

  #change(change: Partial<Kept>): void {
    this.#state.set(this.#key, { ...this.#read(), ...change });
  }
}
