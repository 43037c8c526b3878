/**
 * A proposal's odds from 0 to 1, or null if it named none. The bench takes a number above 1 as a
 * percentage and refuses 0, so the journal has 0 for none.
 */
export function statedOdds(odds: number | undefined): number | null {
  if (!odds) return null;
  return odds > 1 ? odds / 100 : odds;
}
