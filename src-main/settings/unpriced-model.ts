import type { ModelSettings } from '../../src-shared/config.ts';
import { NO_USAGE } from '../../src-shared/model.ts';
import { noteChosenModel, tellOfUnpricedModel } from '../controls/unpriced-model.ts';
import type { AgentCore } from '../core/agent-core.ts';
import { railContext } from '../core/rail.ts';
import { spendLimitsOf } from '../core/spend.ts';
import { createRail } from '../rails/index.ts';

/** Proposes a token cap as soon as the owner chooses a model that no dollar cap would hold. */
export async function checkPrice(core: AgentCore, model: ModelSettings): Promise<void> {
  const rail = await createRail(railContext(model, core.machine, core));
  const cost = await rail.listCost?.({ ...NO_USAGE, input_tokens: 1000 });
  const isPriced = rail.scripted || typeof cost?.usd === 'number';
  noteChosenModel(core.store, isPriced ? null : rail.model);
  tellOfUnpricedModel(core.store, spendLimitsOf(core));
}
