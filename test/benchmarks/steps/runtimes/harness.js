// An agent as the app runs it: pause, spend cap, live policies and tool policies all apply.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { defineTool, Harness, NO_USAGE, z } from '../../../../dist/index.js';
import { writeAgentFile } from '../../support/agent-file.js';
import { GOAL, LAST_WORDS, TOKENS, TOOL } from '../script.js';

function railOf(script) {
  const usage = { ...NO_USAGE, input_tokens: TOKENS.input, output_tokens: TOKENS.output };
  const meter = { usage, cost: { usd: 0.0005, basis: 'metered' } };
  return {
    name: 'benchmark',
    model: 'scripted',
    async invoke() {
      const call = script.nextCall();
      if (!call) return { text: LAST_WORDS, toolCalls: [], stopReason: 'end_turn', ...meter };
      const toolCalls = [{ id: call.id, name: TOOL.name, arguments: call.args }];
      return { text: '', toolCalls, stopReason: 'tool_use', ...meter };
    },
  };
}

export async function prepare({ script, steps, folder, reach = 'read-only' }) {
  const harness = new Harness({ home: `${folder}-home`, railFor: () => railOf(script) });
  const agent = await harness.add(
    writeAgentFile(join(folder, 'agent'), { runtime: { max_iterations: steps + 1 } }),
  );
  // Redaction has work to do only when there are secrets to look for.
  await agent.secrets.set('bench_token', 'a-dummy-token-of-the-benchmark');
  await agent.secrets.set('model_key', 'a-dummy-key-of-the-benchmark');
  const tool = defineTool({
    ...TOOL,
    reach,
    input: z.object({ n: z.number() }),
    run: script.runTool,
  });
  const search = () => agent.timeline.page({ text: LAST_WORDS });
  await search();

  async function run() {
    const spec = { purpose: 'goal', goal: GOAL, tools: [tool], finish: { by: 'text' } };
    const { result } = await agent.runner.run(spec);
    // A search returns only when the index has taken in every event.
    assert.ok((await search()).events.length > 0);
    return result.text;
  }
  return { run: () => agent.asRunner(run), close: () => harness.close() };
}
