import { isObject } from '../../../src-shared/json.ts';
import { certainInput, outsideInput } from '../deals/step-view.ts';
import { fingerprint } from '../fingerprint.ts';
import type { StepNews } from '../work.ts';
import type { Item } from './envelope.ts';

/**
 * What in an item comes from someone other than the agent. The fields that are read can only add
 * news: in a context of another shape they find none, and the item's chain alone decides.
 */
export function newsIn(
  { id, kind, about, context }: Item,
  chain: string | undefined,
  timesHeard: number,
): StepNews {
  const view = isObject(context) ? context : {};
  if (kind === 'message') {
    const said = [view.line, about?.message_id];
    return { outsideInput: fingerprint([said, chain]), certainInput: fingerprint([said, id]) };
  }
  const certain = [certainInput(view, timesHeard), about?.round, view.change_request];
  return {
    outsideInput: fingerprint([certain, outsideInput(view, timesHeard), chain]),
    // A lane outside any deal may last as long as the agent does, so it has no ceiling.
    certainInput: about && isOfADeal(about) ? fingerprint(certain) : undefined,
  };
}

function isOfADeal(about: NonNullable<Item['about']>): boolean {
  return Boolean(
    about.want_id ?? about.target_id ?? about.goal_id ?? about.deal_id ?? about.proposal_id,
  );
}
