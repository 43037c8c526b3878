import type { DealSummary } from '../deal-view.ts';

/** Where a deal stands, in two or three words. */
export function phaseWords({ phase, step, stepCount }: DealSummary): string {
  switch (phase) {
    case 'read':
      return 'Read';
    case 'bid-held':
      return 'Bid on hold';
    case 'passed':
      return 'Passed';
    case 'withdrawn':
      return 'Withdrawn';
    case 'lost':
      return 'No deal';
    case 'closed':
      return 'Closed';
    case 'unconfirmed':
      return 'Outcome not known';
    case 'answered':
      return 'Answered';
    case 'proposed':
      return 'Proposed';
    case 'planning':
      return 'Planning';
    case 'plan-review':
      return 'Plan in review';
    case 'working':
      return step === 0 ? 'Signed' : `Step ${step} of ${stepCount}`;
    case 'in-review':
      return step === 0 ? 'Handed in' : `Step ${step} in review`;
    case 'waiting':
      return 'Waiting';
    case 'delivered':
      return 'Delivered';
    case 'failed':
      return 'Not delivered';
  }
}
