import type { ReactNode } from 'react';
import type { AgentSummary } from '../../../src-shared/agent.ts';
import { groupOf } from '../../../src-shared/deal-view.ts';
import { oneLine } from '../../../src-shared/format.ts';
import type { DealPage } from '../../../src-shared/ipc/deals.ts';
import { Card } from '../../components/card.tsx';
import { Composer } from '../../components/composer.tsx';
import { Thread } from '../../components/thread.tsx';
import { call } from '../../lib/ipc.ts';

export function OwnerNotes({ agent, deal }: { agent: AgentSummary; deal: DealPage }): ReactNode {
  const isOpen = groupOf(deal.phase) === 'open';
  const takesNotes = isOpen && agent.mode === 'supported';
  if (!takesNotes && deal.notes.length === 0) return null;
  const unread = isOpen ? 'Not read yet' : 'Never read';
  return (
    <Card
      title="Your notes"
      description="The person does not see them. Each later run of this deal gets them, and is reported as Supported."
    >
      <Thread
        messages={deal.notes.map(({ text, time, isRead }) => ({
          author: `You · ${isRead ? 'Read' : unread}`,
          ours: true,
          text,
          time,
        }))}
      />
      {takesNotes && (
        <Composer
          draft={`${agent.id}:deal-note:${deal.want}`}
          label="A note on this deal"
          placeholder={`What ${oneLine(agent.name, 30)} should know about this deal…`}
          action="Add note"
          send={(text) => call('deals.note', { agentId: agent.id, deal: deal.want, text })}
        />
      )}
    </Card>
  );
}
