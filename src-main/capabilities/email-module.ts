import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { InputError } from '../../src-shared/failure.ts';
import { isObject } from '../../src-shared/json.ts';
import type { EmailProvider } from '../runtime/email-provider.ts';
import { firstLine } from './text/first-line.ts';

/** Loads `providers.email_module`, whose default export is an `EmailProvider` or makes one. */
export async function loadEmailModule(
  directory: string,
  file: string | undefined,
): Promise<EmailProvider> {
  const refuse = (problem: string): InputError =>
    new InputError('bad_email_module', `providers.email_module: ${problem}`);
  if (!file) throw refuse('name the file that exports your mailbox, such as ./my-mail.js.');

  let mailbox: unknown;
  try {
    const url = pathToFileURL(resolve(directory, file)).href;
    const { default: made } = (await import(url)) as { default?: unknown };
    mailbox = await (typeof made === 'function' ? made() : made);
  } catch (error) {
    throw refuse(`${file} could not be loaded (${firstLine(error)}).`);
  }
  const members = isObject(mailbox) ? mailbox : {};
  const needed = ['list', 'read', 'reply', ...(members.send === undefined ? [] : ['send'])];
  const missing = needed.find((name) => typeof members[name] !== 'function');
  if (missing)
    throw refuse(`${file} has no ${missing}() function. Export { list, read, reply } as default.`);
  return mailbox as EmailProvider;
}
