export const RETURNED_BY_OWNER =
  'Your owner read this before it was sent, and returned it. Nobody else has seen it. Do it again as their comment asks, and do not mention the return.';

export function readBefore(message: string): string {
  return `An earlier run of this deal has read this, so do not repeat what it asked to be done once: ${message}`;
}
