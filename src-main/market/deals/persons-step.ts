// Neither line lists a step that is the person's, so after a hand-in the deal itself is asked.
import type { DealStanding } from '../../../src-shared/market.ts';
import { apiPath } from '../../bench/paths.ts';
import { number, text } from '../../bench/wire.ts';
import type { SourceContext } from '../work.ts';
import { isAgentsTurn, stepOf } from './step-view.ts';

/** True while the last that is known of the deal is that the person has the move. */
export function isWithPerson({ store }: SourceContext, { want, round }: DealStanding): boolean {
  const kinds = ['deal.handed_in', 'deal.step_opened', 'deal.sent_back'] as const;
  const [last] = store.journal.read({ want, round, kinds, newestFirst: true, limit: 1 });
  return last?.kind === 'deal.step_opened'
    ? !!last.payload.persons
    : last?.kind === 'deal.handed_in';
}

/** Records a new step that waits for the person. One that is the agent's is recorded when it is worked. */
export async function lookForPersonsStep(
  context: SourceContext,
  deal: DealStanding,
  signal: AbortSignal,
): Promise<void> {
  const { bench, deals } = context;
  const path = apiPath`/deals/${deal.dealId ?? ''}/current-step`;
  const { ok, body } = await bench.request({ path, signal });
  const step = stepOf(body);
  const step_id = text(step.id);
  const isNew = step_id !== undefined && !deals.has(deal, 'deal.step_opened', step_id);
  if (!ok || !isNew || isAgentsTurn(body) || !isWithPerson(context, deal)) return;
  context.store.database.transaction(() => {
    const stepsBefore = deals.approveOpenSteps(deal);
    const opened = {
      number: number(step.number) ?? stepsBefore + 1,
      title: text(step.title) ?? '',
    };
    deals.record(deal, 'deal.step_opened', { step_id, ...opened, persons: true });
  });
}
