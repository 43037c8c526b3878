/** Skips the calling test when a system part is missing, or fails it under CI=true. */
export function requireSystemPart(
  test: { skip(condition: boolean, reason: string): unknown },
  present: unknown,
  reason: string,
) {
  if (present) return;
  if (process.env.CI === 'true') throw new Error(`Missing under CI: ${reason}`);
  test.skip(true, reason);
}
