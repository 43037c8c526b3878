import { expect, test } from 'vitest';
import { BENCH_AGENT_TOOLS } from '../../../src-main/config/tool-lists.ts';
import { takeLeanPrompts } from '../../../src-main/core/former-prompts.ts';
import { plainSchema } from '../../../src-main/market/lean-tools.ts';
import { callTool } from '../../../src-main/rails/scripted.ts';
import { handIn, onStep, resultsIn, toolNames } from '../../support/deal-scene.ts';
import { sampleStep } from '../../support/practice.ts';

const config = {
  runtime: { tools: BENCH_AGENT_TOOLS },
  providers: { web: 'basic', browser: 'playwright', email: 'book_of_houses' },
};
const ofBench = (names: string[]) =>
  names.filter((name) => !/^(?!toll_bench|result)\w+\./.test(name));

test('a step lists one tool for each move, and one way to give up that says what follows', async () => {
  const scene = await onStep({ config, steps: [sampleStep({ proof: 'file' })] });
  await scene.once({ bid: false });
  const { tools } = scene.requests[0]!;
  expect(ofBench(toolNames(scene.requests[0]))).toEqual([
    'deliver_file',
    'submit_step_outcome',
    'post_work_pulse',
    'wait_outside',
    'post_step_message',
    'report_parked',
    'toll_bench.current_step',
    'toll_bench.propose_act',
  ]);
  expect(tools.find(({ name }) => name === 'report_parked')?.description).toMatch(/public record/);
  expect(JSON.stringify(tools)).not.toContain(scene.stepId);
});

test('an item lists no tool that can only refuse', async () => {
  const scene = await onStep({ config, line: 'items' });
  await scene.once({ bid: false });
  expect(toolNames(scene.requests[0])).toContain('email.read');
  expect(toolNames(scene.requests[0])).not.toContain('email.send');
});

test('a rule that a schema does not show is still checked', async () => {
  const scene = await onStep({ config });
  scene.modelWill(callTool('files.read', { path: '', colour: 'red' }), handIn());
  await scene.once({ bid: false });
  expect(resultsIn(scene.requests[1])[0].error).toMatch(/path.*colour/);
});

test('a field that is named like a keyword stays in a schema', () => {
  const properties = { default: { type: 'string', minLength: 1 }, minItems: { const: 1 } };
  expect(plainSchema({ type: 'object', properties, additionalProperties: false })).toEqual({
    type: 'object',
    properties: { default: { type: 'string' }, minItems: { const: 1 } },
  });
});

test("an owner's own program keeps the former list until the owner takes the new tools", async () => {
  const model = { adapter: 'external', command: ['brain'] };
  const scene = await onStep({ config: { ...config, model } });
  const former = ['toll_bench.file_outcome', 'toll_bench.call', 'result.fail', 'fail_step'];
  scene.modelWill(handIn(), handIn());
  await scene.once({ bid: false });
  expect(toolNames(scene.requests[0])).toEqual(expect.arrayContaining(former));

  takeLeanPrompts(scene.agent.store.state);
  await scene.signed();
  await scene.once({ bid: false });
  expect(toolNames(scene.requests[1])).toContain('submit_step_outcome');
  expect(toolNames(scene.requests[1]).filter((name) => former.includes(name))).toEqual([]);
});
