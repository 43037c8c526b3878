import type { Tick } from '../../../src-shared/onboarding.ts';
import { readMe, type Me } from '../../bench/identity.ts';
import { checkMailbox } from './mailbox-status.ts';
import type { AgentCore } from '../../core/agent-core.ts';
import { saveAgentConfig } from '../../config/save.ts';
import { openBench } from './market-bench.ts';

/** Saves the agent's address once the bench has opened its mailbox. */
export async function finishMailbox(
  agent: AgentCore,
  signal?: AbortSignal,
  me?: Me,
): Promise<Tick> {
  const bench = openBench(agent);
  const record = me ?? (await readMe(bench, signal));
  const { tick, changes } = await checkMailbox(bench, agent.config(), record, signal);
  if (agent.config().version === 1) saveAgentConfig(agent.configPath, changes);
  if (changes.email?.address) {
    const payload = { milestone: 'mailbox', summary: `Got its mailbox, ${changes.email.address}` };
    agent.store.journal.append({ kind: 'agent.milestone', payload });
  }
  return tick;
}
