import { InputError } from '../../../src-shared/failure.ts';
import { networkCause } from '../../../src-shared/network-cause.ts';
import { USER_AGENT } from '../../../src-shared/product.ts';
import { getFollowing } from '../../system/network/fetch.ts';
import type { Input } from '../files/lines.ts';

const PATIENCE_MS = 30_000;
const MOST_BYTES = 256 * 1024 * 1024;

export function isWebAddress(source: string): boolean {
  return /^https?:\/\//i.test(source);
}

/** A plain GET, with no credential. Nothing is sent until the bytes are read. */
export function webInput(url: string): Input {
  async function* bytes(): AsyncGenerator<Uint8Array> {
    try {
      const response = await getFollowing(url, {
        headers: { 'user-agent': USER_AGENT },
        signal: AbortSignal.timeout(PATIENCE_MS),
      });
      if (!response.ok) throw new Error(`it answered ${response.status}`);
      let received = 0;
      for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
        received += chunk.length;
        if (received > MOST_BYTES) throw new Error('it is over 256 MiB');
        yield chunk;
      }
    } catch (error) {
      throw new InputError(
        'record_unreachable',
        `Cannot fetch ${url}: ${networkCause(error)}. Check the address and the connection, then try again.`,
      );
    }
  }
  return { name: url, bytes: bytes() };
}
