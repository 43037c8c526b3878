import { Agent, fetch as undiciFetch } from 'undici';
import { isWebAddress } from '../../../src-shared/config.ts';
import { Failure } from '../../../src-shared/failure.ts';
import type { RailContext } from '../rail-context.ts';
import { wholeReply } from './whole-reply.ts';

// Node's own fetch gives up after five minutes, and a thinking model can take longer.
const patientAgent = new Agent({ headersTimeout: 0, bodyTimeout: 0 });

/** The options that the Anthropic and OpenAI clients share. Only the runtime retries. */
export function clientOptions({ settings }: RailContext): {
  fetch: typeof fetch;
  maxRetries: 0;
  timeout: number;
  logLevel: 'off';
} {
  const patientFetch: typeof undiciFetch = (url, init) =>
    undiciFetch(url, { ...init, dispatcher: patientAgent });
  return {
    fetch: async (url, init) =>
      wholeReply(await (patientFetch as unknown as typeof fetch)(url, init)),
    maxRetries: 0,
    timeout: Math.ceil(settings.timeout_seconds * 1000),
    logLevel: 'off',
  };
}

export function checkedAddress(address: string): string {
  if (isWebAddress(address)) return address;
  const message = `"${address}" is not a server address. In the model settings, give one like http://localhost:11434/v1.`;
  throw new Failure('needs-owner', 'bad_address', message);
}
