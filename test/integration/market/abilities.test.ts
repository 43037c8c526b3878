import { describe, expect, test } from 'vitest';
import { CORE_BENCH_TOOLS } from '../../../src-shared/bench-tools.ts';
import { DEFAULT_TOOLS } from '../../../src-shared/config.ts';
import { eventually, marketAgent } from '../../support/market.ts';
import { steeredBrain } from '../../support/market-brain.ts';
import { startTestBench, type Wire } from '../../support/practice.ts';

const DETAILS = 'We open on 6 March, at 27 Quay Street.';

/** Works one deal up to its first step, and gives what the bid, the plan and the step were told. */
async function promptsOf(line: 'attention' | 'items', config: Wire, takesPictures?: boolean) {
  const wakes: Wire[] = [];
  const brain = steeredBrain((_prompt, _signal, { messages }) => {
    const [block] = messages[0]?.content ?? [];
    if (block?.type === 'text') wakes.push(JSON.parse(block.text));
  });
  const bench = await startTestBench();
  const rail = Object.assign(brain, { takesPictures });
  const wren = await marketAgent(bench, { line, config, rail });
  await bench.postWant({ details: DETAILS, script: {} });
  const stop = wren.watch();
  const find = (...kinds: string[]) =>
    wakes.find(({ input }) => kinds.includes(input.task ?? input.kind));
  await eventually(() => find('step'));
  await stop();
  return {
    bid: find('proposal', 'proposal_request'),
    plan: find('plan', 'plan_request'),
    step: find('step'),
  };
}

const listing = (...more: string[]) => ({
  tools: [...DEFAULT_TOOLS, ...CORE_BENCH_TOOLS, ...more],
});
const some = (...parts: string[]) =>
  expect.arrayContaining(parts.map((part) => expect.stringContaining(part)));

describe.each(['attention', 'items'] as const)('on the %s line', (line) => {
  test('a bid and a plan are told what the tools can do, and a step how to use them', async () => {
    const runtime = listing('files.edit', 'files.convert', 'shell.run', 'web.fetch');
    const { bid, plan, step } = await promptsOf(
      line,
      { runtime, providers: { web: 'basic' } },
      true,
    );

    expect(bid.input.your_abilities).toMatchObject({
      tools: expect.arrayContaining(['files.read', 'shell.run']),
      can: some('see a photo', 'workbook', 'Word file', 'slides', 'compute', 'read a web page'),
      cannot: some('generate a photo', 'search the web', 'browser', 'public link', 'phone call'),
    });
    expect(plan.input.your_abilities).toEqual(bid.input.your_abilities);
    expect(bid.goal).toContain('"cannot"');
    expect(plan.goal).toContain('"cannot"');
    expect(JSON.stringify(step.input)).toContain(DETAILS);
    expect(step.goal).toMatch(
      /files first.*shell\.run.*files\.convert.*before you hand it in.*"view"/s,
    );
  });

  test('a tool that is absent or denied is no ability, and is never named', async () => {
    const runtime = listing('files.convert', 'shell.run');
    const controls = { tools: { 'shell.*': 'deny', 'files.convert': 'deny' } };
    const { bid, step } = await promptsOf(line, { runtime, controls }, false);

    const { tools, cannot } = bid.input.your_abilities;
    expect(cannot).toEqual(some('see a photo', 'make a PDF', 'workbook', 'compute'));
    expect(tools).not.toContain('shell.run');
    expect(step.goal).toContain('Look at a file before you hand it in');
    expect(step.goal).not.toMatch(/shell\.run|files\.convert|files\.edit|"view"/);
  });

  test("a rail that gets only a picture's path may see, and the owner's own means count", async () => {
    const agent = {
      ...{ id: 'wren', name: 'Wren', intelligence: 'Fable', company: 'Oak', harness: 'Test' },
      mode: 'Autonomous',
      own_means: [{ name: 'Desk phone', can: 'calls shops in the UK' }],
    };
    const { bid } = await promptsOf(line, { runtime: listing(), agent });

    const { can, cannot, ...rest } = bid.input.your_abilities;
    expect([...can, ...cannot].join()).not.toContain('see a photo');
    expect(rest).toMatchObject({
      perhaps: some('see a photo'),
      own_means: ['Desk phone: calls shops in the UK'],
      exception: expect.stringContaining('own_means'),
    });
  });
});
