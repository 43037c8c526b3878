// A model's reasoning goes back unchanged, in its place, and only to the model that wrote it.
import type { Message, ModelRequest } from '../../../src-shared/model.ts';
import type { ModelReply } from '../../runtime/rail.ts';
import { sha256 } from '../../runtime/event-hash.ts';

/** Vendors tie reasoning to the model, and Anthropic also to the system text and the tools. */
export function thinkingKey(api: string, model: string, { system, tools }: ModelRequest): string {
  return sha256(JSON.stringify([api, model, system, tools]));
}

export function thinkingOf(key: string, items: unknown[]): Pick<ModelReply, 'thinking'> {
  return items.length > 0 ? { thinking: { key, items } } : {};
}

/** Reasoning from before a change is left out for good, since later turns were made without it. */
export function withValidThinking(
  messages: readonly Message[],
  key: string | undefined,
): Message[] {
  const changed = messages.findLastIndex(({ thinking }) => thinking && thinking.key !== key);
  return messages.map((message, index) =>
    index <= changed ? { role: message.role, content: message.content } : message,
  );
}

interface Placed<Item> {
  /** How many of the reply's blocks came before it. All of its text makes one block. */
  after: number;
  item: Item;
}

/** The reasoning among a reply's parts. */
export function placeThinking<Part>(
  parts: readonly Part[],
  kindOf: (part: Part) => 'thinking' | 'text' | 'call' | undefined,
): Placed<Part>[] {
  const placed: Placed<Part>[] = [];
  let [texts, calls] = [0, 0];
  for (const part of parts) {
    const kind = kindOf(part);
    if (kind === 'thinking') placed.push({ after: texts + calls, item: part });
    else if (kind === 'text') texts = 1;
    else if (kind === 'call') calls += 1;
  }
  return placed;
}

/** A message's blocks in the vendor's form, with its reasoning between them. None may end it. */
export function interleave<Part>({ thinking }: Message, blocks: Part[]): Part[] {
  const placed = (thinking?.items ?? []) as Placed<Part>[];
  const last = blocks.length - 1;
  return blocks.flatMap((block, index) => [
    ...placed.filter(({ after }) => Math.min(after, last) === index).map(({ item }) => item),
    block,
  ]);
}
