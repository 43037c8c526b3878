import { Failure } from '../../../src-shared/failure.ts';
import { networkCause } from '../../../src-shared/network-cause.ts';

/** A vendor's refusal, whichever SDK reported it. */
export interface Refusal {
  status: number;
  code?: string | null;
  message: string;
  headers?: Pick<Headers, 'get'>;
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
const NO_CREDIT =
  /insufficient_quota|billing_(error|hard_limit)|credit balance|insufficient credits/i;
const UNKNOWN_MODEL = /model identifier is invalid|not a valid model|on-demand throughput/i;
const REGAINS_ACCESS = /regain access on (\d{4}-\d\d-\d\d) at (\d\d:\d\d) UTC/;

function statedRetry(headers: Refusal['headers'], now: number): number | undefined {
  const milliseconds = Number(headers?.get('retry-after-ms') ?? NaN);
  if (milliseconds >= 0) return now + milliseconds;
  const after = headers?.get('retry-after');
  if (!after) return undefined;
  return Number(after) >= 0 ? now + Number(after) * 1000 : Date.parse(after) || undefined;
}

export function sortRefusal(refusal: Refusal, { vendor, model, now, key }: Caller): Failure {
  const { status, code, message, headers } = refusal;
  const quoted = (key ? message.replaceAll(key, '[key]') : message).replace(/\s+/g, ' ').trim();
  const said = `It said: ${quoted.slice(0, QUOTED_CHARACTERS)}`;
  const needsOwner = (name: string, advice: string): Failure =>
    new Failure('needs-owner', name, `${advice} ${said}`);

  const regained = REGAINS_ACCESS.exec(message);
  if (regained) {
    const retryAt = Date.parse(`${regained[1]}T${regained[2]}Z`);
    const text = `The ${vendor} account has reached its usage limit. ${said}`;
    return new Failure('outage', 'usage_limit', text, { retryAt });
  }
  if (status === 401)
    return needsOwner(
      'key_rejected',
      `${vendor} did not accept the key. Enter a new one in Settings.`,
    );
  if (status === 402 || NO_CREDIT.test(`${code} ${message}`))
    return needsOwner('no_credit', `The ${vendor} account is out of credit. Add some there.`);
  if (status === 403)
    return needsOwner(
      'no_access',
      `${vendor} does not let this account use ${model}. Ask for access, or choose another model in Settings.`,
    );
  if (status === 404 || UNKNOWN_MODEL.test(message))
    return needsOwner(
      'unknown_model',
      `${vendor} does not offer ${model} at this address. Check the model in Settings.`,
    );
  if (status === 408 || status === 409 || status === 429 || status >= 500) {
    const [name, what] =
      status === 429
        ? ['rate_limited', 'asked us to slow down']
        : ['unavailable', 'is having trouble'];
    const retryAt = statedRetry(headers, now);
    return new Failure('outage', name, `${vendor} ${what}. ${said}`, { retryAt });
  }
  return new Failure('attempt', code || `http_${status}`, `${vendor} refused the request. ${said}`);
}

export function unreachable(vendor: string, error: unknown): Failure {
  const message = `${vendor} could not be reached: ${networkCause(error)}. Check the connection if this lasts.`;
  return new Failure('outage', 'unreachable', message, { cause: error });
}

export function unusableReply(vendor: string): Failure {
  const message = `${vendor} answered with something that is not a model's reply. If you set its address, check it.`;
  return new Failure('attempt', 'unusable_reply', message);
}

export function modelMissing(): Failure {
  return new Failure('needs-owner', 'unknown_model', 'No model is chosen. Pick one in Settings.');
}
