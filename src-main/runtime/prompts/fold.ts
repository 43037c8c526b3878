import type { Fold } from '../../../src-shared/events/run.ts';

export function foldedNote(file: string | undefined): string {
  return file
    ? `Folded to save room. files.read has all of it in ${file}`
    : 'Shortened to save room. Call the tool again if you need the rest.';
}

export function foldedMark(file: string | undefined): string {
  return file ? `[Folded to save room. All of it is in ${file}]` : '[Left out to save room]';
}

export const OPEN_PICTURES =
  'Open picture_files to see this. If you cannot, never claim to have looked at it.';

export const NO_PICTURES =
  'Your model takes no pictures, so you have not seen this one. Work without it, and never claim to have looked at it.';

export const PICTURES_LEFT_OUT: Record<Fold['reason'], string> = {
  room: 'Taken out to save room. Open it again if you need another look.',
  'no-pictures': NO_PICTURES,
  'other-model': 'Taken out when another model took over. Open it again if you need it.',
  refused: "Taken out, because your model's server refused the request with it.",
};

const FOLD_NEWS = 'The conversation grew too long, so the harness';

export function isFoldRemark(text: string): boolean {
  return text.startsWith(FOLD_NEWS);
}

export function foldedTurnsRemark(turns: number, file: string): string {
  return `${FOLD_NEWS} took out ${turns} of your oldest turns. Those calls did run. files.read has them, and any earlier note like this one, in ${file}`;
}

export function foldRemark(toFiles: boolean): string {
  const where = toFiles
    ? 'Each place names the file that holds all of it: use files.read on those that you need.'
    : 'Only excerpts are left: call a tool again if you need more.';
  return `${FOLD_NEWS} folded its oldest long parts and pictures. ${where} Your calls ran as you wrote them; write new ones out in full.`;
}
