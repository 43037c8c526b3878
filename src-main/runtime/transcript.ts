import type { Fold } from '../../src-shared/events/run.ts';
import type {
  Block,
  Message,
  Thinking,
  ToolCall,
  ToolResultBlock,
} from '../../src-shared/model.ts';
import {
  foldedBlock,
  foldedOutput,
  picturesOf,
  sizeOf,
  sizeOfMessage,
  textOf,
} from './folded-blocks.ts';

/** What a fold leaves of a text that it writes to no file. */
export const EXCERPT_CHARACTERS = 400;

/** Anything shorter would gain nothing from a fold. */
export const FOLD_ABOVE_CHARACTERS = 600;

/** A block that a fold could make smaller, and where it is. */
export interface Foldable {
  message: number;
  block: number;
  content: Block;
  /** False when only its pictures can go. */
  isLong: boolean;
}

/**
 * The messages of one wake, which only grow between folds. Each step costs the same however long
 * the wake has grown. Messages are replaced rather than changed, so that a request already handed
 * out stays as it was.
 */
export class Transcript {
  #messages: Message[] = [];
  #foldable: Foldable[] = [];
  #withPictures: Foldable[] = [];
  #uncut: { message: number; block: number }[] = [];
  #thinkingCharacters = 0;
  /** The size of the conversation as the model would read it now. */
  characters = 0;
  /** How much of that lies in blocks that can be folded. */
  foldableCharacters = 0;

  get messages(): readonly Message[] {
    return this.#messages;
  }

  /** Oldest first. */
  get foldable(): readonly Foldable[] {
    return this.#foldable;
  }

  get withPictures(): readonly Foldable[] {
    return this.#withPictures;
  }

  get thinkingCharacters(): number {
    return this.#thinkingCharacters;
  }

  /** The text blocks of the newest message, if it is the user's. */
  newestTexts(): string[] {
    const newest = this.#messages.at(-1);
    if (newest?.role !== 'user') return [];
    return newest.content.flatMap((block) => (block.type === 'text' ? [block.text] : []));
  }

  addText(text: string): void {
    this.#add('user', { type: 'text', text }, true);
  }

  addReply(text: string, calls: readonly ToolCall[], thinking?: Thinking): void {
    this.#messages.push({ role: 'assistant', content: [], ...(thinking && { thinking }) });
    const size = thinking ? JSON.stringify(thinking).length : 0;
    this.#thinkingCharacters += size;
    this.characters += size;
    if (text) this.#add('assistant', { type: 'text', text }, false);
    for (const { id, name, arguments: args } of calls)
      this.#add('assistant', { type: 'tool_call', id, name, arguments: args }, false);
  }

  addResult(block: ToolResultBlock, keepWhole: boolean): void {
    const place = this.#add('user', block, keepWhole);
    if (!keepWhole) this.#uncut.push(place);
  }

  /** All thinking goes too, since a vendor accepts it only after the messages that led to it. */
  fold({ reason, blocks, turns }: Fold): void {
    for (const place of blocks)
      this.#replace(place, (content) => foldedBlock(content, place, reason));
    this.#messages = this.#messages.map((each) =>
      each.thinking ? { role: each.role, content: each.content } : each,
    );
    this.characters -= this.#thinkingCharacters;
    this.#thinkingCharacters = 0;
    if (turns) this.#remove(new Set(turns.flatMap((reply) => [reply, reply + 1])));
    this.#trackAfresh();
  }

  /** Rebuilds a turn that was recorded without `results_whole`, which saw older results cut. */
  cutOlderResults(): void {
    const newest = this.#messages.length - 1;
    for (const place of this.#uncut.filter(({ message }) => message !== newest)) {
      this.#replace(place, (content) =>
        content.type === 'tool_result' && textOf(content).length > EXCERPT_CHARACTERS
          ? { ...content, output: foldedOutput(content.output, EXCERPT_CHARACTERS) }
          : content,
      );
    }
    this.#uncut = this.#uncut.filter(({ message }) => message === newest);
    this.#trackAfresh();
  }

  #add(role: Message['role'], content: Block, keepWhole: boolean): Omit<Foldable, 'isLong'> {
    if (this.#messages.at(-1)?.role !== role) this.#messages.push({ role, content: [] });
    const message = this.#messages.length - 1;
    const holder = this.#messages[message] as Message;
    this.#messages[message] = { ...holder, content: [...holder.content, content] };
    this.characters += sizeOf(content);
    const place = { message, block: holder.content.length, content };
    this.#track({ ...place, isLong: !keepWhole });
    return place;
  }

  #remove(gone: ReadonlySet<number>): void {
    const moved = new Map<number, number>();
    this.#messages = this.#messages.filter((message, index) => {
      if (gone.has(index)) this.characters -= sizeOfMessage(message);
      else moved.set(index, moved.size);
      return !gone.has(index);
    });
    const move = <Place extends { message: number }>(place: Place): Place[] => {
      const message = moved.get(place.message);
      return message === undefined ? [] : [{ ...place, message }];
    };
    this.#foldable = this.#foldable.flatMap(move);
    this.#uncut = this.#uncut.flatMap(move);
  }

  #track(place: Foldable): void {
    const isLong = place.isLong && textOf(place.content).length > FOLD_ABOVE_CHARACTERS;
    const hasPictures = picturesOf(place.content).length > 0;
    if (!isLong && !hasPictures) return;
    const foldable = { ...place, isLong };
    this.#foldable.push(foldable);
    if (hasPictures) this.#withPictures.push(foldable);
    this.foldableCharacters += sizeOf(place.content);
  }

  #trackAfresh(): void {
    const before = this.#foldable;
    this.#foldable = [];
    this.#withPictures = [];
    this.foldableCharacters = 0;
    for (const place of before) {
      const content = this.#messages[place.message]?.content[place.block];
      if (content) this.#track({ ...place, content });
    }
  }

  #replace(
    { message, block }: { message: number; block: number },
    change: (content: Block) => Block,
  ): void {
    const holder = this.#messages[message];
    const before = holder?.content[block];
    if (!holder || !before) return;
    const after = change(before);
    this.#messages[message] = { ...holder, content: holder.content.with(block, after) };
    this.characters += sizeOf(after) - sizeOf(before);
  }
}
