import { z } from 'zod';
import { InputError } from '../../src-shared/failure.ts';
import { isObject, type JsonObject } from '../../src-shared/json.ts';
import { type Capability, defineCapability, type ToolContext } from '../runtime/capability.ts';
import { formatOf, isPlainText } from './formats/format.ts';
import { parse } from './formats/parser.ts';
import {
  type AddressGuard,
  createAddressGuard,
  parseWebUrl,
  plainHost,
} from './network/address-guard.ts';
import {
  charsetOf,
  sendGuarded,
  type WebReply,
  type WebRequest,
} from './network/guarded-request.ts';
import { replacePlaceholders, resolvePlaceholders, type SecretAccess } from './secret-access.ts';
import { saveReceived, withOverflowSaved } from './text/overflow.ts';
import { logged } from '../system/log.ts';

export interface HttpOptions {
  secrets: SecretAccess;
  guard?: AddressGuard;
  /** URLs of the bench, whose hosts and their subdomains are refused. */
  benchUrls?: readonly string[];
}

const MAX_BYTES = 1_000_000;
const READING_METHODS = ['GET', 'HEAD'];
const LOST_REPLIES = ['timeout', 'request-failed', 'too-large', 'redirect-loop'];
const HEADERS_WE_SET = ['host', 'content-length', 'transfer-encoding', 'connection', 'upgrade'];

const input = z.strictObject({
  method: z.enum(['GET', 'POST', 'PUT', 'PATCH', 'DELETE', 'HEAD']),
  url: z.string(),
  headers: z.record(z.string(), z.string()).default({}),
  body: z.string().optional(),
  timeout_seconds: z.int().min(1).max(60).default(30),
});

type HttpCall = z.output<typeof input>;

/** Where the call goes, judged before any secret is read. */
function destinationOf(template: string): URL {
  const [one, other] = ['a', 'b'].map((filler) =>
    parseWebUrl(replacePlaceholders(template, () => filler)),
  );
  if (!one || one.origin !== other?.origin)
    throw new InputError('bad-url', 'A secret cannot be part of the host name.');
  return one;
}

function bodyEscape(contentType = ''): (value: string) => string {
  if (/json/i.test(contentType)) return (value) => JSON.stringify(value).slice(1, -1);
  return /x-www-form-urlencoded/i.test(contentType) ? encodeURIComponent : String;
}

// Keys that belong in a path, such as a webhook's, often hold slashes and colons.
const pathEscape = (value: string): string => encodeURI(value).replace(/[?#]/g, encodeURIComponent);

function fillIn(call: HttpCall, values: Map<string, string>): WebRequest {
  const fill = (text: string, escape: (value: string) => string = String): string =>
    replacePlaceholders(text, (name) => escape(values.get(name) ?? ''));

  const headers: Record<string, string> = Object.fromEntries(
    Object.entries(call.headers)
      .map(([name, value]) => [name.toLowerCase(), fill(value)] as const)
      .filter(([name]) => !HEADERS_WE_SET.includes(name)),
  );
  const [path = '', ...query] = call.url.split('?');
  const url = [fill(path, pathEscape), ...query.map((part) => fill(part, encodeURIComponent))];
  const body = call.body ? fill(call.body, bodyEscape(headers['content-type'])) : undefined;
  return { method: call.method, url: parseWebUrl(url.join('?')), headers, body };
}

function outline({ method, url, headers, body }: JsonObject): JsonObject {
  const host = typeof url === 'string' ? URL.parse(url)?.hostname : undefined;
  return {
    method,
    domain: host && !host.includes('{') ? host : null,
    header_names: isObject(headers) ? Object.keys(headers).sort() : [],
    body_bytes: typeof body === 'string' ? Buffer.byteLength(body) : 0,
  };
}

/** A server may have acted on a request whose reply was lost, so a blind retry could act twice. */
function withDoubt(error: unknown, method: HttpCall['method']): unknown {
  const lost = error instanceof InputError && LOST_REPLIES.includes(error.code);
  if (!lost || READING_METHODS.includes(method)) return error;
  const doubt = 'The server may have acted on it all the same. Check before you repeat it.';
  return new InputError(error.code, `${error.message} ${doubt}`);
}

async function bodyOf(
  { bytes, contentType, location }: WebReply,
  secrets: SecretAccess,
  context: ToolContext,
): Promise<JsonObject> {
  if (location !== undefined) {
    const note = 'This redirect was not followed, since it would take a secret to another host.';
    return { body: '', location: secrets.scrub(location), note };
  }
  const text = isPlainText(await formatOf(bytes, ''))
    ? await parse('plainText', { bytes, charset: charsetOf(contentType) }, context.signal)
        // The request has taken effect, so its status must reach the model whatever the body does.
        .catch(logged('Decoding an HTTP reply'))
    : undefined;
  if (text !== undefined) {
    const { text: body, ...rest } = await withOverflowSaved(secrets.scrub(text), context);
    return { body, ...rest };
  }
  const raw = bytes.toString('latin1');
  if (secrets.scrub(raw) !== raw)
    return { body: '', note: 'The body is not text and holds a secret, so it was not kept.' };
  const { path } = await saveReceived(bytes, context);
  return { body: '', note: `The body is not text. It is in the file ${path}.` };
}

/** `http.request`. */
export function httpTools(options: HttpOptions): Capability[] {
  const { secrets, guard = createAddressGuard(), benchUrls = [] } = options;
  const benchHosts = benchUrls
    .flatMap((url) => URL.parse(url) ?? [])
    .map((url) => plainHost(url).replace(/^www\./, ''));

  function refuseBench(url: URL): void {
    if (benchHosts.some((host) => `.${plainHost(url)}`.endsWith(`.${host}`)))
      throw new InputError('bench-host', 'The bench is reached only through toll_bench.* tools.');
  }

  const granted = secrets.describeGrants();
  return [
    defineCapability({
      name: 'http.request',
      version: '1.1',
      description:
        'Call a public web service. {{secret:NAME}} in the URL, a header or the body is filled in ' +
        `without your seeing it. You may use your own AGENT_* secrets${granted && `, and ${granted}`}.`,
      reach: 'outside',
      input,
      loggedArguments: outline,
      async execute(call, context) {
        if (call.body && READING_METHODS.includes(call.method))
          throw new InputError('bad-request', `A ${call.method} request cannot have a body.`);
        const destination = destinationOf(call.url);
        const values = await resolvePlaceholders(
          [call.url, ...Object.values(call.headers), call.body ?? ''],
          (name) => secrets.forUrl(name, destination, context.run.subject),
        );
        const request = fillIn(call, values);
        const reply = await sendGuarded(request, {
          guard,
          signal: context.signal,
          timeoutMs: call.timeout_seconds * 1000,
          maxBytes: MAX_BYTES,
          holdsSecret: values.size > 0,
          checkHop: refuseBench,
        }).catch((error: unknown) => {
          throw withDoubt(error, call.method);
        });
        return {
          output: {
            status: reply.status,
            content_type: secrets.scrub(reply.contentType),
            ...(await bodyOf(reply, secrets, context)),
            url: values.size > 0 || reply.url === request.url ? call.url : reply.url.href,
          },
        };
      },
    }),
  ];
}
