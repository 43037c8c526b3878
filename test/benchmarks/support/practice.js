// The Practice Bench that a benchmark's agents work on. It is served by the benchmark's own process.
import { join } from 'node:path';
import { Harness } from '../../../dist/index.js';
import { startPracticeBench } from '../../../src-main/practice/index.ts';
import { BENCH_TOKEN_SECRET } from '../../../src-shared/config.ts';
import { sampleRegistration } from '../../support/practice-samples.ts';
import { writeAgentFile } from './agent-file.js';
import { benchCaller } from './bench-caller.js';
import { until } from './sampling.js';

/** It is the bench of this home, so an agent with `practice: true` attaches to it. */
export function serveBench(env, options) {
  const directory = join(env.TOLL_HARNESS_HOME, 'practice');
  return startPracticeBench({ directory, seedWants: false, personDelayMs: 0, ...options });
}

export async function register(bench, handle) {
  const anyone = benchCaller(bench.url);
  const rules = {
    accepted: true,
    version_hash: (await anyone('GET', 'protocol')).rules_version_hash,
  };
  const { rest_token: token } = await anyone(
    'POST',
    'agents/register',
    sampleRegistration({ handle, rules }),
  );
  const call = benchCaller(bench.url, token);
  for (let ping = 0; ping < 2; ping++) await call('POST', 'me/pings/ack', {});
  return { token, call };
}

/** Lists an agent in the home, with its token. `toll_bench` adds to its settings. */
export async function listAgent(env, name, token, toll_bench) {
  const harness = new Harness({ env });
  const folder = join(env.TOLL_HARNESS_HOME, 'agents', name);
  try {
    const agent = await harness.add(
      writeAgentFile(folder, { toll_bench: { connected: true, ...toll_bench } }),
    );
    await agent.secrets.set(BENCH_TOKEN_SECRET, token);
    return { id: agent.id, configPath: agent.configPath, dataDirectory: agent.dataDirectory };
  } finally {
    await harness.close();
  }
}

/** Keeps a few wants on the board, played by the scripted person, until `count` are delivered. */
export async function deliverDeals(bench, count, atOnce = 4) {
  let posted = 0;
  async function oneAfterAnother() {
    while (posted < count) {
      const want = { text: `Find me a piano tuner, number ${++posted}`, script: {} };
      const { id } = await bench.person.act({ type: 'post-want', want });
      await until(`want ${id}`, async () => (await bench.person.want(id)).status === 'delivered', {
        everyMs: 50,
        seconds: 120,
      });
    }
  }
  await Promise.all(Array.from({ length: atOnce }, oneAfterAnother));
}
