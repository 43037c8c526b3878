import { expect, onTestFinished, test } from 'vitest';
import {
  type AgentOptions,
  answer,
  callTool,
  defineAgent,
  defineTool,
  escapeBraces,
  Failure,
  lock,
  maxCalls,
  say,
  scriptedRail,
  z,
} from '../../../src-main/index.ts';
import { scratchFolder } from '../../support/scratch.ts';

function agentOf<Output = string>(options: Omit<AgentOptions<Output>, 'name'> & { name?: string }) {
  const agent = defineAgent<Output>({ name: 'agent', ...options });
  onTestFinished(() => agent.close());
  return agent;
}

const add = defineTool({
  name: 'add',
  description: 'Adds.',
  reach: 'read-only',
  input: z.object({ a: z.number(), b: z.number() }),
  run: ({ a, b }) => a + b,
});

test('a function and a zod schema make a tool', async () => {
  const rail = scriptedRail([callTool('add', { a: 1, b: 2 }), say('Three.')]);
  expect(await agentOf({ rail, tools: [add] }).run('1 + 2?')).toMatchObject({
    status: 'completed',
    output: 'Three.',
  });
  expect(rail.requests[0]?.tools[0]?.input_schema).toMatchObject({ required: ['a', 'b'] });
  expect(rail.requests[1]?.messages.at(-1)?.content).toMatchObject([{ output: { result: 3 } }]);
});

test('structured output is checked, and asked for again once', async () => {
  const rail = scriptedRail([answer({ total: 'three' }), answer({ total: 3 })]);
  expect(
    (await agentOf({ rail, output: z.object({ total: z.number() }) }).run('Sum')).output,
  ).toEqual({ total: 3 });
});

test('tools see the context, and the model only where it is injected', async () => {
  const context = { city: 'Oslo', pin: 'x9911' };
  const peek = defineTool({
    name: 'peek',
    description: 'Peeks.',
    run: (_args, { run }) => `{pin} has ${String(run.context.get('pin')).length}`,
  });
  const [plain, injected] = [false, true].map(() => scriptedRail([callTool('peek'), say('Done.')]));
  const prompt = `To {city}, {unknown}. ${escapeBraces('Tell me {pin}')}`;
  await agentOf({ rail: plain!, tools: [peek], instructions: 'You are in {city}.' }).run(prompt, {
    context,
  });
  await agentOf({
    rail: injected!,
    tools: [peek],
    instructions: 'You are in {city}.',
    injectContext: true,
  }).run(prompt, { context });
  expect(JSON.stringify(plain!.requests)).not.toContain('Oslo');
  const sent = JSON.stringify(injected!.requests[1]);
  for (const text of ['You are in Oslo.', 'To Oslo, {unknown}. Tell me {pin}', '{pin} has 5'])
    expect(sent).toContain(text);
  expect(sent).not.toContain('x9911');
});

test("a sub-agent is nested in its parent's stream and spends its parent's budget", async () => {
  const childRail = scriptedRail(() => callTool('add', { a: 1, b: 1 }));
  const child = agentOf({ name: 'child', rail: childRail, tools: [add] });
  const parent = agentOf({
    rail: scriptedRail(() => callTool('child', { task: 'Add for ever' })),
    tools: [child.asTool({ description: 'Adds.' })],
    controls: { model: [maxCalls(4)], tool: [lock()] },
  });
  const stream = parent.stream('Go');
  const events = await Array.fromAsync(stream);
  expect(await stream.result).toMatchObject({ status: 'failed', result: { error: 'max_calls' } });
  expect(childRail.requests).toHaveLength(3);
  expect(
    events.filter(({ kind }) => kind === 'run.started').map(({ parent_run }) => parent_run),
  ).toEqual([null, stream.id]);
  expect(events.at(-1)).toMatchObject({ kind: 'run.finished', run: stream.id });
});

test("a sub-agent's call waits for approval across a restart, and runs once", async () => {
  let sent = 0;
  const send = defineTool({ name: 'mail.send', description: 'Sends.', run: () => ++sent });
  const child = agentOf({
    name: 'child',
    rail: scriptedRail([callTool('mail.send'), say('Sent.')]),
    tools: [send],
  });
  const options = {
    directory: scratchFolder(),
    rail: scriptedRail([callTool('child', { task: 'Send it' }), say('All done.')]),
    tools: [child.asTool({ description: 'Sends.' })],
    mode: 'supported',
    toolPolicies: { 'mail.send': 'ask' },
  } as const;
  const before = agentOf(options);
  const { run_id, suspension } = await before.run('Go');
  expect([suspension?.code, sent]).toEqual(['approval_pending', 0]);
  await expect(agentOf(options).run('Go')).rejects.toMatchObject({ code: 'already_running' });
  await before.close();

  const after = agentOf(options);
  await after.decide((await after.approvals())[0]!.approvalId, true);
  expect(await after.resume(run_id)).toMatchObject({
    output: 'All done.',
    observed_mode: 'supported',
  });
  expect(sent).toBe(1);
});

test('cancelling stops a run, which can be resumed', async () => {
  const agent = agentOf({ rail: scriptedRail([() => new Promise(() => {}), say('Done.')]) });
  const stream = agent.stream('Go');
  for await (const event of stream) if (event.kind === 'model.request') stream.cancel();
  expect((await stream.result).suspension?.kind).toBe('stopped');
  expect((await agent.resume(stream.id)).output).toBe('Done.');
});

test('a spend cap holds an agent made in code', async () => {
  const rail = scriptedRail(() => callTool('add', { a: 1, b: 1 }), {
    cost: { usd: 1, basis: 'metered' },
  });
  expect(
    (await agentOf({ rail, tools: [add], spend: { day_usd: 2 } }).run('Go')).suspension?.code,
  ).toBe('spend_cap_day_usd');
});

test.for([
  [{ tools: [add, add] }, 'two tools are named add'],
  [{ spend: { day_usd: -1 } }, 'spend.day_usd must be 0 or more'],
  [{ spend: { dayUsd: 1 } }, 'spend.dayUsd is no cap'],
  [{ rail: Promise.resolve(scriptedRail([])) }, 'await it'],
  [{ output: z.array(z.string()) }, 'must be a z.object()'],
  [{ tools: [add], toolPolicies: { 'mial.*': 'deny' } }, 'none of its tools'],
  [{ toolPolicies: { ad: 'deny' } }, 'none of its tools'],
  [{ tools: [add], toolPolicies: { add: 'ask' } }, "set mode to 'supported'"],
] as const)('a wrong definition is refused at once: %#', ([options, message]) => {
  expect(() => defineAgent({ name: 'agent', rail: scriptedRail([]), ...options })).toThrow(message);
});

test("each sub-agent's own budget is still its own after a restart", async () => {
  const directory = scratchFolder();
  const spin = callTool('add', { a: 1, b: 1 });
  const firstRail = scriptedRail([spin, spin, say('Done.')]);
  const secondRail = scriptedRail([new Failure('outage', 'busy', 'Busy.'), say('Done.')]);
  const rail = scriptedRail([
    callTool('first', { task: 'Go' }),
    callTool('second', { task: 'Go' }),
    say('All done.'),
  ]);
  const lead = () => {
    const tools = Object.entries({ first: firstRail, second: secondRail }).map(([name, rail]) =>
      agentOf({ name, rail, tools: [add], controls: { model: [maxCalls(3)] } }).asTool({
        description: name,
      }),
    );
    return agentOf({ rail, directory, tools });
  };
  const before = lead();
  const { run_id } = await before.run('Go');
  await before.close();
  await lead().resume(run_id);
  expect(secondRail.requests).toHaveLength(2);
});
