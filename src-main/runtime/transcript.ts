import type { Block, Message, ToolCall, ToolResultBlock } from '../../src-shared/model.ts';
import { FOLDED_NOTE } from './prompts/loop.ts';

const FOLD_ABOVE_CHARACTERS = 400;

/** The messages of one wake. Each step costs the same however long the wake has grown. */
export class Transcript {
  #messages: Message[] = [];
  #foldable: { message: number; block: ToolResultBlock; json: string }[] = [];
  /** The size of the conversation as the model would read it now. */
  characters = 0;

  get messages(): readonly Message[] {
    return this.#messages;
  }

  /** The text blocks of the newest message, if it is the user's. */
  newestTexts(): string[] {
    const newest = this.#messages.at(-1);
    if (newest?.role !== 'user') return [];
    return newest.content.flatMap((block) => (block.type === 'text' ? [block.text] : []));
  }

  addText(text: string): void {
    this.#addToUser({ type: 'text', text });
    this.characters += text.length;
  }

  addReply(text: string, calls: readonly ToolCall[]): void {
    const content: Block[] = text ? [{ type: 'text', text }] : [];
    for (const { id, name, arguments: args } of calls) {
      content.push({ type: 'tool_call', id, name, arguments: args });
    }
    this.#messages.push({ role: 'assistant', content });
    this.characters += JSON.stringify(content).length;
  }

  addResult(block: ToolResultBlock, keepWhole: boolean): void {
    this.#addToUser(block);
    const json = JSON.stringify(block.output);
    this.characters += json.length;
    if (!keepWhole && json.length > FOLD_ABOVE_CHARACTERS) {
      this.#foldable.push({ message: this.#messages.length - 1, block, json });
    }
  }

  /** Shortens the long tool results outside the newest message. A fresh result is never cut. */
  fold(): void {
    const newest = this.#messages.length - 1;
    for (const { message, block, json } of this.#foldable) {
      const holder = this.#messages[message];
      if (message === newest || !holder) continue;
      const output = {
        older_result: json.slice(0, FOLD_ABOVE_CHARACTERS).toWellFormed(),
        note: FOLDED_NOTE,
      };
      const content = holder.content.map((each) => (each === block ? { ...block, output } : each));
      this.#messages[message] = { role: 'user', content };
      this.characters += JSON.stringify(output).length - json.length;
    }
    this.#foldable = this.#foldable.filter(({ message }) => message === newest);
  }

  // Messages are replaced rather than changed, so that a request already handed out stays as it was.
  #addToUser(block: Block): void {
    const newest = this.#messages.at(-1);
    if (newest?.role !== 'user') this.#messages.push({ role: 'user', content: [block] });
    else
      this.#messages[this.#messages.length - 1] = {
        role: 'user',
        content: [...newest.content, block],
      };
  }
}
