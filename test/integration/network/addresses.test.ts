import { describe, expect, onTestFinished, test } from 'vitest';
import {
  createAddressGuard,
  endpointOf,
  guardedRoute,
} from '../../../src-main/capabilities/network/address-guard.ts';
import { faultOfWebTools } from '../../../src-main/doctor/network-check.ts';
import { changeSettings, readSettings } from '../../../src-main/settings/index.ts';
import { proxyFor, useProxySources } from '../../../src-main/system/network/proxy.ts';
import type { NetworkSettings } from '../../../src-shared/config.ts';
import { codeOf } from '../../../src-shared/failure.ts';
import { testAgent } from '../../support/agent.ts';

const PROXY = { HTTPS_PROXY: 'proxy.example:8080' };

/** Only names are looked up here, and nothing is connected to. */
describe('the address guard', () => {
  const DNS: Record<string, string[]> = {
    'shop.example': ['93.184.216.34'],
    'vpn.example': ['198.18.0.7'],
    'wiki.example': ['10.0.0.5'],
    'link.wiki.example': ['169.254.7.7'],
    printer: ['198.18.0.8'],
  };
  const guardWith = (settings: Partial<NetworkSettings>, env = {}) =>
    createAddressGuard({ resolve: async (host) => DNS[host] ?? [], settings: () => settings, env });

  test.each([
    ['vpn.example', {}, 'fake-address'],
    ['vpn.example', { fake_ip: true }, ['198.18.0.7']],
    ['198.18.0.7', { fake_ip: true }, 'private-address'],
    ['printer', { fake_ip: true }, 'private-address'],
    ['wiki.example', {}, 'private-address'],
    ['wiki.example', { allow: ['wiki.example'] }, ['10.0.0.5']],
    ['wiki.example', { allow: ['wiki.example:8443'] }, 'private-address'],
    ['10.0.0.5', { allow: ['wiki.example'] }, 'private-address'],
    ['10.0.0.5', { allow: ['10.0.0.0/24'] }, ['10.0.0.5']],
    ['link.wiki.example', { allow: ['*.wiki.example'] }, 'private-address'],
  ])('%s with %j gives %j', async (host, settings, expected) => {
    const endpoint = endpointOf(new URL(`https://${host}`));
    expect(await guardWith(settings).check(endpoint).catch(codeOf)).toEqual(expected);
  });

  test.each([
    ['shop.example', {}, '93.184.216.34'],
    ['wiki.example', {}, 'private-address'],
    ['wiki.example', { trust_proxy: true }, 'private-address'],
    ['unknown.example', {}, 'only-proxy-knows'],
    ['unknown.example', { trust_proxy: true }, 'unknown.example'],
    ['files.corp', { trust_proxy: true }, 'unknown-host'],
  ])('behind a proxy, %s with %j gives %s', async (host, settings, expected) => {
    const route = guardedRoute(guardWith(settings, PROXY), endpointOf(new URL(`https://${host}`)));
    expect(await route.then(({ address }) => address, codeOf)).toBe(expected);
  });

  test('doctor names a VPN in fake-IP mode, and Settings mends it and keeps an allow-list', async () => {
    const { agent } = await testAgent({
      network: { resolve: async (host) => DNS[host] ?? [] },
    });
    const url = new URL('https://vpn.example');
    expect(await faultOfWebTools(agent, url)).toMatchObject({
      fix: 'Set network.fake_ip to true.',
    });
    const allow = ['https://wiki.example/start', '10.0.0.0/24'];
    await changeSettings(agent, { network: { fake_ip: true, allow } });
    expect(await faultOfWebTools(agent, url)).toBeUndefined();
    expect((await readSettings(agent)).network.allow).toEqual(['wiki.example', '10.0.0.0/24']);
    await expect(changeSettings(agent, { network: { allow: ['10.0.0.0/99'] } })).rejects.toThrow(
      '"10.0.0.0/99" is not a host',
    );
  });
});

test.each([
  ['https://shop.example', PROXY, 'proxy.example:8080'],
  ['https://localhost:8443', PROXY, undefined],
  ['https://[::1]', PROXY, undefined],
  ['https://api.shop.example', { ...PROXY, no_proxy: 'other.example, shop.example' }, undefined],
  ['https://myshop.example', { ...PROXY, NO_PROXY: 'shop.example' }, 'proxy.example:8080'],
  ['https://10.1.2.3', { ...PROXY, NO_PROXY: '10.0.0.0/8' }, undefined],
  ['https://shop.example', { ...PROXY, NO_PROXY: '*' }, undefined],
  ['https://shop.example', {}, 'system.example:3128'],
])('%s with %j goes through %s', async (url, env, expected) => {
  useProxySources({ system: async () => 'PROXY system.example:3128; DIRECT' });
  onTestFinished(() => useProxySources({}));
  expect((await proxyFor(new URL(url), env))?.host).toBe(expected);
});
