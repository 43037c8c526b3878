import type { ReactNode } from 'react';
import type { DealAtRisk } from '../../src-shared/ipc/agents.ts';
import { RelativeTime } from './relative-time.tsx';
import { StrangerText } from './stranger-text.tsx';

/** Names the deals that pausing or removing an agent would leave unattended. */
export function DealsAtRisk({ deals }: { deals: DealAtRisk[] }): ReactNode {
  if (deals.length === 0) return null;
  return (
    <ul className="card at-risk" aria-label="Deals at risk" tabIndex={0}>
      {deals.map((deal, index) => (
        <li key={index} className="row">
          <span className="grow">
            <StrangerText text={deal.title} lines={2} />
          </span>
          <span className="muted">
            {deal.deadline ? (
              <>
                Due <RelativeTime time={deal.deadline} />
              </>
            ) : (
              'A person is waiting'
            )}
          </span>
        </li>
      ))}
    </ul>
  );
}
