const DECIMAL = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

/** A number, or text that spells one. A blank, a boolean, NaN or an infinity is no number. */
export function numberOf(value: unknown): number | undefined {
  const number = typeof value === 'string' && DECIMAL.test(value.trim()) ? Number(value) : value;
  return typeof number === 'number' && Number.isFinite(number) ? number : undefined;
}

/** Rounds as Python does: on the exact binary value, with an exact tie going to the even digit. */
export function roundHalfEven(value: number, decimals: number): number {
  // `toFixed` is exact as well, and differs only in sending a tie away from zero.
  const exact = value.toFixed(100);
  const kept = exact.slice(0, exact.indexOf('.') + 1 + decimals);
  const isTie = /^50*$/.test(exact.slice(kept.length));
  const isEven = /[02468]\.?$/.test(kept);
  return Number(isTie && isEven ? kept : value.toFixed(decimals)) || 0;
}

export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

/** Null for no values. */
export function median(values: readonly number[], decimals: number): number | null {
  if (values.length === 0) return null;
  const sorted = values.toSorted((a, b) => a - b);
  const middle = sorted.slice((sorted.length - 1) >> 1, (sorted.length >> 1) + 1);
  return roundHalfEven(sum(middle) / middle.length, decimals);
}
