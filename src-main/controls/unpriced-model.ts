// No dollar cap holds a model that has no price, so the owner is offered a token cap.
import { PROPOSED_DAY_CAP_TOKENS } from '../../src-shared/spend.ts';
import type { Storage } from '../runtime/storage.ts';
import type { SpendLimits } from './spend-meters.ts';

const NOTICE_KEY = 'spend:unpriced';
const CHOICE_KEY = 'spend.chosen_model';

interface Choice {
  unpriced: string | null;
  callsBefore: number;
}

/** `unpriced` is the model's name, or null if it has a price. It stands until the next call. */
export function noteChosenModel({ state, spend }: Storage, unpriced: string | null): void {
  state.set(CHOICE_KEY, { unpriced, callsBefore: spend.total().calls } satisfies Choice);
}

/** The name of the model in use, if it has no price. */
export function unpricedModel({ state, spend }: Storage): string | null {
  const choice = state.get<Choice>(CHOICE_KEY);
  if (choice && choice.callsBefore === spend.total().calls) return choice.unpriced;
  const [last] = spend.latest(1);
  return last?.usd === null ? last.model : null;
}

export function tellOfUnpricedModel(storage: Storage, limits: SpendLimits): void {
  const { day_usd, deal_usd, day_tokens, all_agents_day_usd } = limits;
  const countsOnDollars =
    day_tokens === undefined && (day_usd ?? deal_usd ?? all_agents_day_usd) !== undefined;
  const model = countsOnDollars ? unpricedModel(storage) : null;
  if (model === null) return storage.inbox.clear(NOTICE_KEY);
  storage.inbox.raise({
    key: NOTICE_KEY,
    kind: 'limit',
    title: 'The dollar caps cannot see this model',
    body: `The price of ${model || 'this model'} is unknown, so no cap holds it. A cap of ${PROPOSED_DAY_CAP_TOKENS.toLocaleString('en-US')} tokens a day would.`,
    needsOwner: false,
    data: { cap: 'day_tokens', proposed: PROPOSED_DAY_CAP_TOKENS },
  });
}
