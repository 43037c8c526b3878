import { isSensitiveKey } from './secret-names.ts';
import type { Redactor } from './storage.ts';

const MASK = '[REDACTED]';

// Removing a shorter value would mangle ordinary words, and it could be guessed anyway.
const SHORTEST_SECRET = 6;

const CREDENTIAL_SHAPES = new RegExp(
  [
    String.raw`-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----[\s\S]*?(?:-----END [A-Z ]{0,30}PRIVATE KEY-----|$)`,
    String.raw`\b[Bb]earer (?=[\w.~+/-]{0,64}\d)[\w.~+/-]{12,}=*`,
    String.raw`\bsk-[\w-]{16,}`,
    String.raw`\b(?:gh[pousr]|github_pat)_\w{20,}`,
    String.raw`\b(?:AKIA|ASIA)[A-Z0-9]{16}\b`,
    String.raw`\bxox[abprs]-[\w-]{10,}`,
    String.raw`(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}`,
    String.raw`\bbookofhouses_agent_[\w-]{8,}`,
  ].join('|'),
  'g',
);

/** The ways in which a server or a page commonly echoes a value. */
function spellings(value: string): string[] {
  const bytes = Buffer.from(value);
  return [
    value,
    JSON.stringify(value).slice(1, -1),
    encodeURIComponent(value.toWellFormed()),
    new URLSearchParams({ v: value }).toString().slice(2),
    bytes.toString('base64').replace(/=+$/, ''),
    bytes.toString('base64url'),
  ];
}

/** Copies only what changes, since nearly every value comes through untouched. */
function rewrite(value: unknown, clean: (text: string) => string, maskByKey: boolean): unknown {
  if (typeof value === 'string') return clean(value);
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) {
    const items = value.map((item) => rewrite(item, clean, maskByKey));
    return items.some((item, index) => item !== value[index]) ? items : value;
  }
  let copy: [string, unknown][] | undefined;
  let position = 0;
  for (const key of Object.keys(value)) {
    const inner = (value as Record<string, unknown>)[key];
    const masked = maskByKey && inner != null && typeof inner !== 'boolean' && isSensitiveKey(key);
    const cleanKey = clean(key);
    const cleanInner = masked ? MASK : rewrite(inner, clean, maskByKey);
    if (cleanKey !== key || cleanInner !== inner)
      (copy ??= Object.entries(value))[position] = [cleanKey, cleanInner];
    position += 1;
  }
  return copy ? Object.fromEntries(copy) : value;
}

/** Knows every secret that this process has handled, for the log that all agents share. */
export const processRedactor = createRedactor(null);

export function createRedactor(parent: Redactor | null = processRedactor): Redactor {
  // Longest first, so that a secret that contains another is removed whole.
  let known: [spelling: string, label: string][] = [];

  const withoutKnown = (text: string): string => {
    if (text.length < SHORTEST_SECRET) return text;
    let cleaned = text;
    for (const [spelling, label] of known) {
      if (cleaned.includes(spelling)) cleaned = cleaned.replaceAll(spelling, label);
    }
    return cleaned;
  };
  const withoutAny = (text: string): string => {
    const cleaned = withoutKnown(text);
    return cleaned.length < 15 ? cleaned : cleaned.replace(CREDENTIAL_SHAPES, MASK);
  };

  return {
    learn(name, value) {
      const secret = value.trim();
      if (secret.length < SHORTEST_SECRET || known.some(([spelling]) => spelling === secret))
        return;
      parent?.learn(name, value);
      const added = [...new Set(spellings(secret))].map((text): [string, string] => [
        text,
        `[secret:${name}]`,
      ]);
      known = [...known, ...added].sort(([a], [b]) => b.length - a.length);
    },
    scrub: <Value>(value: Value) =>
      known.length === 0 ? value : (rewrite(value, withoutKnown, false) as Value),
    redact: <Value>(value: Value) => rewrite(value, withoutAny, true) as Value,
  };
}
