import type { JsonObject } from '../../src-shared/json.ts';
import { type ConfigChanges, saveAgentConfig } from '../config/save.ts';
import type { AgentCore } from './agent-core.ts';

export function recordOwnerAction(
  { store }: Pick<AgentCore, 'store'>,
  action: string,
  summary: string,
  detail?: JsonObject,
): void {
  const payload = { action, summary, ...(detail && { detail }) };
  store.journal.append({ kind: 'owner.action', source: 'operator', payload });
}

/** Saves into `agent.yaml`, puts the change on the record at once, and lets held work go on. */
export function changeConfig(core: AgentCore, changes: ConfigChanges): void {
  saveAgentConfig(core.configPath, changes);
  // Reading a changed file is what records the change.
  core.config();
  core.nudge();
}
