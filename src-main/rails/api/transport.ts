import { isWebAddress } from '../../../src-shared/config.ts';
import { Failure } from '../../../src-shared/failure.ts';
import { fetchThrough } from '../../system/network/fetch.ts';
import type { RailContext } from '../rail-context.ts';
import { wholeReply } from './whole-reply.ts';

/** The options that the Anthropic and OpenAI clients share. Only the runtime retries. */
export function clientOptions({ settings, env }: RailContext): {
  fetch: typeof fetch;
  maxRetries: 0;
  timeout: number;
  logLevel: 'off';
} {
  const send = fetchThrough(env, { patient: true }) as typeof fetch;
  return {
    fetch: async (url, init) => wholeReply(await send(url, init)),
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
