import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import { Harness, type HarnessOptions } from '../../src-main/host/harness.ts';
import { NEW_TOOLS_KEY } from '../../src-main/updates/new-tools.ts';
import type { Rail } from '../../src-main/runtime/rail.ts';
import { scratchFolder } from './scratch.ts';

/** Writes an `agent.yaml` with these top-level sections into a scratch folder. Returns its path. */
export function writeAgentFile(sections: object = {}, folder = scratchFolder()) {
  const path = join(folder, 'agent.yaml');
  writeFileSync(path, stringify({ version: 1, model: { adapter: 'demo' }, ...sections }));
  return path;
}

/** A Harness with a scratch home, closed when the test ends. */
export function testHarness(options: HarnessOptions = {}) {
  const harness = new Harness({ home: options.home ?? scratchFolder(), ...options });
  onTestFinished(() => harness.close());
  return harness;
}

/** An opened, listed agent. Pass its `configPath` and `home` again to restart it. */
export async function testAgent({
  config,
  configPath = writeAgentFile(config),
  rail,
  ...options
}: HarnessOptions & { config?: object; configPath?: string; rail?: Rail } = {}) {
  const harness = testHarness({ railFor: () => rail, ...options });
  const agent = await harness.add(configPath);
  // A short list of tools is the test's own choice, and not the mark of an older agent.
  agent.store.state.set(NEW_TOOLS_KEY, 'closed');
  return { harness, agent, configPath, home: harness.machine.home };
}
