import assert from 'node:assert/strict';
import { EventEmitter, once } from 'node:events';
import { join } from 'node:path';
import {
  callTool,
  createAddressGuard,
  fileTools,
  Harness,
  say,
  scriptedRail,
  shellTools,
  webFetchTools,
} from '../../../dist/index.js';
import { writeAgentFile } from './agent-file.js';

/** An agent as the app runs it, whose model is the caller. `site` is the one address it may fetch. */
export async function openToolCaller(name, site) {
  const turns = new EventEmitter();
  const rail = scriptedRail(async ({ messages }) => {
    const reply = once(turns, 'reply');
    turns.emit('asked', messages.at(-1).content[0]);
    return (await reply)[0];
  });
  const home = join(process.env.TOLL_HARNESS_HOME, name);
  const harness = new Harness({ home, railFor: () => rail });
  const agent = await harness.add(
    writeAgentFile(join(home, 'agent'), { runtime: { max_iterations: 1000 } }),
  );
  await agent.secrets.set('bench_token', 'a-dummy-token-of-the-benchmark');
  const guard = createAddressGuard({ allow: [new URL(site).host] });
  const tools = [...fileTools(), ...shellTools(), ...webFetchTools({ guard })];

  /** Takes from the model's reply to its next request, and gives the tool's output. */
  async function call(tool, args) {
    const asked = once(turns, 'asked');
    turns.emit('reply', callTool(tool, args));
    const [{ output, is_error }] = await asked;
    assert.ok(!is_error, `${tool} failed: ${JSON.stringify(output)}`);
    return output;
  }

  return {
    /** One run, which lasts as long as `work(call)`. */
    async run(work) {
      const asked = once(turns, 'asked');
      const spec = { purpose: 'goal', goal: 'Use the tools', tools, finish: { by: 'text' } };
      const ended = agent.asRunner(() => agent.runner.run(spec));
      await asked;
      const result = await work(call);
      turns.emit('reply', say('Done.'));
      await ended;
      return result;
    },
    close: () => harness.close(),
  };
}
