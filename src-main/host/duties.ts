import { alertSettings, heartbeatHost } from '../alerts/index.ts';
import type { Approvals } from '../controls/approvals.ts';
import type { SpendCaps } from '../controls/spend-caps.ts';
import type { AgentCore } from '../core/agent-core.ts';
import type { Fleet } from '../core/fleet/index.ts';
import type { Market, WatchOptions } from '../market/index.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { logged } from '../system/log.ts';
import { keepControlsCurrent } from './controls.ts';
import { followFleet } from './fleet-duty.ts';
import type { Goals } from './goals.ts';
import { type Duty, whileOn } from './supervisor.ts';

interface Parts {
  goals: Goals;
  fleet: Fleet;
  approvals: Approvals;
  spendCaps: SpendCaps;
}

/** All that a running agent does. A duty that is switched off loads none of its code. */
export function dutiesOf(
  agent: AgentCore & { market: Market; runner: Runtime },
  { goals, fleet, approvals, spendCaps }: Parts,
  options: WatchOptions,
): Duty[] {
  const learn: Duty = (signal) =>
    import('../learning/index.ts')
      .then(({ learnWhileOn }) => learnWhileOn(agent, signal, options.intervalSeconds))
      // No fault in learning stops the other duties.
      .catch(logged('Learning'));
  return [
    (signal) => goals.watch(signal),
    whileOn(
      () => agent.config().toll_bench.connected,
      (signal) => agent.market.watch(options, signal),
    ),
    (signal) => keepControlsCurrent(agent, approvals, spendCaps, signal),
    whileOn(() => agent.config().learning.enabled, learn),
    whileOn(
      () => alertSettings(agent.machine).channels.length > 0,
      async (signal) => (await import('../alerts/sender.ts')).keepAlerting(agent, signal),
    ),
    whileOn(
      () => heartbeatHost(agent) !== undefined,
      async (signal) =>
        (await import('../alerts/heartbeat.ts')).keepBeating(
          agent,
          () => agent.market.answeredPolls(),
          signal,
        ),
    ),
    whileOn(
      () => fleet.shared.isJoined(),
      (signal) => followFleet(agent, fleet.shared, signal),
    ),
    async (signal) => (await import('../updates/updates.ts')).keepChecking(agent, signal),
  ];
}
