import { ALL_AGENTS_CAP_KEY } from '../../src-shared/controls.ts';
import { APP_SETTINGS_ACTION } from '../../src-shared/notice.ts';
import type { AgentCore } from '../core/agent-core.ts';
import type { SharedFleet } from '../core/fleet/shared-fleet.ts';
import { systemClock } from '../system/clock.ts';

const NOTICE = 'fleet:unreachable';
const LOOK_MS = 1000;

/** Says when the fleet's database is out of reach, and has held work tried again when that or its cap changes. */
export async function followFleet(
  core: AgentCore,
  shared: SharedFleet,
  signal: AbortSignal,
): Promise<void> {
  const { inbox } = core.store;
  const standing = (): string =>
    JSON.stringify([!shared.problem, core.machine.state.get(ALL_AGENTS_CAP_KEY)]);
  let seen = standing();
  void shared.sync();
  while (!signal.aborted && shared.isJoined()) {
    await systemClock.sleep(LOOK_MS, signal).catch(() => undefined);
    if (standing() !== seen) core.nudge();
    seen = standing();
    if (shared.problem && shared.isJoined())
      inbox.raise({
        key: NOTICE,
        kind: 'setup',
        title: 'It does not bid: the fleet is out of reach',
        body: `${shared.problem} Its deals go on, and bidding does once the database answers.`,
        needsOwner: true,
        data: { action: APP_SETTINGS_ACTION },
      });
    else inbox.clear(NOTICE);
  }
}
