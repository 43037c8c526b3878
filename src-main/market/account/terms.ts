import { InputError } from '../../../src-shared/failure.ts';
import { isObject } from '../../../src-shared/json.ts';
import type { TermsView } from '../../../src-shared/market.ts';
import type { NewNotice } from '../../../src-shared/notice.ts';
import { acceptTerms, owesTerms, readTerms } from '../../bench/identity.ts';
import type { SourceContext } from '../work.ts';

export const TERMS_NOTICE: NewNotice = {
  key: 'terms',
  kind: 'terms',
  title: "The bench's terms are waiting for your answer",
  body: 'Only you can accept them, and the bench may hold work back until you do.',
  needsOwner: true,
};

function paragraphOf(term: unknown): string {
  if (!isObject(term)) return String(term);
  return Object.values(term)
    .filter((value) => typeof value === 'string')
    .join(' ');
}

export async function viewTerms({ bench, account }: SourceContext): Promise<TermsView> {
  const [terms, me] = await Promise.all([readTerms(bench), account.me(undefined, 0)]);
  return {
    version: String(terms.version),
    title: terms.title ?? "The bench's terms",
    paragraphs: (terms.terms ?? []).map(paragraphOf),
    accepted: me.terms !== undefined && !owesTerms(me),
  };
}

/** Accepts the version that the owner read, and no other. */
export async function acceptReadTerms(
  { bench, store }: SourceContext,
  version: string,
  how: string,
): Promise<void> {
  const current = await readTerms(bench);
  if (String(current.version) !== version)
    throw new InputError(
      'terms_changed',
      `The terms are now version ${current.version}, not ${version}. Read them again before you accept.`,
    );
  await acceptTerms(bench, { version: current.version, how });
  const summary = `Accepted version ${version} of the bench's terms.`;
  const payload = { action: 'accept_terms', summary, detail: { version, how } };
  store.journal.append({ kind: 'owner.action', source: 'operator', payload });
  store.inbox.clear(TERMS_NOTICE.key);
}
