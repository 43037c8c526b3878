import { codeOf, InputError } from '../../../../src-shared/failure.ts';
import type { Harness } from '../../../host/harness.ts';
import { print } from '../../output.ts';
import { withHarness } from '../../session.ts';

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

export function setAside(config: string): Promise<void> {
  return withHarness(async (harness) => {
    if (!(await isDamaged(harness, config)))
      throw new InputError('not_damaged', "This agent's journal is not damaged, so it stays.");
    const { dataDirectory } = await harness.setDamagedJournalAside(config);
    print(
      `A new record has begun. The damaged one is kept in ${dataDirectory}, as journal.damaged-*.`,
    );
  });
}
