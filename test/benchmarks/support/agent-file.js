import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** Writes an `agent.yaml` with these sections, as JSON, which is also YAML. Returns its path. */
export function writeAgentFile(folder, sections) {
  const path = join(folder, 'agent.yaml');
  const defaults = {
    version: 1,
    model: { adapter: 'demo' },
    controls: { spend: { day_usd: 1000 } },
  };
  mkdirSync(folder, { recursive: true });
  writeFileSync(path, JSON.stringify({ ...defaults, ...sections }));
  return path;
}
