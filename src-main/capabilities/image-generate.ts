import type { Capability } from '../runtime/capability.ts';
import type { Rail } from '../runtime/rail.ts';

/** `image.generate`, if the rail can make pictures. */
export function imageTools(_rail: Rail): Capability[] {
  return [];
}
