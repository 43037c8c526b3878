import type { Disclosure, PrivateMatter } from '../../../src-shared/audit.ts';
import { parseJson } from '../../../src-shared/json.ts';
import type { Link } from './chain.ts';

/**
 * The kinds that hold only identifiers, figures and hashes. Any other may quote the person, since
 * the model does, so a kind that is new to this list is withheld until someone adds it.
 */
const IMPERSONAL_KINDS = new Set([
  'model.request',
  'deal.signed',
  'deal.step_approved',
  'deal.ended',
  'deal.receipt',
]);

const FILE_KINDS = new Set(['artifact.stored', 'deal.file']);

// Inside a prompt, JSON is quoted once more, hence the optional backslashes.
const FILE_TALK =
  /"(?:files\.(?:read|write|list)|filename|content_base64)\\*"|\bfrom_(?:person|earlier_steps)\//;
const MAIL_TALK = /"(?:email\.\w+|contact_ref|recipient)\\*"/;

const EMAIL_ADDRESS = /\b[\w.%+-]{1,64}@(?:[a-z0-9-]{1,63}\.){1,8}[a-z]{2,24}\b/gi;
const PHONE_NUMBER =
  /(?<![\w/+-]|\d\.)(?!\d{4}-\d\d-\d\d|\d+\.\d+(?![\d.]))[+(]{0,2}\d(?:[ ().-]{0,2}\d){8,14}(?![\w/-])/g;

function* textsIn(value: unknown): Generator<string> {
  if (typeof value === 'string') yield value;
  else if (typeof value === 'object' && value !== null)
    for (const inner of Object.values(value)) yield* textsIn(inner);
}

/** The email addresses and phone numbers in JSON or in plain text. It knows shapes, not names. */
export function contactsIn(text: string): string[] {
  return [...textsIn(parseJson(text) ?? text)].flatMap((each) => {
    const plain = each.replace(/\\+[nrt]/g, ' ');
    return [...(plain.match(EMAIL_ADDRESS) ?? []), ...(plain.match(PHONE_NUMBER) ?? [])];
  });
}

/** What the owner has yet to tick before this text may be handed over. */
export function withheldFromText(text: string, disclosure: Disclosure): PrivateMatter[] {
  const withheld: PrivateMatter[] = disclosure.words ? [] : ['words'];
  if (!disclosure.contacts && (MAIL_TALK.test(text) || contactsIn(text).length > 0))
    withheld.push('contacts');
  if (!disclosure.files && FILE_TALK.test(text)) withheld.push('files');
  return withheld;
}

/** A payload has one hash, so it goes whole or not at all. */
export function withheldFromEvent(
  { kind, payload = '' }: Link,
  disclosure: Disclosure,
): PrivateMatter[] {
  if (IMPERSONAL_KINDS.has(kind)) return [];
  if (FILE_KINDS.has(kind))
    return withheldFromText(payload, { ...disclosure, words: true, files: true }).concat(
      disclosure.files ? [] : ['files'],
    );
  const withheld = withheldFromText(payload, disclosure);
  const isAboutSomeone = ['deal.act', 'deal.outside_reply', 'deal.waiting'].includes(kind);
  if (isAboutSomeone && !disclosure.contacts && !withheld.includes('contacts'))
    withheld.push('contacts');
  return withheld;
}
