import {
  DEFAULT_REHEARSAL_WANTS,
  type RehearsalWants,
} from '../../../src-shared/audit-evaluation.ts';
import { type Draft, useDraft } from '../../lib/use-draft.ts';

/** Who is to rehearse, once the owner has chosen, and on what. */
export function useRehearsalChoice(): Draft<{ chosen?: string[]; wants: RehearsalWants }> {
  return useDraft('rehearsal', { wants: DEFAULT_REHEARSAL_WANTS }, { inMemory: true });
}
