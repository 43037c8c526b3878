import { onTestFinished } from 'vitest';
import { Harness } from '../../src-main/host/harness.ts';
import { BENCH_TOKEN_SECRET } from '../../src-shared/config.ts';
import type { Line } from '../../src-shared/market.ts';
import { writeAgentFile } from './agent.ts';
import { hasTinyproxy, startCompanyNetwork } from './company-network.ts';
import { FULL_TOOLS } from './deal-scene.ts';
import { startTestBench } from './practice.ts';
import { standInModel } from './rail-scene.ts';
import { brainTurn } from './stand-in/brain.ts';
import { requireSystemPart } from './system-part.ts';

type Skippable = Parameters<typeof requireSystemPart>[0];

export async function companyNetwork(test: Skippable, sites: Record<string, string>) {
  requireSystemPart(test, hasTinyproxy, 'no tinyproxy');
  const network = await startCompanyNetwork(sites);
  onTestFinished(network.close);
  return network;
}

/** A registered agent in the home of `env`, whose bench and model only the proxy can reach. */
export async function agentBehindProxy(test: Skippable, env: NodeJS.ProcessEnv, line: Line) {
  const [bench, model] = [await startTestBench(), await standInModel(brainTurn)];
  const network = await companyNetwork(test, { 'bench.test': bench.url, 'model.test': model.url });
  const configPath = writeAgentFile({
    model: { ...model.settings.openai, base_url: 'https://model.test/v1' },
    toll_bench: { connected: true, base_url: 'https://bench.test', line },
    runtime: { tools: FULL_TOOLS },
  });
  const harness = new Harness({ env });
  const agent = await harness.add(configPath);
  await agent.secrets.set(BENCH_TOKEN_SECRET, (await bench.registerAgent()).token);
  await harness.close();
  return { bench, network, configPath, agentId: agent.id };
}
