import { expect, test } from 'vitest';
import { databaseMemory, memoryTools, todoTools } from '../../../src-main/capabilities/index.ts';
import { scratchStorage, startToolRun } from '../../support/tool-run.ts';

test("a run's to-do list is in the journal and outlasts a suspended wake", async () => {
  const { store } = await scratchStorage();
  const run = await startToolRun(store, todoTools(store.journal));
  await run.call('todo.update', { add: ['Find kites', 'Compare', 'Compare'] });
  await run.suspend();

  const resumed = await startToolRun(store, todoTools(store.journal), run.id);
  const todos = [
    { id: 1, text: 'Find kites', state: 'completed' },
    { id: 2, text: 'Compare', state: 'not_started' },
  ];
  const finishFirst = { set: [{ id: 1, state: 'completed' }] };
  expect(await resumed.call('todo.update', finishFirst)).toEqual({ todos });
  const unknown = { add: ['Lost'], set: [{ id: 9, state: 'failed' }] };
  expect(await resumed.refusal('todo.update', unknown)).toContain('no item 9');
  expect(await resumed.call('todo.update')).toEqual({ todos });
  expect(store.journal.read({ kinds: ['todo.updated'] }).at(-1)?.payload).toEqual({ todos });

  const other = await startToolRun(store, todoTools(store.journal));
  expect(await other.call('todo.update')).toEqual({ todos: [] });
});

test('without a journal the list lasts for the wake', async () => {
  const run = await startToolRun((await scratchStorage()).store, todoTools());
  await run.call('todo.update', { add: ['Find kites'] });
  expect(await run.call('todo.update')).toMatchObject({ todos: [{ text: 'Find kites' }] });
});

test('memory outlives a run and finds the best match first', async () => {
  const { store } = await scratchStorage();
  const first = await startToolRun(store, memoryTools(databaseMemory(store.database)));
  await first.call('memory.save', { key: 'shipping', value: 'The kite shop ships on Mondays' });
  await first.call('memory.save', { key: 'kite_shop', value: 'Old' });
  await first.call('memory.save', { key: 'kite_shop', value: 'Windy & Co' });
  await first.call('memory.save', { key: 'weather', value: 'Calm' });
  expect(await first.refusal('memory.save', { key: 'api_key', value: 'x' })).toContain('no place');
  await first.finish();

  const later = await startToolRun(store, memoryTools(databaseMemory(store.database)));
  expect(await later.call('memory.search', { query: 'Kite' })).toMatchObject({
    memories: [{ key: 'kite_shop', value: 'Windy & Co' }, { key: 'shipping' }],
  });
  expect(await later.call('memory.search', { query: 'boats' })).toEqual({ memories: [] });
  expect(await later.call('memory.save', { key: 'weather', value: null })).toMatchObject({
    forgotten: true,
  });
  expect(await later.call('memory.search')).toEqual({ keys: ['kite_shop', 'shipping'] });
});
