import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { callTool, complete, scriptedRail } from '../../../src-main/rails/scripted.ts';
import type { TimelineQuery } from '../../../src-shared/timeline.ts';
import { testAgent } from '../../support/agent.ts';

async function agentWith(messages: [text: string, want?: string][]) {
  const { agent } = await testAgent();
  const add = (message: string, want?: string) =>
    agent.store.journal.append({ kind: 'human.message', payload: { message }, want, round: 1 });
  for (const [message, want] of messages) add(message, want);
  const find = async (query: TimelineQuery) =>
    (await agent.timeline.page(query)).events.map(({ payload }) => payload.message);
  return { agent, add, find };
}

test('pages run newest first, by key', async () => {
  const { agent, find } = await agentWith([['one'], ['two'], ['three']]);
  const { nextBefore } = await agent.timeline.page({ limit: 2 });
  expect([
    await find({ limit: 2 }),
    await find({ before: nextBefore! }),
    await find({ after: 2 }),
  ]).toEqual([['three', 'two'], ['one'], ['three']]);
  expect((await agent.timeline.page({ limit: 3 })).nextBefore).toBeNull();
});

test('search finds whole words, prefixes, accents and unspaced scripts, within filters', async () => {
  const { add, find } = await agentWith([
    ['Piano tuner', 'a'],
    ['A pianola café', 'b'],
    ['钢琴调音师', 'b'],
  ]);
  expect(await find({ text: 'piano' })).toEqual(['Piano tuner']);
  expect(await find({ text: 'pia' })).toEqual(['A pianola café', 'Piano tuner']);
  expect(await find({ text: 'piano*', want: 'b', round: 1 })).toEqual(['A pianola café']);
  expect(await find({ text: 't*' })).toEqual(['Piano tuner']);
  expect(await find({ text: 'CAFE' })).toEqual(['A pianola café']);
  expect(await find({ text: '调音' })).toEqual(['钢琴调音师']);
  expect(await find({ text: 'piano', kinds: ['tool.result'] })).toEqual([]);
  add('Another piano');
  expect(await find({ text: 'piano', limit: 1 })).toEqual(['Another piano']);
});

test.for(['"', 'a AND (', 'NEAR(x y)', 'words: -x ^', '*', '🎹', "'; DROP TABLE events"])(
  '%s is searched for as text',
  async (text) => {
    expect(await (await agentWith([['plain']])).find({ text })).toEqual([]);
  },
);

// The words are on the file's second page, and the cursor that opening checks is further on.
test.for([
  ['throughout', (bytes: Buffer) => bytes.fill('damage')],
  ['only among its words', (bytes: Buffer) => bytes.fill('damage', 4096, 8192)],
] as const)('a search index that is damaged %s is built again', async ([, damage]) => {
  const { agent, find } = await agentWith([['piano']]);
  await find({ text: 'piano' });
  const path = join(agent.dataDirectory, 'search.sqlite3');
  writeFileSync(path, damage(readFileSync(path)));
  expect(await find({ text: 'piano' })).toEqual(['piano']);
});

test("an event's detail has what the model saw and the checkpoint as it was", async () => {
  const save = (n: number) => callTool('state.save', { checkpoint: { n } });
  const rail = scriptedRail([save(1), callTool('missing'), save(2), complete('done')]);
  const { agent } = await testAgent({ rail });
  const { run_id } = await agent.goals.run('Count');
  const { events, runs } = await agent.timeline.page({ problems: true, run: run_id });
  expect([events.length, runs[run_id]?.title]).toEqual([1, 'Count']);
  const detail = await agent.timeline.detail(events[0]!.seq);
  expect(detail).toMatchObject({ context: rail.requests[1], checkpoint: { data: { n: 1 } } });
  expect(detail.turn.map(({ kind }) => kind)).toEqual([
    'model.request',
    'model.response',
    'tool.called',
    'tool.result',
  ]);
});

test('a brief detail keeps the task and the newest messages, and counts the rest', async () => {
  const saves = Array.from({ length: 10 }, (_, n) => callTool('state.save', { checkpoint: { n } }));
  const rail = scriptedRail([...saves, complete('done')]);
  const { agent } = await testAgent({ rail });
  await agent.goals.run('Count');
  const { events } = await agent.timeline.page({ kinds: ['model.request'] });
  const { messages } = rail.requests[10]!;

  const brief = await agent.timeline.detail(events[0]!.seq, { brief: true });
  expect(brief.context!.messages).toEqual([messages[0], ...messages.slice(-6)]);
  expect(brief.messagesLeftOut).toBe(14);
  expect((await agent.timeline.detail(events[0]!.seq)).context!.messages).toEqual(messages);
  const short = await agent.timeline.detail(events.at(-3)!.seq, { brief: true });
  expect(short.context!.messages).toEqual(rail.requests[2]!.messages);
  expect(short.messagesLeftOut).toBeUndefined();
});
