import { expect, test } from 'vitest';
import {
  createAddressGuard,
  endpointOf,
  isPublicAddress,
  parseWebUrl,
} from '../../../src-main/capabilities/network/address-guard.ts';

// The guard only judges. Nothing in this file can open a connection or ask DNS.
const guardResolving = (...addresses: string[]) =>
  createAddressGuard({ resolve: async () => addresses });

test.each([
  ...['0.0.0.0', '10.1.2.3', '100.64.0.1', '127.0.0.2', '169.254.7.7', '172.31.9.9'],
  ...['192.168.7.7', '192.0.2.1', '198.18.0.1', '224.0.0.9', '240.0.0.1', '255.255.255.255'],
  ...['::', '::1', 'fe80::7', 'fd12::7', 'fec0::7', 'ff02::7', '2001:db8::1', '::7f00:1'],
  ...['::ffff:10.1.2.3', '64:ff9b::a01:203', '2002:a01:203::', 'not an address'],
])('%s is not public', (address) => {
  expect(isPublicAddress(address)).toBe(false);
});

test.each(['93.184.216.34', '172.32.0.1', '2606:2800:220:1::1', '64:ff9b::5db8:d822'])(
  '%s is public',
  (address) => {
    expect(isPublicAddress(address)).toBe(true);
  },
);

test.each(['http://2130706433/', 'http://0x7f.1/', 'http://017700000001/', 'http://[::1]/'])(
  'loopback spelled as %s is refused',
  async (url) => {
    const check = guardResolving('93.184.216.34').check(endpointOf(parseWebUrl(url)));
    await expect(check).rejects.toThrow('not on the public internet');
  },
);

test('one private address among public ones refuses the host', async () => {
  const check = guardResolving('93.184.216.34', '10.1.2.3').check({ host: 'a.test', port: 443 });
  await expect(check).rejects.toThrow('not on the public internet');
});

test('the allow-list opens one port of one address', async () => {
  const guard = createAddressGuard({ allow: ['127.0.0.1:8000'] });
  expect(await guard.check({ host: '127.0.0.1', port: 8000 })).toEqual(['127.0.0.1']);
  await expect(guard.check({ host: '127.0.0.1', port: 8001 })).rejects.toThrow();
});

test('a name without addresses is reported as not found', async () => {
  await expect(guardResolving().check({ host: 'a.test', port: 80 })).rejects.toThrow('be found');
});

test.each(['file:///notes.txt', 'ftp://a.test/', 'javascript:1', 'a.test', 'http://u:p@a.test/'])(
  '%s is no web URL',
  (url) => {
    expect(() => parseWebUrl(url)).toThrow(/URL/);
  },
);
