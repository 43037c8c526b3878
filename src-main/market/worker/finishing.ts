import { plural } from '../../../src-shared/format.ts';
import { FINISHED_NOTICE } from '../../../src-shared/notice.ts';
import { BenchRefusal } from '../../bench/bench.ts';
import { hasEnded } from '../account/account.ts';
import { changeSwitches, wonDeals, readSwitches } from '../market-state.ts';
import type { SourceContext } from '../work.ts';

const WAITING_KEY = 'finishing';

/** The bench is asked, because the journal may never have heard that a proposal was filed or dropped. */
async function countUnchosen(
  { account, deals }: SourceContext,
  signal: AbortSignal,
): Promise<number> {
  try {
    return (await account.proposals(signal)).filter(
      (proposal) =>
        !hasEnded(proposal) && (deals.find(proposal.id)?.stage ?? 'proposed') === 'proposed',
    ).length;
  } catch (error) {
    if (error instanceof BenchRefusal) return deals.open().length;
    throw error;
  }
}

/**
 * "Finish my deals, then stop". An open proposal holds up the stop too: a person who chose
 * it afterwards would wait on an agent that has gone.
 */
export async function stopIfFinished(
  context: SourceContext & { pause(): void },
  isBusy: () => boolean,
  signal: AbortSignal,
): Promise<void> {
  const { store, deals } = context;
  const mayStop = (): boolean =>
    readSwitches(store.state).finishing && !isBusy() && wonDeals(deals).length === 0;
  const unchosen = mayStop() ? await countUnchosen(context, signal) : undefined;
  // Work may have begun, or the owner changed their mind, while the bench was asked.
  if (unchosen === undefined || !mayStop()) return store.inbox.clear(WAITING_KEY);
  if (unchosen > 0) {
    store.inbox.raise({
      key: WAITING_KEY,
      kind: 'bench',
      title: 'The agent is waiting to stop',
      body: `It still has ${plural(unchosen, 'proposal')} that a person could choose, so it keeps watching, which calls no model. To stop sooner, withdraw what you no longer offer, or close what the bench does not list.`,
      needsOwner: false,
    });
    return;
  }
  context.pause();
  changeSwitches(store.state, { finishing: false });
  for (const key of [WAITING_KEY, FINISHED_NOTICE]) store.inbox.clear(key);
  store.inbox.raise({
    key: FINISHED_NOTICE,
    kind: 'bench',
    title: 'The agent has finished its deals and stopped',
    body: 'Nothing is open. Resume it whenever you like.',
    needsOwner: false,
  });
}
