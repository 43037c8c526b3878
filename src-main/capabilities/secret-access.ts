import { BENCH_TOKEN_SECRET } from '../../src-shared/config.ts';
import { InputError } from '../../src-shared/failure.ts';
import type { Subject } from '../../src-shared/run.ts';
import { customerOf, dealFolder } from '../runtime/deal-of.ts';
import { createRedactor } from '../runtime/redactor.ts';
import { AGENT_SECRET_PREFIX, SECRET_NAME } from '../runtime/secret-names.ts';
import type { Redactor, SecretStore } from '../runtime/storage.ts';
import { plainHost } from './network/address-guard.ts';

export interface SecretAccessOptions {
  secrets: SecretStore;
  /** The owner's secrets that the model may send, each with its hosts. */
  grants?: Record<string, readonly string[]>;
  /** More names of the bench token or a model key, besides the usual ones. */
  reserved?: readonly string[];
  redactor?: Redactor;
}

/** Decides which secret a tool may have. No way through it leads to the bench token or a model key. */
export interface SecretAccess {
  /** One of the secrets made for the model: for a goal, or for the deal of this subject. */
  own(name: string, subject?: Subject): Promise<string>;
  /** One of the model's own, or one that the owner granted for this URL's host. */
  forUrl(name: string, url: URL, subject?: Subject): Promise<string>;
  /** One that the owner named in their own settings. */
  forOwner(name: string): Promise<string>;
  /** Makes `scrub` know the model's own secrets, which a site may show before any is used. */
  learnOwn(): Promise<void>;
  /** The granted names with their hosts, for the model to read. Empty when there are none. */
  describeGrants(): string;
  scrub: Redactor['scrub'];
}

const RESERVED = [BENCH_TOKEN_SECRET, 'anthropic_api_key', 'openai_api_key'];
const BENCH_SECRET_PREFIX = 'book_of_houses_';
const PLACEHOLDER = /\{\{secret:([^{}]*)\}\}/g;

export function isOwnSecretName(name: string): boolean {
  return name.startsWith(AGENT_SECRET_PREFIX) && SECRET_NAME.test(name);
}

const DEAL_SUFFIX = /\.deal-[0-9a-f]{24}$/i;

/**
 * The names under which a run's own secret may be stored. A new one goes under the first, so that
 * an account made for one customer is closed to the next.
 */
export function storedNamesOf(name: string, subject: Subject = {}): [string, ...string[]] {
  const customer = customerOf(subject);
  if (!customer) return [name];
  const suffix = `.${dealFolder(customer)}`;
  if (name.endsWith(suffix)) return [name];
  return DEAL_SUFFIX.test(name) ? [name + suffix] : [name + suffix, name];
}

export async function findOwnSecret(
  secrets: SecretStore,
  name: string,
  subject?: Subject,
): Promise<string | undefined> {
  for (const stored of storedNamesOf(name, subject))
    if (SECRET_NAME.test(stored) && (await secrets.get(stored)) !== undefined) return stored;
  return undefined;
}

export function replacePlaceholders(text: string, valueOf: (name: string) => string): string {
  return text.replace(PLACEHOLDER, (_whole, name: string) => valueOf(name.trim()));
}

/** Looks up each `{{secret:NAME}}` in the texts once. */
export async function resolvePlaceholders(
  texts: readonly string[],
  lookUp: (name: string) => Promise<string>,
): Promise<Map<string, string>> {
  const values = new Map<string, string>();
  for (const match of texts.flatMap((text) => [...text.matchAll(PLACEHOLDER)])) {
    const name = match[1]?.trim() ?? '';
    if (!values.has(name)) values.set(name, await lookUp(name));
  }
  return values;
}

/** A grant is `host`, `*.host` or `host:port`, and means HTTPS unless it starts with `http://`. */
function grantCovers(grant: string, url: URL): boolean {
  const granted = URL.parse(grant.includes('://') ? grant : `https://${grant}`);
  if (!granted || granted.protocol !== url.protocol || granted.port !== url.port) return false;
  const host = plainHost(granted);
  return host.startsWith('*.') ? plainHost(url).endsWith(host.slice(1)) : plainHost(url) === host;
}

export function secretAccess(options: SecretAccessOptions): SecretAccess {
  const { secrets, grants = {}, redactor = createRedactor() } = options;
  const reserved = [...new Set([...RESERVED, ...(options.reserved ?? [])])];

  const refusal = (name: string): InputError =>
    new InputError(
      'reserved-secret',
      `${name} is the bench token or a model key: no tool gets it.`,
    );

  const unknown = (name: string): InputError =>
    new InputError('unknown-secret', `No secret named ${name} is saved.`);

  // Case is ignored because some file systems and keychains ignore it.
  function isReserved(name: string): boolean {
    const lower = name.toLowerCase();
    return (
      lower.startsWith(BENCH_SECRET_PREFIX) || reserved.some((it) => it.toLowerCase() === lower)
    );
  }

  async function read(name: string): Promise<string> {
    if (isReserved(name)) throw refusal(name);
    const value = SECRET_NAME.test(name) ? (await secrets.get(name))?.trim() : undefined;
    if (!value) throw unknown(name);
    for (const other of reserved) {
      if ((await secrets.get(other))?.trim() === value) throw refusal(name);
    }
    redactor.learn(name, value);
    return value;
  }

  async function readOwn(name: string, subject?: Subject): Promise<string> {
    if (isReserved(name)) throw refusal(name);
    const stored = await findOwnSecret(secrets, name, subject);
    if (!stored) throw unknown(name);
    return read(stored);
  }

  return {
    forOwner: read,
    async own(name, subject) {
      if (isOwnSecretName(name)) return readOwn(name, subject);
      throw new InputError(
        'not-granted',
        `Only your own secrets, named AGENT_*, can be used here.`,
      );
    },
    async forUrl(name, url, subject) {
      if (isOwnSecretName(name)) return readOwn(name, subject);
      const hosts = Object.hasOwn(grants, name) ? grants[name] : undefined;
      if (hosts?.some((grant) => grantCovers(grant, url))) return read(name);
      throw new InputError(
        'not-granted',
        `The owner has not granted the secret ${name} for ${url.origin}.`,
      );
    },
    async learnOwn() {
      for (const name of (await secrets.names()).filter(isOwnSecretName))
        redactor.learn(name, (await secrets.get(name)) ?? '');
    },
    describeGrants: () =>
      Object.entries(grants)
        .filter(([name]) => !isReserved(name))
        .map(([name, hosts]) => `${name} (for ${hosts.join(', ')})`)
        .join(', '),
    scrub: (value) => redactor.scrub(value),
  };
}
