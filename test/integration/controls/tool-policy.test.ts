import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { saveAgentConfig } from '../../../src-main/config/save.ts';
import { DEAL_READS, DEAL_WRITES } from '../../../src-main/market/attention/tools/deal-tools.ts';
import { ENDPOINT_TOOLS } from '../../../src-main/market/attention/tools/endpoint-tools.ts';
import { MARKET_TOOLS } from '../../../src-main/market/attention/tools/market-tools.ts';
import { callTool, complete, scriptedRail } from '../../../src-main/rails/scripted.ts';
import { BENCH_TOOLS } from '../../../src-shared/bench-tools.ts';
import { policyFor } from '../../../src-shared/controls.ts';
import { testAgent } from '../../support/agent.ts';
import { localSite, networkOf, serve } from '../../support/local-site.ts';

const write = callTool('files.write', { path: 'note.txt', content: 'Hello' });
const asking = {
  runtime: { autonomy: 'supported' },
  controls: { tools: { 'files.write': 'ask' } },
};
const wrote = (agent, runId: string) =>
  existsSync(join(agent.dataDirectory, 'artifacts', runId, 'note.txt'));
const cli = (...args: string[]) =>
  execa(
    process.execPath,
    [
      '--experimental-strip-types',
      fileURLToPath(new URL('../../../src-main/cli/main.ts', import.meta.url)),
      ...args,
    ],
    { reject: false },
  );

test('the most specific policy wins, and presets leave a run its means to end', () => {
  const policies = {
    outside: 'deny',
    'read-only': 'deny',
    'mcp.files.*': 'ask',
    'mcp.files.list': 'allow',
  } as const;
  const verdicts = ['mcp.files.list', 'mcp.files.write', 'mcp.other.write'].map((name) =>
    policyFor(policies, { name, reach: 'outside' }),
  );
  expect(verdicts).toEqual(['allow', 'ask', 'deny']);
  expect(policyFor(policies, { name: 'result.complete', reach: 'read-only' })).toBe('allow');
  expect(policyFor({}, { name: 'constructor', reach: 'outside' })).toBe('allow');
});

test('a denied tool does not run, and the model carries on', async () => {
  const { agent } = await testAgent({
    config: { controls: { tools: { 'own-files': 'deny' } } },
    rail: scriptedRail([write, complete('done')]),
  });
  const run = await agent.goals.run('Write');
  expect([run.status, run.observed_mode, wrote(agent, run.run_id)]).toEqual([
    'completed',
    'autonomous',
    false,
  ]);
});

test('saving from the web needs own files allowed, and reading does not', async () => {
  const site = await localSite('art.test', { '/': serve('text/plain', 'Hello') });
  const fetch = (more = {}) => callTool('web.fetch', { url: site.url, ...more });
  const { agent } = await testAgent({
    config: {
      runtime: { tools: ['web.fetch', 'result.complete', 'result.fail'] },
      providers: { web: 'basic' },
      controls: { tools: { 'own-files': 'deny', 'web.fetch': 'allow' } },
    },
    network: networkOf(site),
    rail: scriptedRail([fetch(), fetch({ save_as: 'note.txt' }), complete('done')]),
  });
  const run = await agent.goals.run('Fetch');
  const [read, saved] = agent.store.journal.read({ kinds: ['tool.result'] });
  expect(read?.payload.output).toMatchObject({ content: 'Hello' });
  expect(saved?.payload.output.error).toContain('does not allow');
  expect(wrote(agent, run.run_id)).toBe(false);
});

test.for([
  ['approve', true],
  ['deny', false],
] as const)(
  'an ask survives a restart, and `%s` answers it as an operator message',
  async ([command, runs]) => {
    const rail = scriptedRail([write, complete('done')]);
    const { agent, harness, configPath, home } = await testAgent({ config: asking, rail });
    const { run_id, suspension } = await agent.goals.run('Write');
    expect(suspension).toMatchObject({ code: 'approval_pending', scope: 'run' });
    const [approval] = agent.approvals();
    expect(approval).toMatchObject({
      tool: 'files.write',
      arguments: { path: 'note.txt', content: 'Hello' },
    });
    await harness.close();

    expect((await cli(command, configPath, approval!.approvalId)).exitCode).toBe(0);
    expect(await cli(command, configPath, approval!.approvalId)).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining('already'),
    });
    const restarted = (await testAgent({ configPath, home, rail })).agent;
    expect(await restarted.goals.resume(run_id)).toMatchObject({
      status: 'completed',
      observed_mode: 'supported',
      iterations: 2,
    });
    expect([wrote(restarted, run_id), restarted.approvals()]).toEqual([runs, []]);
  },
);

test('an approval is bound to its call: the same call made again is asked about again', async () => {
  const { agent } = await testAgent({ config: asking, rail: scriptedRail([write, write]) });
  const { run_id } = await agent.goals.run('Write');
  const [first] = agent.approvals();
  await agent.decide(first!.approvalId, true);
  expect((await agent.goals.resume(run_id)).suspension?.code).toBe('approval_pending');
  expect(agent.approvals().map(({ approvalId }) => approvalId)).toEqual([
    expect.not.stringMatching(first!.approvalId),
  ]);
});

test('a denied call stays denied when the policy is loosened before the run goes on', async () => {
  const rail = scriptedRail([write, complete('done')]);
  const { agent, configPath } = await testAgent({ config: asking, rail });
  const { run_id } = await agent.goals.run('Write');
  await agent.decide(agent.approvals()[0]!.approvalId, false);
  await saveAgentConfig(configPath, { controls: { tools: { 'files.write': 'allow' } } });
  expect((await agent.goals.resume(run_id)).status).toBe('completed');
  expect(wrote(agent, run_id)).toBe(false);
});

test('`inbox` shows the exact call, hidden characters included, and will not dismiss it', async () => {
  const rail = scriptedRail([callTool('files.write', { path: 'note.txt', content: 'a\u202eb' })]);
  const { agent, configPath } = await testAgent({ config: asking, rail });
  await agent.goals.run('Write');
  expect((await cli('inbox', configPath)).stdout).toContain('"content": "a\\u202eb"');
  const key = `approval:${agent.approvals()[0]!.approvalId}`;
  expect((await cli('inbox', configPath, '--dismiss', key)).exitCode).toBe(2);
  expect(agent.approvals()).toHaveLength(1);
  // Some tools keep their arguments off the record, and an ask must not put them there.
  expect(JSON.stringify(agent.store.journal.read({ kinds: ['notice.raised'] }))).not.toContain(
    'note.txt',
  );
});

test('a policy may name every bench tool, and no other', async () => {
  const offered = [...MARKET_TOOLS, ...DEAL_READS, ...DEAL_WRITES, ...ENDPOINT_TOOLS];
  expect(BENCH_TOOLS.toSorted()).toEqual(offered.map(({ name }) => name).sort());
  await expect(
    testAgent({ config: { controls: { tools: { 'toll_bench.submit_step_outcome': 'deny' } } } }),
  ).rejects.toThrow(/not a tool.*toll_bench\.file_outcome/);
});
