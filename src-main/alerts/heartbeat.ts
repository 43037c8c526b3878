import { messageOf } from '../../src-shared/failure.ts';
import type { AgentCore } from '../core/agent-core.ts';
import { recordOwnerAction } from '../core/owner-action.ts';
import { systemClock } from '../system/clock.ts';
import { remainingMs, type Wait, waitFor } from '../system/wait.ts';
import { callAddress, parseAddress } from './address.ts';
import { HEARTBEAT_KEY, heartbeatHost } from './settings.ts';

const SECRET = 'heartbeat_address';
const EXAMPLE = 'https://hc-ping.com/your-check';
const NOTICE = 'heartbeat';
const LOOK_MS = 1000;
const GAP_MS = 60_000;

/** Null switches it off. No test is sent, since a beat says that the worker is in touch. */
export async function setHeartbeat(agent: AgentCore, typed: string | null): Promise<void> {
  const url = typed === null ? undefined : parseAddress(typed, EXAMPLE);
  if (url) await agent.secrets.set(SECRET, url.href);
  agent.store.state.set(HEARTBEAT_KEY, url?.host);
  if (!url) await agent.secrets.delete(SECRET);
  agent.store.inbox.clear(NOTICE);
  const summary = url ? `Set a heartbeat to ${url.host}` : 'Switched the heartbeat off';
  recordOwnerAction(agent, 'setting_changed', summary);
}

export async function beat(
  { machine, secrets, store }: AgentCore,
  signal: AbortSignal,
): Promise<void> {
  try {
    const url = parseAddress((await secrets.get(SECRET)) ?? '', EXAMPLE);
    await callAddress(machine, { url }, signal);
    store.inbox.clear(NOTICE);
  } catch (error) {
    if (signal.aborted) return;
    const [title, body] = ['The heartbeat is not getting through', messageOf(error)];
    store.inbox.raise({ key: NOTICE, kind: 'wait', title, body, needsOwner: false });
  }
}

/** Beats at most once a minute, and only just after the bench has answered a poll. */
export async function keepBeating(
  agent: AgentCore,
  answeredPolls: () => number,
  signal: AbortSignal,
): Promise<void> {
  let rest: Wait | undefined;
  for (let seen = 0; !signal.aborted && heartbeatHost(agent);) {
    const polls = answeredPolls();
    if (polls > seen && remainingMs(rest, agent.clock.now()) === 0) {
      rest = waitFor(GAP_MS, agent.clock.now());
      await beat(agent, signal);
    }
    seen = polls;
    await systemClock.sleep(LOOK_MS, signal).catch(() => undefined);
  }
}
