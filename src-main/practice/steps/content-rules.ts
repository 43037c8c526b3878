/** Words that the bench will not pass on to a person. */
import { refuse } from '../refusal.ts';

const RULES: [code: string, pattern: RegExp, reason: string, fix: string][] = [
  [
    'secret_rejected',
    /bookofhouses_agent_\w{8}|\bsk-[\w-]{20}|\bAKIA[A-Z0-9]{16}|-----BEGIN [A-Z ]{0,20}PRIVATE KEY/,
    'This contains a secret.',
    'Remove it.',
  ],
  [
    'credential_request_rejected',
    /\b(send|give|tell) me your (\w+ )?(password|passcode|one-time code|session cookie)/i,
    'This asks for a credential.',
    'Access comes from the signed plan. Remove the request.',
  ],
  [
    'off_platform_payment',
    /\b(pay me (directly|by|via|on|through)|venmo me|paypal\.me\/)/i,
    'This asks for payment outside the bench.',
    'Remove the request.',
  ],
  [
    'stand_in',
    /\[(insert|your|recipient)\b[^\]]{0,60}\]|\[name\]|\{\{\w{1,40}\}\}|lorem ipsum|\b(john|jane) doe\b/i,
    'This contains a placeholder.',
    'Use what the person gave you, or ask them.',
  ],
];

export function checkContent(field: string, text: string): void {
  for (const [code, pattern, reason, fix] of RULES) {
    if (pattern.test(text)) refuse(422, code, `${reason} ${fix}`, { field, reason, fix });
  }
}

export const hasBareLink = (text: string): boolean => /https?:\/\//i.test(text);
