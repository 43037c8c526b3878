// Sorts what a vendor said, or failed to say, into the endings of `CALL_ENDINGS`.
import { CallFailure, type FailedEnding, type Paid } from '../../../src-shared/call-endings.ts';
import { codeOf, Failure } from '../../../src-shared/failure.ts';
import { type JsonObject, object } from '../../../src-shared/json.ts';
import { networkCause } from '../../../src-shared/network-cause.ts';
import { REFUSED } from '../../runtime/rail.ts';
import { saysTooLong, windowIn } from './too-long.ts';

/** A vendor's refusal, whichever SDK reported it. */
export interface Refusal {
  status: number;
  code?: string | null;
  message: string;
  headers?: Pick<Headers, 'get'>;
  /** The error as the server sent it. It may quote the prompt, so it is never searched for words. */
  fields?: JsonObject;
}

export interface Caller {
  /** Who was called, as the owner knows them. */
  vendor: string;
  model: string;
  now: number;
  /** Kept out of the message, since a server may quote it. */
  key?: string;
}

const QUOTED_CHARACTERS = 600;
const ABOUT_CONTENT =
  /content[ _](filter|policy|management|exists risk)|(bio|cyber)_policy|policy_violation|usage polic|requires moderation|(input|prompt|content|request) (was|has been) flagged|prompt.injection|request blocked:|safety (system|reasons)/i;
const BAD_KEY = /API.key (has )?(expired|not valid|invalid)/i;
const NO_CREDIT =
  /insufficient_quota|billing_(error|hard_limit)|credit balance|insufficient credits/i;
const UNKNOWN_MODEL = /model identifier is invalid|not a valid model|on-demand throughput/i;
const REGAINS_ACCESS = /regain access on (\d{4}-\d\d-\d\d) at (\d\d:\d\d) UTC/;
const NEVER_PASSES = /request too large/i;

/** Whoever stood between gave up waiting, and the model may have worked on. */
const GATEWAY_TIMEOUTS = [408, 504, 524];

const CUT_CONNECTION = /^(ECONNRESET|ECONNABORTED|EPIPE|UND_ERR_(SOCKET|CLOSED))$/;

const LONGEST_RETRY_AFTER_MS = 3_600_000;

function statedWaitMs(headers: Refusal['headers'], now: number): number {
  const milliseconds = Number(headers?.get('retry-after-ms') ?? NaN);
  if (milliseconds >= 0) return milliseconds;
  const after = headers?.get('retry-after') || 'none';
  const ms = Number(after) * 1000;
  if (Number.isNaN(ms)) return Date.parse(after) - now;
  // Some servers send an epoch time in place of the seconds to wait.
  return ms > now / 2 ? ms - now : ms;
}

function statedRetry(headers: Refusal['headers'], now: number): number | undefined {
  const ms = statedWaitMs(headers, now);
  return ms >= 0 ? now + Math.min(ms, LONGEST_RETRY_AFTER_MS) : undefined;
}

function itSaid(message: string, key?: string): string {
  const quoted = (key ? message.replaceAll(key, '[key]') : message).replace(/\s+/g, ' ').trim();
  return `It said: ${quoted.slice(0, QUOTED_CHARACTERS)}`;
}

export function contentRefused(vendor: string, reason: string, paid?: Paid): CallFailure {
  const message = `${vendor} refused this work for its content. ${itSaid(reason)}`;
  return new CallFailure('refused', REFUSED.content, message, { paid });
}

/** The refusals that concern one prompt, whatever their status. Undefined for any other. */
export function faultOfPrompt(
  { code, message, fields = {} }: Omit<Refusal, 'status'>,
  { vendor, key }: Pick<Caller, 'vendor' | 'key'>,
): CallFailure | undefined {
  const { reasons, patterns, error_type: type } = object(fields.metadata);
  const words = `${code} ${String(type)} ${message}`;
  if (reasons || patterns || ABOUT_CONTENT.test(words))
    return contentRefused(vendor, key ? message.replaceAll(key, '[key]') : message);
  if (!saysTooLong(words)) return undefined;
  const text = `The prompt is too long for ${vendor}. ${itSaid(message, key)}`;
  return new CallFailure('too-long', REFUSED.length, text, { window: windowIn(message, fields) });
}

export function sortRefusal(refusal: Refusal, caller: Caller): CallFailure {
  const { status, code, message, headers } = refusal;
  const { vendor, model, now, key } = caller;
  const ends = (ending: FailedEnding, name: string, what: string, retryAt?: number): CallFailure =>
    new CallFailure(ending, name, `${what} ${itSaid(message, key)}`, { retryAt });

  // A throttle talks of too many tokens as well, and a moderation service can be down.
  const mayBeThePrompt = status === 429 ? NEVER_PASSES.test(message) : status < 502;
  const ofPrompt = mayBeThePrompt && ![401, 402].includes(status) && faultOfPrompt(refusal, caller);
  if (ofPrompt) return ofPrompt;

  const regained = REGAINS_ACCESS.exec(message);
  if (regained) {
    const what = `The ${vendor} account has reached its usage limit.`;
    return ends('usage-limit', 'usage_limit', what, Date.parse(`${regained[1]}T${regained[2]}Z`));
  }
  if (status === 401 || BAD_KEY.test(message)) {
    const what = `${vendor} did not accept the key. Enter a new one in Settings.`;
    return ends('signed-out', 'key_rejected', what);
  }
  const retryAt = statedRetry(headers, now);
  // OpenRouter names a time with a 402 when calls still in flight hold the account's credit.
  const isBusy = status === 402 && retryAt !== undefined;
  if (!isBusy && (status === 402 || NO_CREDIT.test(`${code} ${message}`))) {
    const what = `The ${vendor} account is out of credit. Add some there.`;
    return ends('needs-owner', 'no_credit', what);
  }
  if (status === 403) {
    const what = `${vendor} does not let this account use ${model}. Ask for access, or choose another model in Settings.`;
    return ends('needs-owner', 'no_access', what);
  }
  if (status === 404 || UNKNOWN_MODEL.test(message)) {
    const what = `${vendor} does not offer ${model} at this address. Check the model in Settings.`;
    return ends('needs-owner', 'unknown_model', what);
  }
  if (isBusy || status === 429)
    return ends('outage', 'rate_limited', `${vendor} asked us to slow down.`, retryAt);
  if (status === 408 || status === 409 || status >= 500) {
    const ending = GATEWAY_TIMEOUTS.includes(status) ? 'lost' : 'outage';
    return ends(ending, 'unavailable', `${vendor} is having trouble.`, retryAt);
  }
  return ends('malformed', code || `http_${status}`, `${vendor} refused the request.`);
}

/** The model began its reply, and the server then reported an error in place of the rest. */
export function brokeOff(vendor: string, error: Omit<Refusal, 'status'>, paid?: Paid): CallFailure {
  const fault = faultOfPrompt(error, { vendor });
  if (fault?.ending === 'refused') return contentRefused(vendor, error.message, paid);
  const message = `${vendor} broke off its reply. ${itSaid(error.message)}`;
  return fault ?? new CallFailure('lost', 'unavailable', message, { paid });
}

/** True when the connection broke after the request may have gone through. */
function wasCutOff(error: unknown): boolean {
  for (let link = error; link instanceof Error; link = link.cause) {
    const code = codeOf(link) ?? '';
    if (code.startsWith('PROXY_') || link.message.includes('before secure TLS')) return false;
    if (CUT_CONNECTION.test(code)) return true;
  }
  return false;
}

export function unreachable(vendor: string, error: unknown): CallFailure {
  const message = `${vendor} could not be reached: ${networkCause(error)}. Check the connection if this lasts.`;
  const ending = wasCutOff(error) ? 'lost' : 'outage';
  return new CallFailure(ending, 'unreachable', message, { cause: error });
}

/** A maintenance page, say, or the sign-in page of a hotel's network. */
export function unusableReply(vendor: string): CallFailure {
  const message = `${vendor} answered with something that is not a model's reply, such as a web page. If this lasts, check the network and any address that you set.`;
  return new CallFailure('outage', 'unusable_reply', message);
}

export function modelMissing(): Failure {
  return new Failure('needs-owner', 'unknown_model', 'No model is chosen. Pick one in Settings.');
}
