import type { DealSummary } from '../deal-view.ts';

/** Where a deal stands, in a few words. */
export function phaseWords({ phase, step, stepCount }: DealSummary): string {
  switch (phase) {
    case 'read':
      return 'No bid made';
    case 'bidding':
      return 'Writing a bid';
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
    case 'with-person':
      return `Waiting for the person on step ${step}`;
    case 'waiting':
      return 'Waiting';
    case 'delivered':
      return 'Delivered';
    case 'failed':
      return 'Not delivered';
  }
}
