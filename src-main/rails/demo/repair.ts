import { object } from '../../../src-shared/json.ts';
import { DEMO_CANNOT_LEARN } from '../../../src-shared/learning.ts';
import type { Move, Wake } from './wake.ts';

/** A script cannot follow a rule, so any that it wrote would only pass its trial by luck. */
export function declineRepair({ input }: Wake): Move {
  const resolution = {
    notice_id: object(input.notice).id,
    resolution: 'no_proposal',
    note: DEMO_CANNOT_LEARN,
  };
  return { calls: [{ name: 'harness_notice_resolve', arguments: resolution }] };
}
