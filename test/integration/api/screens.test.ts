// What the screens are told, which must be what happened.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { detailWithCause } from '../../../src-renderer/features/timeline/cause.ts';
import { listed } from '../../../src-renderer/features/timeline/filters.ts';
import { callTool, complete, scriptedRail } from '../../../src-main/rails/scripted.ts';
import type { Rail } from '../../../src-main/runtime/rail.ts';
import { verdictOn } from '../../../src-shared/audit.ts';
import { warningsAbout } from '../../../src-shared/audit-evaluation.ts';
import { BENCH_TOKEN_SECRET } from '../../../src-shared/config.ts';
import { Failure } from '../../../src-shared/failure.ts';
import type { Line } from '../../../src-shared/market.ts';
import { phaseWords } from '../../../src-shared/sentences/deal-phase.ts';
import { sentenceFor } from '../../../src-shared/sentences/event.ts';
import { writeAgentFile } from '../../support/agent.ts';
import { connect, openApi } from '../../support/api.ts';
import { FULL_TOOLS } from '../../support/deal-scene.ts';
import { gate, steeredBrain } from '../../support/market-brain.ts';
import { eventually, marketView } from '../../support/market.ts';
import { signedDeal } from '../../support/practice-deals.ts';
import { sampleStep, startTestBench } from '../../support/practice.ts';
import { scratchFolder } from '../../support/scratch.ts';

async function opened(config: object, rail?: Rail) {
  const api = openApi({ railFor: () => rail });
  const front = connect(api);
  const agent = await api.harness.add(writeAgentFile(config));
  const agentId = agent.id;
  const page = (query = {}) => front.call('timeline.page', { agentId, query });
  const rows = async (query = {}) => (await page(query)).events.map(sentenceFor);
  return { ...front, ...marketView(agent), api, agent, agentId, page, rows };
}

async function onBench(line: Line, rail?: Rail) {
  const bench = await startTestBench();
  const identity = await bench.registerAgent();
  const toll_bench = { connected: true, base_url: bench.url, line };
  const wren = await opened({ toll_bench, runtime: { tools: FULL_TOOLS } }, rail);
  await wren.agent.secrets.set(BENCH_TOKEN_SECRET, identity.token);
  const deal = (want: string) => wren.call('deals.get', { agentId: wren.agentId, want, round: 1 });
  return { ...wren, bench, identity, deal };
}

const SUPPORTED = { runtime: { autonomy: 'supported' } };
const write = callTool('files.write', { path: 'note.txt', content: 'Tuned.' });
const ask = callTool('human.request', { question: 'Which day?' });

test.each([
  ['allow', 'Wrote the file note.txt', 'wrote'],
  ['deny', 'Failed to write the file note.txt', 'failed'],
])(
  'with %s, a call has one row, which says what happened and can be found by it',
  async (policy, row, word) => {
    const config = { controls: { tools: { 'own-files': policy } } };
    const { agent, page, rows } = await opened(config, scriptedRail([write, complete('Done.')]));
    await agent.goals.run('Leave a note');
    const highlights = listed((await page()).events.toReversed(), 'highlights').map(sentenceFor);
    expect(highlights.filter((each) => each.includes('note.txt'))).toEqual([
      expect.stringContaining(row),
    ]);
    expect(await rows({ text: word })).toEqual([expect.stringContaining(row)]);
  },
);

test('a question and an approval name their goal, and a question needs no approval', async () => {
  const config = { ...SUPPORTED, controls: { tools: { 'own-files': 'ask' } } };
  const { agent, agentId, call, notices } = await opened(config, scriptedRail([ask, ask, write]));
  const { run_id: run } = await agent.goals.run('Book the tuner');
  await agent.goals.run('Book the florist');
  await agent.goals.run('Leave a note');
  const cards = notices().filter(({ needsOwner }) => needsOwner);
  expect(cards).toMatchObject([
    { title: 'May it write the file note.txt?', body: expect.stringContaining('Leave a note') },
    { title: 'A question about “Book the florist”' },
    { title: 'A question about “Book the tuner”' },
  ]);
  expect(await call('operator.status', { agentId, run })).toMatchObject({
    run: { hasAsked: true },
  });
});

test('every open goal is listed, however many have ended since', async () => {
  const rail = scriptedRail([ask, ...Array.from({ length: 6 }, () => complete('Done.'))]);
  const { agent, agentId, call } = await opened({}, rail);
  for (let count = 0; count < 7; count += 1) await agent.goals.run(`Goal ${count}`);
  const { goals } = await call('overview.get', { agentId });
  expect(goals.map(({ goal }) => goal.at(-1))).toEqual(['0', '6', '5', '4', '3', '2']);
});

test("a message that no turn read is marked so, and is in the run's trace", async () => {
  const rail = scriptedRail(async () => {
    await wren.agent.operator.message(wren.events('run.started')[0]!.run!, 'Be brief.');
    return complete('Done.');
  });
  const wren = await opened(SUPPORTED, rail);
  const { agentId, call, choose } = wren;
  const { run_id: runId, observed_mode } = await wren.agent.goals.run('Finish');
  const [message] = wren.events('operator.message');
  expect(observed_mode).toBe('autonomous');
  expect((await wren.page()).runs[runId]!.readThrough).toBeLessThan(message!.run_seq!);

  choose((await call('audit.exportTrace', { agentId, runId }))!);
  const { id: traceId, summary } = (await call('trace.open', { jobId: 'j' }))!;
  const rows = (await call('trace.page', { traceId, query: {} })).events.map(sentenceFor);
  expect(rows).toEqual(
    expect.arrayContaining(['You wrote “Be brief.”', 'The model chose result.complete']),
  );
  expect(summary.model_messages).toBe(1);
});

test("a foreign trace's allow is no flag, and hides no finding", async () => {
  const { call, choose } = await opened({});
  const same = { event_type: 'tool.call', payload: { name: 'search', arguments: { q: 'kites' } } };
  const allow = {
    event_type: 'policy.decision',
    payload: { action: 'allow', name: 'search', reason: 'Listed' },
  };
  const lines = [allow, same, same, same, same].map((line, sequence) =>
    JSON.stringify({ sequence, runtime: 'theirs', ...line }),
  );
  const path = join(scratchFolder(), 'theirs.jsonl');
  writeFileSync(path, lines.join('\n'));
  choose(path);
  const { id: traceId } = (await call('trace.open', { jobId: 'j' }))!;
  const rows = (await call('trace.page', { traceId, query: {} })).events.map(sentenceFor);
  expect(rows.at(-1)).toBe('Allowed search: Listed');
  expect(rows.filter((row) => row.startsWith('Flagged'))).toEqual([
    expect.stringContaining('search'),
  ]);
});

describe.each(['attention', 'items'] as const)('on the %s line', (line) => {
  test('all that the person said is on the deal, and a send-back leads to the turn that caused it', async () => {
    const wren = await onBench(line);
    const { agentId, bench, call, choose, rows } = wren;
    const want = await bench.postWant({ script: { planChange: 'Keep it short.', sendBacks: 1 } });
    wren.watch();
    await eventually(() => wren.events('deal.receipt').length);
    const { questions } = (await bench.person.want(want.id)).proposals[0]!;
    const said = (await wren.deal(want.id))!.thread.map(({ payload }) => payload.text);
    for (const words of ['Keep it short.', questions[0]!.title])
      expect(said.filter((text) => text.includes(words))).toHaveLength(1);

    expect(await rows({ text: 'approved' })).toContain('The person approved step 1');
    const [sentBack] = (await wren.page({ text: 'sent back', kinds: ['deal.sent_back'] })).events;
    const source = {
      page: wren.page,
      detail: (seq: number) => call('timeline.detail', { agentId, seq }),
    };
    const { context, turn } = await detailWithCause(source, sentBack!.seq, true);
    expect(context).not.toBeNull();
    expect(turn[0]!.seq).toBeLessThan(wren.events('deal.handed_in')[0]!.seq);

    const disclosure = { words: false, contacts: false, files: false };
    const exported = { agentId, want: want.id, round: 1, disclosure, jobId: 'j' };
    const { proof: path } = (await call('audit.exportDeal', exported))!;
    choose(path);
    writeFileSync(path, readFileSync(path, 'utf8').replace(/"agent":"[^"]*"/, '"agent":"Moth"'));
    const { verification } = (await call('audit.verifyFile', { jobId: 'j' }))!;
    expect(verdictOn(verification.deal!)).toEqual([
      expect.stringMatching(/^Wren’s deal .* was delivered/),
      expect.stringMatching(/do not cover the other name.*Moth/),
    ]);
  });

  test("a step that is the person's shows as that", async () => {
    const wren = await onBench(line);
    const ask = [{ name: 'day', label: 'Which day suits you?', kind: 'text' }];
    const steps = [sampleStep(), sampleStep({ do_line: 'Compare the tuners on price', ask })];
    const { wantId } = await signedDeal(wren.bench, wren.identity, steps);
    wren.watch();
    await eventually(() => wren.events('deal.handed_in').length);
    await wren.bench.person.act({ type: 'approve', wantId });
    await expect
      .poll(async () => phaseWords((await wren.deal(wantId))!), { timeout: 30_000 })
      .toBe('Waiting for the person on step 2');
  });

  test('the notice that it has stopped goes when it is resumed', async () => {
    const { agent, once, notices } = await onBench(line);
    const stopped = () => notices().filter(({ title }) => title.endsWith('and stopped'));
    agent.market.setSwitches({ finishing: true });
    await once();
    expect(stopped()).toHaveLength(1);
    agent.resume();
    expect(stopped()).toEqual([]);
  });
});

test('a bid shows as being written, and as not made once it has failed', async () => {
  const thinking = gate();
  const rail = steeredBrain(async (_prompt, signal) => {
    await thinking.pass(signal);
    return new Failure('attempt', 'bad_request', 'The vendor refused the request.');
  });
  const wren = await onBench('attention', rail);
  const want = await wren.bench.postWant();
  const cycle = wren.once();
  await eventually(() => thinking.waiting);
  expect(phaseWords((await wren.deal(want.id))!)).toBe('Writing a bid');
  thinking.open();
  await cycle;
  expect(phaseWords((await wren.deal(want.id))!)).toBe('No bid made');
  const huge = { type: 'post-want', want: { text: 'A yacht', budgetCents: 1e12 } } as const;
  await expect(wren.call('practice.act', { action: huge })).rejects.toThrow('up to $100,000');
});

test("a rehearsal is the home's: it shows a model's fault, and what was cancelled is kept", async () => {
  let calls = 0;
  const thinking = gate();
  const rail = steeredBrain(async (prompt, signal) => {
    if ((calls += 1) === 1) return new Failure('outage', 'overloaded', 'It answered 529.');
    if (labels.some((label) => label.includes('want 2'))) await thinking.pass(signal);
  });
  const { api, agentId, call, client } = await opened({ runtime: { tools: FULL_TOOLS } }, rail);
  const labels: string[] = [];
  const result = api.rehearsals.start([agentId], 3, ({ label }) => labels.push(label));
  await expect(call('rehearsal.start', { agentIds: [agentId], wants: 1 })).rejects.toThrow(
    'is running',
  );
  await client.close();
  await eventually(() => thinking.waiting);
  expect(labels).toContainEqual(expect.stringContaining('529'));
  expect((await api.rehearsals.status()).running?.progress.label).toContain('want 2 of 3');

  await api.rehearsals.cancel();
  await expect(result).rejects.toThrow();
  const { running, problem, past } = await api.rehearsals.status();
  expect([running, problem, past.length]).toEqual([null, null, 1]);
  const [worked] = past[0]!.rehearsal.agents;
  expect(worked!.outcomes).toEqual(['delivered', 'not_reached', 'not_reached']);
  expect(warningsAbout(worked!)).toEqual([
    expect.stringContaining('cancelled'),
    expect.stringContaining('529'),
  ]);
});
