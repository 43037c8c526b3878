import { Badge } from '@radix-ui/themes';
import type { ReactNode } from 'react';
import { type DealSummary, groupOf } from '../../src-shared/deal-view.ts';
import { formatCents } from '../../src-shared/format.ts';
import { phaseWords } from '../../src-shared/sentences/deal-phase.ts';

function colorOf({ phase }: DealSummary): 'green' | 'red' | 'amber' | 'iris' | 'gray' {
  if (phase === 'delivered') return 'green';
  if (phase === 'failed') return 'red';
  if (phase === 'bid-held') return 'amber';
  return groupOf(phase) === 'open' && phase !== 'proposed' && phase !== 'answered'
    ? 'iris'
    : 'gray';
}

export function DealBadge({ deal }: { deal: DealSummary }): ReactNode {
  return <Badge color={colorOf(deal)}>{phaseWords(deal)}</Badge>;
}

export function priceWords(cents: number | null): string {
  if (cents === null) return '';
  return cents === 0 ? 'Free' : formatCents(cents);
}
