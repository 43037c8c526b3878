import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { expect, test } from 'vitest';
import { callTool, complete, scriptedRail } from '../../../src-main/rails/scripted.ts';
import { testAgent, writeAgentFile } from '../../support/agent.ts';
import { bareTrace, behindTheTriggers, jsonLines, WORKED_ROWS } from '../../support/audit.ts';
import { localSite, serve } from '../../support/local-site.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { testTerminal } from '../../support/terminal.ts';

function scratchFile(name: string, content: string | Buffer) {
  const path = join(scratchFolder(), name);
  writeFileSync(path, content);
  return path;
}

/** An agent whose one run saved a checkpoint, then read a missing file three times. */
async function loopingRun() {
  const read = callTool('files.read', { path: 'gone.txt' });
  const rail = scriptedRail(
    [callTool('state.save', { checkpoint: { page: 1 } }), read, read, read, complete('Gave up')],
    {
      usage: { input_tokens: 100, cached_input_tokens: 25, output_tokens: 10 },
      cost: { usd: 0.25, basis: 'metered' },
    },
  );
  const { agent, configPath } = await testAgent({ rail });
  const { run_id: runId } = await agent.goals.run('Read the file');
  return { agent, configPath, rail, runId, ...testTerminal() };
}

test('a loop is flagged live without a word to the model, and again in its exported trace', async () => {
  const { agent, configPath, rail, runId, run } = await loopingRun();
  const flags = agent.store.journal
    .read({ kinds: ['policy.decision'] })
    .map(({ payload }) => payload.policy);
  expect(flags).toEqual(['repeated_call', 'error_streak']);
  expect(JSON.stringify(rail.requests)).not.toContain('in a row');

  const { stdout } = await run(['trace', 'export', configPath, runId]);
  const trace = scratchFile('run.jsonl', stdout);
  expect(JSON.parse(stdout.split('\n')[0]!)).toMatchObject({
    schema_version: '0.1',
    run_id: runId,
    sequence: 0,
    event_type: 'run.started',
    payload: { prompt: 'Read the file' },
  });
  const [summary, audit, lenient, replay] = await Promise.all([
    run(['trace', 'summarize', trace, '--json']),
    run(['trace', 'audit', trace, '--json']),
    run(['trace', 'audit', trace, '--json', '--repeat-threshold', '4']),
    run(['trace', 'replay', trace, '--json']),
  ]);
  expect(summary.json()).toMatchObject({
    status: 'succeeded',
    model_messages: 5,
    tool_calls: 5,
    tool_errors: 3,
    policy_decisions: 2,
  });
  expect([audit.code, audit.json().findings.length, lenient.json().findings.length]).toEqual([
    1, 2, 1,
  ]);
  expect(replay.json().events).toHaveLength(summary.json().event_count);
});

test.each([
  ['an unknown name', callTool('files.shred', { path: 'a.txt' })],
  ['bad arguments', callTool('files.read', { path: 7 })],
])('a loop of calls refused for %s is flagged live too', async (_why, refused) => {
  const rail = scriptedRail([refused, refused, refused, complete('Gave up')]);
  const { agent } = await testAgent({ rail });
  await agent.goals.run('Read the file');
  const flags = agent.store.journal.read({ kinds: ['policy.decision'] });
  expect(flags.map(({ payload }) => payload.policy)).toEqual(['repeated_call', 'error_streak']);
  expect(JSON.stringify(rail.requests)).not.toContain('in a row');
});

test('replay shows the context and checkpoint as they were, and evaluate sums the run up', async () => {
  const { agent, configPath, rail, runId, run } = await loopingRun();
  const [first, second] = agent.store.journal.read({ run: runId, kinds: ['model.request'] });
  const at = async (step: unknown) =>
    (await run(['replay', configPath, runId, '--step', String(step), '--json'])).json();
  expect(await at(first?.run_seq)).toMatchObject({
    checkpoint: null,
    context: { messages: rail.requests[0]?.messages },
  });
  expect(await at(second?.run_seq)).toMatchObject({
    checkpoint: { data: { page: 1 } },
    context: { messages: rail.requests[1]?.messages },
  });

  const { tools, models } = (await run(['evaluate', configPath, '--days', '1', '--json'])).json();
  expect(tools[0]).toMatchObject({
    tool: 'files.read',
    calls: 3,
    failure_rate: 1,
    mean_ms: expect.any(Number),
  });
  expect(models).toMatchObject([
    {
      calls: 5,
      input_tokens: 500,
      output_tokens: 50,
      cache_share: 0.25,
      cost_usd: 1.25,
      mean_latency_ms: expect.any(Number),
    },
  ]);
  expect(await run(['evaluate', configPath, '--run', 'nope'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(runId),
  });
});

test('an exported deal verifies with no agent at hand, and a changed journal exits 1', async () => {
  const { agent, configPath, run, home } = await loopingRun();
  agent.store.journal.append({
    want: 'w-1',
    round: 1,
    kind: 'deal.want_read',
    payload: { want: '=SUM(A1)', budget_cents: 0, timeline_days: 1 },
  });
  await Promise.all([
    run(['export', 'deal', configPath, 'w-1']),
    run(['export', 'deals', configPath]),
    run(['export', 'spend', configPath]),
  ]);
  const table = (name: string) =>
    parse(readFileSync(join(home, name)), { bom: true, columns: true });
  expect(table('agent-deals.csv')).toMatchObject([
    { want_id: 'w-1', want: "'=SUM(A1)", status: 'read' },
  ]);
  expect(table('agent-spend.csv')).toMatchObject(
    Array(5).fill({ cost_usd: '0.25', input_tokens: '100', cost_basis: 'metered' }),
  );

  behindTheTriggers(agent.dataDirectory, 'DELETE FROM events WHERE seq = 2');
  const [file, journal, report] = await Promise.all([
    testTerminal().run(['verify', join(home, 'deal-w-1.proof.jsonl')]),
    run(['verify', configPath]),
    run(['verify', 'deal-w-1.html']),
  ]);
  expect(file).toMatchObject({ code: 0, stdout: expect.stringContaining('The chain is intact') });
  expect(journal).toMatchObject({ code: 1, stdout: expect.stringContaining('Event 2 is missing') });
  expect(report).toMatchObject({ code: 2, stderr: expect.stringContaining('.proof.jsonl') });
});

test('trace demo writes a clean trace with no account', async () => {
  const { run } = testTerminal();
  expect((await run(['trace', 'demo', '--prompt', 'Hello there', '--json'])).json()).toMatchObject({
    path: 'runs/demo.jsonl',
    event_count: 5,
  });
  expect(await run(['trace', 'audit', 'runs/demo.jsonl'])).toMatchObject({
    code: 0,
    stdout: 'No findings.\n',
  });
});

test('a trace far larger than the heap is audited and replayed', async () => {
  const calls = Array.from({ length: 20_000 }, (_, page): [string, object] => [
    'tool.call',
    { name: 't', arguments: { page, text: 'x'.repeat(4000) } },
  ]);
  const trace = scratchFile('long.jsonl', bareTrace(...calls));
  const { run } = testTerminal({ NODE_OPTIONS: '--max-old-space-size=40' });
  const [audit, replay] = await Promise.all([
    run(['trace', 'audit', trace]),
    run(['trace', 'replay', trace]),
  ]);
  expect([audit.code, replay.code, replay.stdout.split('\n').length]).toEqual([0, 0, 20_001]);
});

test('a bench’s address is scored against its board, and its ledger is never called verified', async () => {
  const { run } = testTerminal();
  const rows = jsonLines(WORKED_ROWS);
  const ofFile = await run(['record', 'score', scratchFile('receipts.jsonl', rows), '--json']);
  expect([ofFile.code, ofFile.json().status]).toEqual([0, 'PASS']);
  const bench = await localSite('127.0.0.1', {
    '/api/bench/receipts.jsonl': serve('application/x-ndjson', rows),
    '/api/bench/board.json': serve(
      'application/json',
      JSON.stringify({ ...ofFile.json().aggregates, row_count: 5 }),
    ),
  });
  const { code, stdout } = await run(['record', 'score', bench.url]);
  expect(code).toBe(1);
  expect(stdout).toContain('row_count: the rows give 4, the board says 5');
  expect(stdout).toContain('Cannot check');
  expect(stdout).not.toMatch(/verified|tampered/i);
});

test('practice eval gives the likely spend first, then progress, then the comparison', async () => {
  const { code, stdout, stderr } = await testTerminal().run([
    'practice',
    'eval',
    writeAgentFile(),
    '--wants',
    '1',
  ]);
  expect(code).toBe(0);
  expect(stderr).toMatch(/^Likely spend[^]*want 1 of 1/);
  expect(stdout).toMatch(/Deals completed +1 of 1[^]*not whether a person would be pleased/);
});
