import { expect, onTestFinished, test } from 'vitest';
import {
  type AgentOptions,
  blockPattern,
  callTool,
  defineAgent,
  defineTool,
  Failure,
  inputGuard,
  lock,
  maxCalls,
  outputGuard,
  postVerifier,
  preVerifier,
  retry,
  say,
  scriptedRail,
  timeout,
} from '../../../src-main/index.ts';

const DOLLAR = { cost: { usd: 1, basis: 'metered' } } as const;
const look = defineTool({
  name: 'look',
  description: 'Looks.',
  reach: 'read-only',
  run: () => 'gold',
});
const no = () => ({ accepted: false, comment: 'Not that.' });

/** A parent that asks its child once, and then says "Done.". */
async function delegate(child: Partial<AgentOptions>, parent: Partial<AgentOptions> = {}) {
  const helper = defineAgent({
    name: 'child',
    rail: scriptedRail([callTool('look'), say('Found it.')], DOLLAR),
    tools: [look],
    ...child,
  });
  const lead = defineAgent({
    name: 'parent',
    rail: scriptedRail([callTool('child', { task: 'Search' }), say('Done.')], DOLLAR),
    tools: [helper.asTool({ description: 'Searches.' })],
    ...parent,
  });
  onTestFinished(() => lead.close());
  const stream = lead.stream('Go');
  const events = await Array.fromAsync(stream);
  const results = events.flatMap((event) => (event.kind === 'tool.result' ? [event.payload] : []));
  return {
    run: await stream.result,
    heard: results.find(({ name }) => name === 'child'),
    blocks: events.flatMap((event) =>
      event.kind === 'control.decision' && event.payload.action === 'block'
        ? [{ control: event.payload.control, nested: event.parent_run === stream.id }]
        : [],
    ),
    storage: await lead.storage(),
  };
}

test.for([
  ['maxCalls', { model: [maxCalls(1)] }],
  ['preVerifier', { run: [preVerifier(no)] }],
  ['postVerifier', { run: [postVerifier(no)] }],
  ['input guard pattern', { model: [inputGuard(blockPattern(/gold/))] }],
  ['output guard pattern', { run: [outputGuard(blockPattern(/Found/))] }],
] as const)(
  "a sub-agent's own %s fails it alone, in the parent's timeline",
  async ([control, controls]) => {
    const { run, heard, blocks } = await delegate({ controls } as Partial<AgentOptions>);
    expect([run.output, heard?.is_error, blocks]).toEqual([
      'Done.',
      true,
      [{ control, nested: true }],
    ]);
  },
);

test("the parent's tool guard sees the sub-agent's tool results", async () => {
  const { blocks } = await delegate(
    {},
    { controls: { tool: [outputGuard(blockPattern(/gold/))] } },
  );
  expect(blocks).toEqual([{ control: 'output guard pattern', nested: true }]);
});

test("the parent's retry and a shared lock reach into the sub-agent", async () => {
  const shared = lock();
  const rail = scriptedRail([
    new Failure('outage', 'busy', 'Busy.'),
    callTool('look'),
    say('Found it.'),
  ]);
  const { heard } = await delegate(
    { rail, controls: { run: [shared] } },
    { controls: { run: [shared], model: [retry({ waitMs: () => 0 })], tool: [shared] } },
  );
  expect(heard?.output).toEqual({ text: 'Found it.' });
});

test("the parent's timeout ends a sub-agent for good", async () => {
  const rail = scriptedRail(() => new Promise(() => {}));
  const { run, heard, storage } = await delegate({ rail }, { controls: { tool: [timeout(0.05)] } });
  expect([run.output, heard?.is_error]).toEqual(['Done.', true]);
  expect(storage.runs.list({ statuses: ['running'] })).toEqual([]);
});

test("a sub-agent's calls spend the parent's cap", async () => {
  const { run, storage } = await delegate({}, { spend: { day_usd: 2 } });
  expect([run.suspension?.code, storage.spend.total().usd]).toEqual(['spend_cap_day_usd', 2]);
});
