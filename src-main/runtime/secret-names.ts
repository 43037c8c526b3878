import { isObject } from '../../src-shared/json.ts';

export const SECRET_NAME = /^[A-Za-z][A-Za-z0-9_.-]{0,127}$/;

/** The secrets made for the model, and the only ones that it reaches without a grant. */
export const AGENT_SECRET_PREFIX = 'AGENT_';

const CREDENTIAL_ENDING =
  /(secret|password|passwd|passphrase|credentials?|authorization|cookies?|token|(api|access|private|secret|recovery)key)$/;

const verdicts = new Map<string, boolean>();
const REMEMBERED_VERDICTS = 4096;

/** Judges by how the name ends, so `api_key` counts while `max_tokens` and `secretary` do not. */
export function isSensitiveKey(key: string): boolean {
  let verdict = verdicts.get(key);
  if (verdict === undefined) {
    verdict = CREDENTIAL_ENDING.test(key.toLowerCase().replace(/[^a-z]/g, ''));
    if (verdicts.size < REMEMBERED_VERDICTS && key.length < 64) verdicts.set(key, verdict);
  }
  return verdict;
}

export function findSensitiveKey(value: unknown): string | undefined {
  if (!isObject(value) && !Array.isArray(value)) return undefined;
  for (const [key, inner] of Object.entries(value)) {
    const found = isSensitiveKey(key) ? key : findSensitiveKey(inner);
    if (found) return found;
  }
  return undefined;
}
