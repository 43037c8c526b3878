import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { dispatch } from '../../../src-main/api/dispatch.ts';
import { writeAgentFile } from '../../support/agent.ts';
import { connect, openApi } from '../../support/api.ts';
import { bareTrace } from '../../support/audit.ts';

const PASSPHRASE = 'correct horse battery staple';

function twoClients() {
  const api = openApi();
  return { api, one: connect(api, 'one'), two: connect(api, 'two') };
}

test('a practice deal is worked, exported and checked with no window', async () => {
  const { api, one, two } = twoClients();
  await api.startAgents();
  const { agentId, wantId } = await one.call('practice.demo', {});
  const deal = await vi.waitFor(
    async () => {
      const { deals } = await two.call('deals.list', { agentId, groups: ['ended'], limit: 5 });
      expect(deals).toMatchObject([{ want: wantId, phase: 'delivered' }]);
      return { agentId, want: wantId, round: deals[0].round };
    },
    { timeout: 170_000, interval: 250 },
  );
  expect(await one.call('practice.want', { wantId })).toMatchObject({ status: 'delivered' });
  expect(await one.call('overview.get', { agentId })).toMatchObject({ delivered: 1, failed: 0 });
  expect((await one.call('deals.get', deal))?.cost.calls).toBeGreaterThan(0);
  for (const { pushes } of [one, two]) {
    const scopes = pushes.flatMap((push) => (push.type === 'changed' ? push.scopes : []));
    expect(scopes).toContain(`agent:${agentId}`);
  }

  const disclosure = { words: true, contacts: false, files: false };
  const exported = await one.call('audit.exportDeal', { ...deal, disclosure, jobId: 'export' });
  two.choose(exported!.proof);
  expect(await two.call('audit.verifyFile', { jobId: 'check' })).toMatchObject({
    verification: { ok: true },
  });
}, 200_000);

test('a client follows and cancels only its own jobs, and closing it cancels them', async () => {
  const { api, one, two } = twoClients();
  const three = connect(api, 'three');
  const { id: agentId } = await api.harness.add(writeAgentFile());
  const job = { agentId, jobId: 'same' };
  const outcomes = Promise.allSettled(
    [one, two, three].map(({ call }) => call('audit.verify', job)),
  );
  await one.call('app.cancelJob', { jobId: 'same' });
  await three.client.close();

  const cancelled = { reason: { code: 'cancelled' } };
  expect(await outcomes).toMatchObject([cancelled, { value: { ok: true } }, cancelled]);

  one.pushes.length = 0;
  await two.call('audit.verify', { agentId, jobId: 'later' });
  expect(two.pushes).toContainEqual(expect.objectContaining({ type: 'progress', jobId: 'later' }));
  expect(one.pushes.filter(({ type }) => type === 'progress')).toEqual([]);
});

test('each client has its own open trace, which closes with it', async () => {
  const { one, two } = twoClients();
  async function open({ call, choose, downloads }: typeof one, prompt: string) {
    const path = join(downloads, 'trace.jsonl');
    writeFileSync(path, bareTrace(['run.started', { prompt }]));
    choose(path);
    return { traceId: (await call('trace.open', { jobId: 'open' }))!.id, query: {} };
  }
  const first = await open(one, 'Tune the piano');
  const second = await open(two, 'Walk the dog');
  const unknown = { code: 'unknown_trace' };

  expect(JSON.stringify(await one.call('trace.page', first))).toContain('Tune the piano');
  await expect(two.call('trace.page', first)).rejects.toMatchObject(unknown);
  await one.client.close();
  await expect(one.call('trace.page', first)).rejects.toMatchObject(unknown);
  expect(JSON.stringify(await two.call('trace.page', second))).toContain('Walk the dog');
});

test('a file that one client chose means nothing to another', async () => {
  const { api, one, two } = twoClients();
  const { id: agentId } = await api.harness.add(writeAgentFile());
  const backUp = { agentId, jobId: 'back-up', passphrase: PASSPHRASE };
  expect(await one.call('settings.backUp', backUp)).toBe(true);
  one.choose(join(one.downloads, readdirSync(one.downloads)[0]));
  const backup = { id: (await one.call('restore.choose', {}))!.id, passphrase: PASSPHRASE };

  expect(await one.call('restore.preview', backup)).toMatchObject({ bench: 'standalone' });
  await expect(two.call('restore.preview', backup)).rejects.toMatchObject({
    code: 'nothing_chosen',
  });
  expect(await two.call('restore.choose', {})).toBeNull();
  await two.call('app.showHome', {});
  expect([one.revealed, two.revealed]).toEqual([[], [api.harness.machine.home]]);
});

test('two clients set up two agents at once, and a draft outlasts its connection', async () => {
  const { api, one, two } = twoClients();
  const draftOf = (name: string) =>
    ({
      page: 'rail',
      answers: { name, company: 'Birds', rail: 'demo', bench: 'standalone', secrets: 'file' },
    }) as const;
  await one.call('wizard.save', { draft: draftOf('Wren') });
  expect((await two.call('wizard.place', {})).draft).toBeNull();
  await two.call('wizard.save', { draft: draftOf('Finch') });

  await one.client.close();
  const again = connect(api, 'one');
  expect((await again.call('wizard.place', {})).draft).toEqual(draftOf('Wren'));
  const states = await Promise.all(
    [again, two].map(({ call }) => call('wizard.submit', { secrets: {} })),
  );
  expect(states).toMatchObject([{ name: 'Wren' }, { name: 'Finch' }]);
  const agents = await two.call('agents.list', {});
  expect(agents.map(({ name }) => name).sort()).toEqual(['Finch', 'Wren']);
});

test('a command that is unknown, or is the window’s own, is refused', async () => {
  const { client } = connect(openApi(), 'one');
  for (const name of ['app.copy', 'constructor', 7]) {
    expect(await dispatch(client, name, {})).toMatchObject({
      problem: { code: 'unknown-command' },
    });
  }
});
