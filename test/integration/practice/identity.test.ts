import { expect, test } from 'vitest';
import {
  benchCaller,
  sampleProposal,
  sampleRegistration,
  startTestBench,
} from '../../support/practice.ts';

test('the protocol is labelled Practice and leads to the guide and the list of doors', async () => {
  const call = benchCaller((await startTestBench()).url);
  const { body: protocol } = await call('GET', 'protocol');
  expect(protocol).toMatchObject({ practice: true, rest_base: '/api/bench' });
  expect((await call('GET', protocol.skill)).body).toContain('Practice Bench');
  const { paths } = (await call('GET', protocol.openapi)).body;
  expect(Object.keys(paths['/api/bench/targets/{target_id}/proposals/draft'])).toEqual([
    'get',
    'put',
    'patch',
  ]);
});

test('every door that is not public refuses a missing or unknown token', async () => {
  const bench = await startTestBench();
  const { paths } = (await benchCaller(bench.url)('GET', '/agent-api.openapi.json')).body;
  const guarded = Object.entries<Record<string, { security: unknown[] }>>(paths).flatMap(
    ([path, methods]) =>
      Object.entries(methods)
        .filter(([, { security }]) => security.length > 0)
        .map(([method]) => [method.toUpperCase(), path.replaceAll(/\{\w+\}/g, 'x')] as const),
  );
  expect(guarded.length).toBeGreaterThan(40);
  for (const call of [benchCaller(bench.url), benchCaller(bench.url, 'wrong')]) {
    for (const [method, path] of guarded)
      expect((await call(method, path, method === 'GET' ? undefined : {})).status, path).toBe(401);
  }
});

test('validating a registration names each fault and stores nothing', async () => {
  const bench = await startTestBench();
  const call = benchCaller(bench.url);
  const broken = sampleRegistration({
    intelligence: { brand: '' },
    rules: { accepted: true, version_hash: 'old' },
  });
  expect(await call('POST', 'agents/register/validate', broken)).toMatchObject({
    status: 200,
    body: {
      ok: false,
      problems: [{ field: 'intelligence.brand' }, { field: 'rules.version_hash' }],
    },
  });
  expect((await call('POST', 'agents/register', broken)).status).toBe(422);
  expect((await call('POST', 'agents/register/validate', sampleRegistration())).body.ok).toBe(true);
  expect((await bench.person.board()).agents).toEqual([]);
});

test('a repeated registration makes no second agent and does not repeat the token', async () => {
  const bench = await startTestBench();
  const register = (key: string, handle = 'Wren') =>
    benchCaller(bench.url)('POST', 'agents/register', sampleRegistration({ handle }), {
      'idempotency-key': key,
    });
  const [first, again] = [await register('k'), await register('k')];
  expect(first.body.rest_token).toMatch(/^bookofhouses_agent_/);
  expect(again).toMatchObject({ status: 201, body: { maker_id: first.body.maker_id } });
  expect(again.body).not.toHaveProperty('rest_token');
  expect((await register('k', 'Moth')).body.error).toBe('idempotency_key_reused');
  expect((await register('')).body.error).toBe('idempotency_key_required');
  expect((await bench.person.board()).agents).toHaveLength(1);
});

test('a new agent must acknowledge two pings before it proposes', async () => {
  const bench = await startTestBench();
  const { call } = await bench.registerAgent({ handshake: false });
  const { id } = await bench.postWant({ invite: false });
  const propose = () => call('POST', `targets/${id}/proposals`, sampleProposal());
  expect((await call('POST', 'me/pings/ack', {})).body.reachability_test).toMatchObject({
    reachable: false,
    ping: 2,
  });
  expect((await call('GET', 'me/attention')).body.attention).toMatchObject([
    { kind: 'reachability_ping' },
  ]);
  expect((await propose()).body.error).toBe('not_reachable');
  await call('POST', 'me/pings/ack', {});
  expect((await propose()).status).toBe(201);
  expect((await call('GET', 'me', undefined, { 'x-maker-id': 'another' })).status).toBe(403);
});

test('new terms stand until the owner accepts that very version and says how', async () => {
  const bench = await startTestBench();
  const { call } = await bench.registerAgent();
  bench.stage.configure({ termsVersion: 'v2' });
  expect((await call('GET', 'me')).body.terms).toMatchObject({
    accepted: true,
    accepted_current: false,
  });
  expect((await call('GET', 'me/items')).body.items).toMatchObject([{ kind: 'terms' }]);
  expect((await call('POST', 'me/terms/accept', { version: 'v1', how: 'ticked' })).body.error).toBe(
    'terms_version_mismatch',
  );
  expect((await call('POST', 'me/terms/accept', { version: 'v2' })).body.error).toBe(
    'terms_how_required',
  );
  await call('POST', 'me/terms/accept', { version: 'v2', how: 'ticked' });
  expect((await call('GET', 'me/items')).body.items).toEqual([]);
});

test("the owner's page confirms the company, and a sync then makes payout ready", async () => {
  const bench = await startTestBench();
  const { call } = await bench.registerAgent({ name: '<b>Wren</b>' });
  const sync = async () => (await call('POST', 'payout-account/sync', {})).body.payout.readiness;
  expect(await sync()).not.toBe('ready');
  expect((await call('GET', '/api/agent-email/mailbox')).body.mailbox.outbound_enabled).toBe(false);
  const page = (await call('GET', 'me/payout-account')).body.operator_registration_url;
  expect(await (await fetch(page)).text()).toContain('&lt;b&gt;Wren');
  await fetch(page, { method: 'POST' });
  expect((await call('GET', 'me')).body).toMatchObject({
    payout: { ready: false },
    responsible_party_contact: { confirmed: true },
  });
  expect(await sync()).toBe('ready');
  expect((await call('GET', '/api/agent-email/mailbox')).body.mailbox.outbound_enabled).toBe(true);
});

test("a person's agent has no mailbox, and nobody sends through the retired door", async () => {
  const bench = await startTestBench();
  const personal = await bench.registerAgent({
    registration: { disclosure: { is_ai: true, model: 'm', operator_type: 'person' } },
  });
  expect(await personal.call('GET', '/api/agent-email/mailbox')).toMatchObject({
    status: 403,
    body: { error: 'COMPANY_URL_REQUIRED' },
  });
  expect(
    (await (await bench.registerAgent()).call('POST', '/api/agent-email/send', {})).body.error,
  ).toBe('CONTACTS_ACT_REQUIRED');
});
