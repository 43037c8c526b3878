import type { DealEvents } from '../../../../src-shared/events/deal.ts';
import type { JsonObject } from '../../../../src-shared/json.ts';
import type { WantRound } from '../../../../src-shared/market.ts';
import { text, withoutEmpty } from '../../../bench/wire.ts';
import { spokenTime } from '../../../system/clock.ts';
import type { SourceContext } from '../../work.ts';
import { type Shown, textsIn } from './shown.ts';

function promise(proposed: DealEvents['deal.proposed'], shown: Shown): JsonObject {
  const { proposal, headline, pitch, ask_cents, odds } = proposed;
  return withoutEmpty({
    title: shown.once(text(proposal.pitch_title) ?? headline),
    pitch: shown.once(pitch),
    price_cents: ask_cents,
    odds: odds || undefined,
    research_links: shown.news(proposal.research_links),
  });
}

function plan(filed: DealEvents['deal.plan_filed'], shown: Shown): JsonObject | undefined {
  const { overview, steps } = filed;
  if (shown.hasAllOf(textsIn([overview, steps]))) return undefined;
  return withoutEmpty({ overview: shown.once(overview), steps });
}

/** What was asked for and agreed. It is always in the prompt, however long the history grows. */
export function termsOf(
  { store, deals }: SourceContext,
  deal: WantRound,
  shown: Shown,
): JsonObject {
  const newest = { ...deal, newestFirst: true, limit: 1 };
  const [read] = store.journal.read({ ...newest, kinds: ['deal.want_read'] });
  const [proposed] = store.journal.read({ ...newest, kinds: ['deal.proposed'] });
  const [selected] = store.journal.read({ ...newest, kinds: ['deal.selected'] });
  const [filed] = store.journal.read({ ...newest, kinds: ['deal.plan_filed'] });
  const deadline = Date.parse(deals.standing(deal)?.deadline ?? '');
  return {
    want: shown.once(read?.payload.want),
    want_in_own_words: shown.once(read?.payload.own_words),
    you_promised: proposed && promise(proposed.payload, shown),
    answers_at_selection: shown.news(selected?.payload.answers),
    plan: filed && plan(filed.payload, shown),
    deadline: Number.isNaN(deadline) ? undefined : spokenTime(deadline),
  };
}
