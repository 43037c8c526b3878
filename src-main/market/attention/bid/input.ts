import type { JsonObject } from '../../../../src-shared/json.ts';
import { abilitiesOf } from '../../prompts/abilities.ts';
import type { SourceContext } from '../../work.ts';
import { blockKindsOf, stepMeans } from '../asking.ts';
import { withoutEmpty } from '../../../bench/wire.ts';
import { readFocus } from './focus.ts';
import { briefForModel, budgetOf, type OpenWant } from './open-wants.ts';

/** What the model is given to decide on a want. The person's stance comes first. */
export async function bidInput(
  context: SourceContext,
  want: OpenWant,
  brief: JsonObject,
  signal: AbortSignal,
): Promise<JsonObject> {
  return withoutEmpty({
    task: 'proposal',
    stance: brief.strategy,
    want: brief.want ?? want.words,
    brief: briefForModel(brief),
    budget_ceiling_cents: budgetOf(brief),
    block_kinds: await blockKindsOf(context, brief, signal),
    operator_focus: await readFocus(context),
    your_abilities: abilitiesOf(context.config(), await stepMeans(context)),
    payout_ready: await context.account.payoutReady(signal, 0),
  });
}
