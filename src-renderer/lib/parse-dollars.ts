import { InputError } from '../../src-shared/failure.ts';

/** An amount as people type it: "$5", "12.50", "12,50" or "1,200". Blank is null. */
export function parseDollars(typed: string): number | null {
  const text = typed.replace(/[$\s]/g, '');
  if (text === '') return null;
  const grouped = /^[1-9]\d{0,2}(,\d{3})+(\.\d*)?$/.test(text);
  const plain = grouped ? text.replaceAll(',', '') : text.replace(',', '.');
  if (/^(\d+\.?\d*|\.\d+)$/.test(plain)) return Number(plain);
  throw new InputError('not-an-amount', 'Type an amount in dollars, such as 5 or 12.50.');
}
