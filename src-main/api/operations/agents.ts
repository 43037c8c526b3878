// What nearly every command needs. It loads at start-up, so it imports nothing heavier than the host.
import { codeOf, InputError } from '../../../src-shared/failure.ts';
import type { DealStanding, StuckDeal } from '../../../src-shared/market.ts';
import { mustBeAnswered, type Notice } from '../../../src-shared/notice.ts';
import type { Agent } from '../../host/agent.ts';
import { Harness } from '../../host/harness.ts';

export { loadAgentConfig, resolveConfigPath } from '../../config/load.ts';
export type { Machine } from '../../core/machine.ts';
export { takeImportNews } from '../../python-import/index.ts';
export { acceptNewTools, describeOffer, reviewNewToolsOffer } from '../../updates/index.ts';
export * from '../../updates/updates.ts';
export { type Agent, Harness };

export function listNotices({ store }: Agent): Notice[] {
  return store.inbox.list();
}

/** False when no notice has that key. */
export function dismissNotice(agent: Agent, key: string): boolean {
  const notice = listNotices(agent).find((each) => each.key === key);
  if (notice && mustBeAnswered(notice)) {
    throw new InputError(
      'must_be_answered',
      'A run waits on this notice, so it cannot be dismissed. `inbox` shows how to answer it.',
    );
  }
  agent.store.inbox.dismiss(key);
  return notice !== undefined;
}

/** The deals that a person is waiting on, which the agent's absence would put at risk. */
export function dealsInFlight(agent: Agent): DealStanding[] {
  const open = agent.config().toll_bench.connected ? agent.market.overview().open : [];
  return open.filter(({ stage }) => stage === 'selected' || stage === 'signed');
}

export function stuckDeals(agent: Agent): StuckDeal[] {
  return agent.market.stuckDeals();
}

/** Damage deep in a file does not stop it from opening, so all of it is read. */
async function isDamaged(harness: Harness, config: string): Promise<boolean> {
  try {
    const { database } = (await harness.open(config)).store;
    return database.get<{ quick_check: string }>('PRAGMA quick_check(1)')?.quick_check !== 'ok';
  } catch (error) {
    if (codeOf(error) === 'database_damaged') return true;
    throw error;
  }
}

/** Begins a new journal in place of a damaged one. A sound one is refused. */
export async function setRecordAside(harness: Harness, config: string): Promise<Agent> {
  if (await isDamaged(harness, config)) return harness.setDamagedJournalAside(config);
  throw new InputError('not_damaged', "This agent's journal is not damaged, so it stays.");
}
