// The item line reports no loss and no ending, and the list of proposals that does may be gone.
import type { DealStanding, WantRound } from '../../../src-shared/market.ts';
import { DEAL_EVENT_KINDS } from '../../../src-shared/deal-view.ts';
import type { State } from '../../runtime/storage.ts';
import { type SourceContext, wantKey } from '../work.ts';

const UNCONFIRMED_KEY = 'market.unconfirmed';
/** A day more than a person has to review a hand-in. */
const SILENT_DAYS = 15;
const SILENT_MS = SILENT_DAYS * 86_400_000;

/** Since when the bench has not listed each open deal, by `wantKey`. */
type Unconfirmed = Record<string, number | undefined>;

const read = (state: State): Unconfirmed => state.get<Unconfirmed>(UNCONFIRMED_KEY) ?? {};

export function noteUnconfirmed(state: State, unlisted: readonly WantRound[], now: number): void {
  const before = read(state);
  const since = unlisted.map(wantKey).map((key) => [key, Math.min(before[key] ?? now, now)]);
  state.set(UNCONFIRMED_KEY, since.length > 0 ? Object.fromEntries(since) : undefined);
}

/** Those of `deals` that the bench did not list when it was last asked. */
export function unconfirmedAmong<Deal extends WantRound>(state: State, deals: Deal[]): Deal[] {
  const unconfirmed = read(state);
  return deals.filter((deal) => unconfirmed[wantKey(deal)] !== undefined);
}

function whyStale(
  { want, round, deadline }: DealStanding,
  since: number,
  { deals, store, clock }: SourceContext,
): string | undefined {
  if ((deals.find(want)?.round ?? round) > round) return 'The want was posted again.';
  const now = clock.now();
  if (now - since < SILENT_MS || (deadline && Date.parse(deadline) > now)) return undefined;
  const kinds = DEAL_EVENT_KINDS;
  const [last] = store.journal.read({ want, round, kinds, newestFirst: true, limit: 1 });
  if (last && now - Date.parse(last.time) < SILENT_MS) return undefined;
  return `The bench has said nothing of it for ${SILENT_DAYS} days.`;
}

/** `busyWants` have work under way, which is a sign of life. */
export function closeStaleDeals(context: SourceContext, busyWants: (string | undefined)[]): void {
  const { deals, store } = context;
  const unconfirmed = read(store.state);
  for (const deal of deals.open()) {
    const since = unconfirmed[wantKey(deal)];
    if (since === undefined || busyWants.includes(deal.want)) continue;
    const reason = whyStale(deal, since, context);
    if (reason) deals.close(deal, { by: 'harness', reason });
  }
}
