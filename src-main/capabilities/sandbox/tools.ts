import type { Capability } from '../../runtime/capability.ts';

/** `shell.run`. */
export function shellTools(): Capability[] {
  return [];
}
