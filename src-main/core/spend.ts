// An agent's daily caps, for whatever reads them without making a call.
import { ALL_AGENTS_CAP_KEY } from '../../src-shared/controls.ts';
import type { CapUse } from '../../src-shared/spend.ts';
import {
  dailyMeters,
  isUsedUp,
  lessReserve,
  type Meter,
  reserveReached,
  type SpendLimits,
} from '../controls/spend-meters.ts';
import { unpricedModel } from '../controls/unpriced-model.ts';
import { localDay } from '../system/clock.ts';
import type { AgentCore } from './agent-core.ts';

export function spendLimitsOf(core: AgentCore): SpendLimits {
  return {
    ...core.config().controls.spend,
    all_agents_day_usd: core.machine.state.get<number>(ALL_AGENTS_CAP_KEY),
  };
}

export function dailyMetersOf(core: AgentCore, limits = spendLimitsOf(core)): Meter[] {
  const { start, end } = localDay(core.clock.now());
  const today = core.store.spend.total({ since: start, until: end });
  return dailyMeters(limits, today, () => core.machine.spend.spent(start));
}

/** The daily cap that will stop the agent first. No dollar cap stops a model that has no price. */
export function bindingCapOf(core: AgentCore): CapUse | null {
  const isUnpriced = unpricedModel(core.store) !== null;
  const share = (meter: Meter): number => (isUsedUp(meter) ? 1 : meter.used / meter.limit);
  const [first] = dailyMetersOf(core)
    .filter((meter) => !isUnpriced || meter.cap === 'day_tokens' || isUsedUp(meter))
    .sort((a, b) => share(b) - share(a));
  return first ? { cap: first.cap, limit: first.limit, used: first.used } : null;
}

/** A sentence for the owner once bids have had their share of a daily cap. */
export function whyNoMoneyForBids(core: AgentCore): string | undefined {
  const limits = spendLimitsOf(core);
  const meter = dailyMetersOf(core, limits).find((each) => isUsedUp(lessReserve(each, limits)));
  return meter && reserveReached(meter);
}
