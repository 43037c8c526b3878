import { isIP } from 'node:net';
import type { Guard } from './guards.ts';

function passesLuhn(text: string): boolean {
  const digits = [...text.replace(/\D/g, '')].reverse().map(Number);
  const weighed = digits.map((digit, index) =>
    index % 2 === 0 ? digit : ((digit * 2) % 10) + Number(digit > 4),
  );
  return weighed.reduce((sum, digit) => sum + digit, 0) % 10 === 0;
}

function passesIbanCheck(text: string): boolean {
  const compact = text.replaceAll(' ', '');
  const digits = [...(compact.slice(4) + compact.slice(0, 4))]
    .map((character) => parseInt(character, 36))
    .join('');
  return BigInt(digits) % 97n === 1n;
}

interface Finder {
  pattern: RegExp;
  confirms?: (match: string) => boolean;
}

// In the order they are applied: a card number would otherwise be taken for a phone number.
const FINDERS = {
  URL: { pattern: /\bhttps?:\/\/[^\s<>"'\\]*[^\s<>"'\\.,;:!?)]/gi },
  EMAIL_ADDRESS: { pattern: /\b[\w.%+-]{1,64}@(?:[a-z0-9-]{1,63}\.){1,8}[a-z]{2,24}\b/gi },
  IBAN_CODE: {
    pattern: /\b[A-Z]{2}\d{2}(?: ?[A-Z0-9]{4}){2,7}(?: ?[A-Z0-9]{1,3})?\b/g,
    confirms: passesIbanCheck,
  },
  CREDIT_CARD: { pattern: /\b\d(?:[ -]?\d){12,18}\b/g, confirms: passesLuhn },
  US_SSN: { pattern: /\b\d{3}-\d{2}-\d{4}\b/g },
  CA_SIN: { pattern: /\b\d{3}[ -]\d{3}[ -]\d{3}\b/g, confirms: passesLuhn },
  IP_ADDRESS: {
    pattern: /\b(?:\d{1,3}\.){3}\d{1,3}\b|\b[0-9a-f]{1,4}(?::[0-9a-f]{0,4}){2,7}\b/gi,
    confirms: (match) => isIP(match) !== 0,
  },
  PHONE_NUMBER: {
    pattern: /\+\d(?:[ .()-]{0,2}\d){7,14}\b|(?:\(\d{3}\) ?|\b\d{3}[ .-])\d{3}[ .-]\d{4}\b/g,
  },
} satisfies Record<string, Finder>;

export type PersonalDataKind = keyof typeof FINDERS;

export interface PersonalDataOptions {
  /** All of them by default. */
  kinds?: readonly PersonalDataKind[];
  /** Further patterns, by the label that replaces them. */
  custom?: Record<string, RegExp>;
  /** Refuses the text in place of masking it. */
  block?: boolean;
}

/** Swaps personal data for labels such as `[EMAIL_ADDRESS]`. It knows shapes, not names. */
export function personalData({ kinds, custom = {}, block }: PersonalDataOptions = {}): Guard {
  const finders: [string, Finder][] = [
    ...Object.entries(custom).map(([label, { source, flags }]): [string, Finder] => [
      label,
      { pattern: new RegExp(source, `${flags.replace('g', '')}g`) },
    ]),
    ...Object.entries(FINDERS).filter(
      ([kind]) => kinds?.includes(kind as PersonalDataKind) ?? true,
    ),
  ];
  return {
    name: 'personal data',
    check(given) {
      const found = new Set<string>();
      const mask = (text: string, [label, { pattern, confirms }]: [string, Finder]): string =>
        text.replace(pattern, (match) => {
          if (confirms && !confirms(match)) return match;
          found.add(label);
          return `[${label}]`;
        });
      const texts = given.map((text) => finders.reduce(mask, text));
      if (found.size === 0) return { action: 'allow' };
      const reason = `found ${[...found].join(', ')}`;
      return block ? { action: 'block', reason } : { action: 'transform', reason, texts };
    },
  };
}
