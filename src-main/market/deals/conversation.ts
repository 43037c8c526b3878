import type { WantRound } from '../../../src-shared/market.ts';
import type { SourceContext } from '../work.ts';

/** The whole thread. The bench shows only what the person wrote since the agent last spoke. */
export function conversationOf(
  { store }: SourceContext,
  { want, round }: WantRound,
): { who: string; text: string }[] {
  return store.journal
    .read({ want, round, kinds: ['deal.message'] })
    .map(({ payload }) => ({ who: payload.who, text: payload.text }));
}

/** How many messages the person has written in this deal. */
export function timesHeard(context: SourceContext, subject: WantRound): number {
  return conversationOf(context, subject).filter(({ who }) => who === 'person').length;
}
