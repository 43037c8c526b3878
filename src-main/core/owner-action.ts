import type { JsonObject } from '../../src-shared/json.ts';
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
