// An agent that was moved is retired where it came from, so that two copies never act.
import { Failure } from '../../src-shared/failure.ts';
import type { State } from '../runtime/storage.ts';

export const RETIRED_KEY = 'owner.retired';
export const RETIRED = 'retired';

export function isRetired(state: State): boolean {
  return state.get<boolean>(RETIRED_KEY) ?? false;
}

export function refuseIfRetired(state: State): void {
  if (!isRetired(state)) return;
  throw new Failure(
    'needs-owner',
    RETIRED,
    'This agent was moved to another machine, so this copy does nothing. Once the other has stopped for good, bring it back in the app or with `toll-harness bring-back`.',
  );
}
