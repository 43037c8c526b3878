/** What a check looks at, and the ways in which it looks. */

/** A handed-in file as a reader finds it. */
export interface OpenedFile {
  type: string;
  text: string;
  pages?: number;
  /** The stored results of the formulas that refer to other cells. */
  formulaResults?: number[];
  showsLogo?: boolean;
  showsChart?: boolean;
}

export interface Work {
  files: OpenedFile[];
  /** All that the person can read: the words of the hand-ins and the text of the files. */
  text: string;
}

/** Every number that the text could be read to hold: 1,234.50, 1.234,50, 1 234.5 or a CSV's 12,34. */
export function numbersIn(text: string): number[] {
  const read = (pattern: RegExp, plain: (found: string) => string): number[] =>
    (text.match(pattern) ?? []).map((found) => Number(plain(found)));
  return [
    ...read(/\d+(\.\d+)?/g, (found) => found),
    ...read(/\d{1,3}([,'’ \u00a0\u202f]\d{3})+(\.\d+)?/g, (found) => found.replace(/[^\d.]/g, '')),
    ...read(/\d+([. \u00a0\u202f]\d{3})*,\d\d?(?!\d)/g, (found) =>
      found.replace(/[^\d,]/g, '').replace(',', '.'),
    ),
  ];
}

export const isAmong = (numbers: number[], amount: number): boolean =>
  numbers.some((number) => Math.abs(number - amount) < 0.006);

/** To the cent. An amount of a hundred dollars or more may be rounded to the dollar. */
export function hasAmounts(text: string, ...amounts: number[]): boolean {
  const numbers = numbersIn(text);
  return amounts.every(
    (amount) => isAmong(numbers, amount) || (amount >= 100 && isAmong(numbers, Math.round(amount))),
  );
}

const lettersOf = (text: string): string =>
  text
    .normalize('NFKD')
    .toLowerCase()
    .replace(/[^a-z0-9]/g, '');

/** Whatever the case, the punctuation and the spacing, which a PDF's text seldom keeps. */
export function mentions(text: string, ...phrases: string[]): boolean {
  const letters = lettersOf(text);
  return phrases.every((phrase) => letters.includes(lettersOf(phrase)));
}

export const mentionsDate = (text: string, day: number, month: string): boolean =>
  new RegExp(
    `${day}(st|nd|rd|th)?(of)?${month.slice(0, 3)}|${month.slice(0, 3)}(${month.slice(3)})?(the)?${day}`,
    'i',
  ).test(lettersOf(text));
