// Each rule is tried through the window's commands and through the CLI.
import { readdirSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Api } from '../../../src-main/api/api.ts';
import { Client } from '../../../src-main/api/client.ts';
import { dispatch } from '../../../src-main/api/dispatch.ts';
import { DealBook } from '../../../src-main/market/index.ts';
import { NEW_TOOLS_KEY } from '../../../src-main/updates/new-tools.ts';
import { writeAgentFile } from '../../support/agent.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { testTerminal } from '../../support/terminal.ts';

vi.setConfig({ testTimeout: 120_000 });

async function bothFronts(config?: object) {
  const api = new Api({ home: scratchFolder() });
  onTestFinished(() => api.close());
  const files = { pick: async () => [], save: async () => null, reveal() {} };
  const client = new Client(api, { files, push() {} });
  const agent = await api.harness.add(writeAgentFile(config));
  // Otherwise it counts as an older agent, whose inbox offers the new tools.
  agent.store.state.set(NEW_TOOLS_KEY, 'closed');
  const { run } = testTerminal();
  return {
    agent,
    call: (name: string, args?: object) => dispatch(client, name, { agentId: agent.id, ...args }),
    cli: (command: string, rest: string[] = [], stdin?: string) =>
      run([...command.split(' '), agent.configPath, ...rest], { stdin }),
  };
}

test('a notice that a run waits on cannot be dismissed, and another can', async () => {
  const { agent, call, cli } = await bothFronts();
  const kinds = ['approval', 'question', 'setup'] as const;
  for (const kind of kinds)
    agent.store.inbox.raise({ key: kind, kind, title: kind, body: '', needsOwner: true });

  expect(await Promise.all(kinds.map((key) => call('inbox.dismiss', { key })))).toMatchObject([
    { problem: { code: 'must_be_answered' } },
    { problem: { code: 'must_be_answered' } },
    { ok: true },
  ]);
  expect((await cli('inbox', ['--dismiss', 'approval'])).stderr).toContain('cannot be dismissed');
  expect(agent.store.inbox.list().map(({ key }) => key)).toEqual(['question', 'approval']);
});

test('a sound journal is never set aside', async () => {
  const { agent, call, cli } = await bothFronts();
  expect(await call('agent.setRecordAside')).toMatchObject({ problem: { code: 'not_damaged' } });
  expect((await cli('set-aside')).stderr).toContain('is not damaged');
  expect(readdirSync(agent.dataDirectory).join()).not.toContain('damaged');
});

test.for([true, false])('a signed deal is at risk only with a bench: %s', async (connected) => {
  const { agent, call, cli } = await bothFronts({
    toll_bench: { connected, base_url: 'http://127.0.0.1:1' },
  });
  new DealBook(agent.store).record({ want: 'w', round: 1 }, 'deal.signed', {
    deal_id: 'd',
    deadline: null,
  });
  const atRisk = connected ? [{ want: 'w', stage: 'signed' }] : [];
  expect(await call('agent.dealsAtRisk')).toMatchObject({ value: atRisk });
  expect((await cli('pause', ['--json'])).json().deals_at_risk).toMatchObject(atRisk);
});

test('an API key holds no space, and another secret may', async () => {
  const { agent, call, cli } = await bothFronts();
  const refused = await call('settings.change', { change: { braveKey: 'dummy key' } });
  expect(refused).toMatchObject({ problem: { code: 'bad_key' } });
  expect((await cli('secrets set', ['openai_api_key'], 'dummy key')).stderr).toContain('no space');
  expect((await cli('secrets set', ['phrase'], 'two words\n')).code).toBe(0);
  expect(await agent.secrets.names()).toEqual(['phrase']);
});

test('a changed setting is on the record when its command ends', async () => {
  const { agent, cli } = await bothFronts({ learning: { enabled: true } });
  const newest = () =>
    agent.store.journal.read({ kinds: ['owner.action'], newestFirst: true, limit: 1 })[0]?.payload;
  await cli('caps', ['--day-usd', '7']);
  expect(newest()).toMatchObject({ summary: 'Changed the spend caps' });
  await cli('rules off');
  expect(newest()).toMatchObject({ summary: 'Changed the learning' });
});
