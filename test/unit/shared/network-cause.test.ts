import { expect, test } from 'vitest';
import { networkCause } from '../../../src-shared/network-cause.ts';

const fetchFailure = (code: string) =>
  new TypeError('fetch failed', { cause: Object.assign(new Error(`read ${code}`), { code }) });

test.each([
  ['UND_ERR_SOCKET', 'the connection was cut off'],
  ['ECONNRESET', 'the connection was cut off'],
  ['ECONNREFUSED', 'nothing is listening at its address'],
  ['EAI_AGAIN', 'its name could not be looked up'],
  ['ENETUNREACH', 'this computer has no route to it'],
  ['UND_ERR_CONNECT_TIMEOUT', 'it took too long'],
  ['DEPTH_ZERO_SELF_SIGNED_CERT', 'its certificate is not trusted'],
  ['ERR_SSL_WRONG_VERSION_NUMBER', 'no secure connection could be made'],
  ['HPE_INVALID_CONSTANT', 'its reply could not be read'],
  ['EUNHEARDOF', 'the connection failed'],
])('%s reads as “%s”', (code, words) => {
  expect(networkCause(fetchFailure(code))).toBe(words);
});

test('a time limit is named, and an error that is in words already keeps them', () => {
  expect(networkCause(new DOMException('Aborted', 'TimeoutError'))).toBe('it took too long');
  expect(networkCause(new Error('it answered 404'))).toBe('it answered 404');
});
