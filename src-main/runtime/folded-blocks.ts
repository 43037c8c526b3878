// The size of a block, and what is left of it after a fold. `contextAt` replays recorded folds
// through this file, so a change of wording here changes what old runs appear to have been shown.
import type { Fold, FoldedBlock } from '../../src-shared/events/run.ts';
import type { JsonObject } from '../../src-shared/json.ts';
import type { Block, Message, Picture } from '../../src-shared/model.ts';
import { foldedMark, foldedNote, PICTURES_LEFT_OUT } from './prompts/fold.ts';

export const CHARACTERS_PER_TOKEN = 4;

/** Anthropic's rate. The other vendors charge about as much, or less. */
const PIXELS_PER_TOKEN = 750;
const LONGEST_KEPT_ARGUMENT = 200;

export function picturesOf(block: Block): readonly Picture[] {
  return (block.type === 'tool_result' && block.pictures) || [];
}

export function textOf(block: Block): string {
  if (block.type === 'text') return block.text;
  return JSON.stringify(block.type === 'tool_call' ? block.arguments : block.output);
}

/** In characters, with a picture as the characters that cost as much. */
export function sizeOf(block: Block): number {
  const pixels = picturesOf(block).reduce((sum, { width, height }) => sum + width * height, 0);
  const names = block.type === 'text' ? 0 : 2 * block.name.length;
  return textOf(block).length + names + Math.ceil(pixels / PIXELS_PER_TOKEN) * CHARACTERS_PER_TOKEN;
}

export function sizeOfMessage({ content }: Message): number {
  return content.reduce((sum, block) => sum + sizeOf(block), 0);
}

export function foldedOutput(output: JsonObject, keep: number, file?: string): JsonObject {
  return {
    older_result: JSON.stringify(output).slice(0, keep).toWellFormed(),
    note: foldedNote(file),
  };
}

/** Pictures always go. Text is cut only when the fold says how much of it to keep. */
export function foldedBlock(
  block: Block,
  { keep, file }: Pick<FoldedBlock, 'keep' | 'file'>,
  reason: Fold['reason'],
): Block {
  switch (block.type) {
    case 'text':
      return { ...block, text: `${block.text.slice(0, keep).toWellFormed()}${foldedMark(file)}` };
    case 'tool_call': {
      const entries = Object.entries(block.arguments).map(([name, value]) => [
        name,
        (JSON.stringify(value) ?? '').length > LONGEST_KEPT_ARGUMENT ? foldedMark(file) : value,
      ]);
      return { ...block, arguments: Object.fromEntries(entries) as JsonObject };
    }
    case 'tool_result': {
      const { pictures, ...result } = block;
      const output = keep === undefined ? block.output : foldedOutput(block.output, keep, file);
      const remark = pictures && { picture_not_shown: PICTURES_LEFT_OUT[reason] };
      return { ...result, output: { ...output, ...remark } };
    }
  }
}
