import { dealFolder, dealOf } from '../../runtime/deal-of.ts';
import { sha256 } from '../../runtime/event-hash.ts';
import type { Storage } from '../../runtime/storage.ts';
import type { DispatchRow } from './dispatch-rows.ts';

/** Where work that belongs to no deal is done, and where earlier releases did all work. */
function ownFolder({ id, work }: DispatchRow): string {
  return work.step ? `step-${sha256(work.step.id).slice(0, 24)}` : id;
}

export function folderOf(row: DispatchRow): string {
  const deal = dealOf(row.work);
  return deal ? dealFolder(deal) : ownFolder(row);
}

/** Earlier releases kept a folder for each step. A deal that they began gets those files, once. */
export async function carryOverFiles(
  { artifacts, journal, runs }: Storage,
  row: DispatchRow,
): Promise<void> {
  const deal = dealOf(row.work);
  if (!deal || artifacts.hasFolder(dealFolder(deal))) return;
  const ofRuns = journal
    .read({ ...deal, kinds: ['run.started'], newestFirst: true })
    .flatMap(({ run, parent_run }) => (run && !parent_run && runs.get(run)?.folder) || []);
  await artifacts.mergeFolders([...new Set([ownFolder(row), ...ofRuns])], dealFolder(deal));
}
