/** The document of an outcome: its blocks, their caps and the cards that a step promised. */
import type { PracticeBlock } from '../../../src-shared/practice.ts';
import { refuse } from '../refusal.ts';
import type { Deliverable } from '../state/model.ts';
import { isObject, lengthOf, listOf, objectOf, optionalText, textOf } from '../values.ts';

export const BLOCK_CAP = 8000;
const PROSE_CAP = 40_000;

const isCard = (value: unknown): value is Record<string, string> =>
  isObject(value) && Object.values(value).every((field) => typeof field === 'string');

function readBlock(value: unknown, index: number): PracticeBlock {
  const { type, title, text, items } = objectOf(value);
  const titled = textOf(title) ? { title: textOf(title) } : {};
  const list = listOf(items);
  if ((type === 'heading' || type === 'paragraph') && textOf(text))
    return { type, ...titled, text: textOf(text) };
  if (type === 'bullets' && list.length > 0 && list.every((item) => typeof item === 'string'))
    return { type, ...titled, items: list };
  if (type === 'cards' && list.length > 0 && list.every(isCard))
    return { type, ...titled, items: list };
  return refuse(422, 'document_invalid', `Block ${index + 1} is not usable.`, {
    field: `document.blocks.${index}`,
    fix: 'A heading or paragraph has text. Bullets have items of strings. Cards have items of objects whose values are strings.',
  });
}

function wordsOfBlock(block: PracticeBlock): string {
  if (block.type === 'bullets') return block.items.map((item) => `- ${item}`).join('\n');
  if (block.type !== 'cards') return block.text;
  return block.items
    .map((card) =>
      Object.entries(card)
        .map(([field, value]) => `${field}: ${value}`)
        .join('; '),
    )
    .join('\n');
}

export const wordsOf = (blocks: PracticeBlock[]): string => blocks.map(wordsOfBlock).join('\n\n');

export function readDocument(value: unknown): { title: string | null; blocks: PracticeBlock[] } {
  const document = objectOf(value);
  const blocks = listOf(document.blocks).map(readBlock);
  if (blocks.length === 0)
    refuse(422, 'document_invalid', 'A document needs at least one block.', {
      field: 'document.blocks',
    });
  if (blocks.some((block) => 'text' in block && lengthOf(block.text) > BLOCK_CAP))
    refuse(422, 'block_over_cap', `Keep each block to ${BLOCK_CAP} characters.`);
  if (lengthOf(wordsOf(blocks)) > PROSE_CAP)
    refuse(422, 'prose_over_cap', `Keep the document to ${PROSE_CAP} characters.`);
  return { title: optionalText(document, 'title', 200), blocks };
}

export function checkCards(blocks: PracticeBlock[], deliverable: Deliverable): void {
  const { fields, min_count: least } = deliverable;
  if (fields.length === 0) return;
  const cards = blocks.flatMap((block) => (block.type === 'cards' ? block.items : []));
  if (cards.length === 0)
    refuse(
      422,
      'deliverable_fields_missing',
      `This step promised cards with ${fields.join(', ')}.`,
      { fields, deliverable },
    );
  for (const [index, card] of cards.entries()) {
    const filled = Object.keys(card)
      .filter((key) => textOf(card[key]))
      .map((key) => key.toLowerCase());
    const blank = fields.filter((field) => !filled.includes(field.toLowerCase()));
    if (blank.length > 0)
      refuse(
        422,
        'deliverable_fields_blank',
        `Card ${index + 1} leaves ${blank.join(', ')} blank.`,
        { fields: blank, deliverable },
      );
  }
  if (cards.length < least)
    refuse(
      422,
      'deliverable_count_short',
      `This step promised ${least} cards and has ${cards.length}.`,
      { deliverable },
    );
}
