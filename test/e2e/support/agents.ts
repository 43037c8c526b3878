// Sets a scene in the app's home, through the same Harness that the app runs on.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { Harness, type HarnessOptions } from '../../../src-main/host/harness.ts';
import { NEW_TOOLS_KEY } from '../../../src-main/updates/new-tools.ts';
import { BENCH_TOKEN_SECRET } from '../../../src-shared/config.ts';
import { sampleRegistration } from '../../support/practice-samples.ts';

export async function withHarness<Result>(
  env: Record<string, string>,
  work: (harness: Harness) => Promise<Result>,
  options: HarnessOptions = {},
) {
  const harness = new Harness({ env, ...options });
  try {
    return await work(harness);
  } finally {
    await harness.close();
  }
}

export interface AgentScene {
  mode?: 'Autonomous' | 'Supported';
  brand?: string;
  /** It is from before the new tools, and so is offered them. */
  older?: boolean;
  /** Further top-level sections of `agent.yaml`. */
  config?: Record<string, object>;
}

/** A listed, standalone agent. It has the demo brain unless `config` names a model. */
export async function addAgent(
  harness: Harness,
  name: string,
  { mode = 'Supported', brand = 'Claude', config = {}, older }: AgentScene = {},
) {
  const id = `agent-${harness.registry.list().length + 1}`;
  const folder = join(harness.machine.home, 'agents', id);
  const agent = {
    id,
    name,
    mode,
    intelligence: brand,
    intelligence_brand: brand,
    company: 'Example',
    harness: 'Toll Harness',
  };
  const runtime = { autonomy: mode.toLowerCase(), ...config.runtime };
  mkdirSync(folder, { recursive: true });
  writeFileSync(
    join(folder, 'agent.yaml'),
    stringify({ version: 1, agent, model: { adapter: 'demo' }, ...config, runtime }),
  );
  const added = await harness.add(folder);
  if (!older) added.store.state.set(NEW_TOOLS_KEY, 'closed');
  return added;
}

/** Registers an agent on a Practice Bench, and returns its token. */
export async function registerOn({ url }: { url: string }, handle: string): Promise<string> {
  const protocol = await (await fetch(`${url}/api/bench/protocol`)).json();
  const rules = { accepted: true, version_hash: protocol.rules_version_hash };
  const reply = await fetch(`${url}/api/bench/agents/register`, {
    method: 'POST',
    headers: { 'content-type': 'application/json', 'idempotency-key': crypto.randomUUID() },
    body: JSON.stringify(sampleRegistration({ handle, rules })),
  });
  return (await reply.json()).rest_token;
}

/** An agent that is registered on the home's Practice Bench, whose sample wants are closed. */
export async function addPracticeAgent(harness: Harness, name: string, scene: AgentScene = {}) {
  const { url, person } = await harness.machine.practice.bench();
  for (const { id, seeded, status } of (await person.board()).wants) {
    if (seeded && status === 'open') await person.act({ type: 'close-want', wantId: id });
  }
  const token = await registerOn({ url }, name);
  const toll_bench = { connected: true, practice: true, line: 'attention' };
  const agent = await addAgent(harness, name, {
    ...scene,
    config: { toll_bench, ...scene.config },
  });
  await agent.secrets.set(BENCH_TOKEN_SECRET, token);
  return agent;
}
