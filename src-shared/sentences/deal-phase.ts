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
    case 'proposed':
      return 'Proposed';
    case 'planning':
      return 'Planning';
    case 'plan-review':
      return 'Plan in review';
    case 'working':
      return step === 0 ? 'Signed' : `Step ${step} of ${stepCount}`;
    case 'in-review':
      return `Step ${step} in review`;
    case 'waiting':
      return 'Waiting';
    case 'delivered':
      return 'Delivered';
    case 'failed':
      return 'Not delivered';
  }
}
