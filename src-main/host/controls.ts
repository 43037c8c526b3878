import { ALL_AGENTS_CAP_KEY } from '../../src-shared/controls.ts';
import { Failure, InputError } from '../../src-shared/failure.ts';
import type { NoticeKind } from '../../src-shared/notice.ts';
import { livePolicies } from '../audit/index.ts';
import type { Approvals } from '../controls/approvals.ts';
import { SpendCaps } from '../controls/spend-caps.ts';
import { toolPolicy } from '../controls/tool-policy.ts';
import { localDay } from '../system/clock.ts';
import { ticks } from '../system/tick.ts';
import type { AnyControl, Controls, ModelControl } from '../runtime/control.ts';
import { clearPastWaits, tellOfLongWait, WAIT_NOTICES } from '../runtime/long-wait.ts';
import type { RunHandle } from '../runtime/run-handle.ts';
import type { Inbox } from '../runtime/storage.ts';
import type { AgentCore } from '../core/agent-core.ts';
import { reviewWindowNotice, windowNotice } from './window-notice.ts';
import { refuseIfRetired } from '../core/retirement.ts';
import { spendLimitsOf } from '../core/spend.ts';

const REVIEW_TICKS = 2;

type Heading = { key: string; kind: NoticeKind; title: string };

const RAIL_NOTICE: Heading = {
  key: 'rail:call',
  kind: 'sign-in',
  title: 'The model needs your attention',
};

export function spendCapsOf(core: AgentCore): SpendCaps {
  return new SpendCaps({
    storage: core.store,
    limits: () => spendLimitsOf(core),
    shared: { agentId: core.id, spend: core.machine.spend },
  });
}

/** Notices a saved settings file, and keeps the inbox up to date as caps, days, deals and runs change. */
export async function keepControlsCurrent(
  core: AgentCore,
  approvals: Approvals,
  spendCaps: SpendCaps,
  signal: AbortSignal,
): Promise<void> {
  for (let reviewed = ''; !signal.aborted;) {
    // Its error ends the other duties too, which frees the lease for the backup.
    refuseIfRetired(core.store.state);
    const day = localDay(core.clock.now()).start;
    const allAgentsCap = core.machine.state.get<number>(ALL_AGENTS_CAP_KEY);
    const standing = JSON.stringify([
      day,
      core.config().controls.spend,
      allAgentsCap === undefined ? null : [allAgentsCap, core.machine.spend.spent(day)],
      core.store.journal.head().seq,
    ]);
    if (standing !== reviewed) {
      spendCaps.review(core.clock.now());
      approvals.withdrawOrphans();
      reviewWindowNotice(core.store);
      clearPastWaits(core.store.inbox, core.clock.now());
    }
    reviewed = standing;
    await ticks(REVIEW_TICKS, signal);
  }
}

function tellOwnerOf(error: unknown, inbox: Inbox, notice: Heading): void {
  if (error instanceof InputError || (error instanceof Failure && error.kind === 'needs-owner'))
    inbox.raise({ ...notice, body: error.message, needsOwner: true, data: { code: error.code } });
}

/** Keeps one notice open for as long as `work` needs the owner. */
export async function tellingOwner<Result>(
  inbox: Inbox,
  notice: Heading,
  work: () => Promise<Result>,
): Promise<Result> {
  try {
    const result = await work();
    inbox.clear(notice.key);
    return result;
  } catch (error) {
    tellOwnerOf(error, inbox, notice);
    throw error;
  }
}

/** The controls that every run of an agent passes through, from its settings. */
export function agentControls(
  core: AgentCore,
  approvals: Approvals,
  spendCaps: SpendCaps,
): Controls {
  const pause: AnyControl = {
    name: 'pause',
    async wrap(call, next) {
      if (core.isPaused())
        throw new Failure('needs-owner', 'paused', 'The agent is paused. Resume it to go on.');
      return next(call);
    },
  };
  // The runs that have cleared the notice since the last failure, so that each clears it only once.
  let answered = new WeakSet<RunHandle>();
  const railNotice: ModelControl = {
    name: 'rail notice',
    async wrap(call, next) {
      try {
        const reply = await next(call);
        if (!answered.has(call.run))
          for (const key of [RAIL_NOTICE.key, WAIT_NOTICES.model]) core.store.inbox.clear(key);
        answered.add(call.run);
        return reply;
      } catch (error) {
        answered = new WeakSet();
        tellOwnerOf(error, core.store.inbox, RAIL_NOTICE);
        tellOfLongWait(core.store.inbox, 'model', error, core.clock.now());
        throw error;
      }
    },
  };
  return {
    run: [windowNotice(core.store)],
    model: [pause, spendCaps, railNotice],
    tool: [pause, livePolicies(), toolPolicy(() => core.config().controls.tools, approvals)],
  };
}
