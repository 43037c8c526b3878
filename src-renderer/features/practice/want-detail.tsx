import { Badge, Flex, Heading, Text } from '@radix-ui/themes';
import type { ReactNode } from 'react';
import { formatCents, plural } from '../../../src-shared/format.ts';
import type { PracticeWant, PracticeWantSummary } from '../../../src-shared/practice.ts';
import { Caption } from '../../components/caption.tsx';
import { Card } from '../../components/card.tsx';
import { Composer } from '../../components/composer.tsx';
import { Loaded, TextNote } from '../../components/note.tsx';
import { Page } from '../../components/page.tsx';
import { Receipt } from '../../components/receipt.tsx';
import { StrangerText } from '../../components/stranger-text.tsx';
import { Thread } from '../../components/thread.tsx';
import { useQuery } from '../../lib/use-query.ts';
import { act } from './act.ts';
import { NobodyListening } from './new-want.tsx';
import { Proposal } from './proposals.tsx';
import { WantMenu } from './want-menu.tsx';
import { DealSteps, PlanReview } from './want-steps.tsx';

const STATUS_WORDS = {
  open: 'Open',
  planning: 'Planning',
  'plan-review': 'Plan in review',
  working: 'In progress',
  delivered: 'Delivered',
  closed: 'Closed',
};

export function WantBadge({ want }: { want: PracticeWantSummary }): ReactNode {
  if (want.whoseTurn === 'person' && !want.script) return <Badge>Your turn</Badge>;
  return (
    <Badge color={want.status === 'delivered' ? 'green' : 'gray'}>
      {STATUS_WORDS[want.status]}
    </Badge>
  );
}

function Conversation({ want }: { want: PracticeWant }): ReactNode {
  const messages = [...want.planThread, ...(want.deal?.steps.flatMap((step) => step.thread) ?? [])];
  const canWrite = want.can.includes('message');
  if (messages.length === 0 && !canWrite) return null;
  const agent = want.deal?.agentName ?? 'The agent';
  const person = want.script ? 'The scripted person' : 'You';
  return (
    <Card title="Conversation">
      <Thread
        messages={messages.map(({ who, text, postedAt }) => ({
          author: who === 'person' ? person : agent,
          ours: who === 'person',
          text,
          time: postedAt,
        }))}
      />
      {canWrite && (
        <Composer
          draft={`practice:${want.id}:message`}
          label="Message to the agent"
          placeholder="Write to the agent…"
          send={(text) => act({ type: 'message', wantId: want.id, text })}
        />
      )}
    </Card>
  );
}

function Want({ want }: { want: PracticeWant }): ReactNode {
  const { deal } = want;
  const facts = [
    want.budgetCents > 0 ? `Budget ${formatCents(want.budgetCents)}` : 'No budget',
    plural(want.timelineDays, 'day'),
    want.round > 1 && `Round ${want.round}`,
    want.script && 'Scripted person',
  ];
  return (
    <Page>
      <div className="stack">
        <Heading as="h2" size="4">
          <StrangerText text={want.text} lines={4} />
        </Heading>
        {want.details && (
          <Text as="div" color="gray">
            <StrangerText text={want.details} />
          </Text>
        )}
        <Flex gap="2" align="center">
          <WantBadge want={want} />
          <Caption mr="auto">{facts.filter(Boolean).join(' · ')}</Caption>
          <WantMenu want={want} />
        </Flex>
      </div>
      {want.whoseTurn === 'agent' && <NobodyListening />}
      {deal?.receipt ? (
        <Receipt row={deal.receipt} url={deal.receipt.receipt_url} practice />
      ) : (
        <div aria-live="polite">
          <TextNote text={want.standing} lines={4} />
        </div>
      )}
      {deal ? <DealSteps want={want} deal={deal} /> : <PlanReview want={want} />}
      <Conversation want={want} />
      {want.proposals.map((proposal) => (
        <Proposal key={proposal.id} want={want} proposal={proposal} />
      ))}
      {want.earlierDeals.map(
        ({ id, receipt }) =>
          receipt && <Receipt key={id} row={receipt} url={receipt.receipt_url} practice />,
      )}
    </Page>
  );
}

export function WantDetail({ wantId }: { wantId: string }): ReactNode {
  const query = useQuery('practice.want', { wantId }, { refreshOn: ['practice'] });
  return <Loaded query={query}>{(want) => <Want want={want} />}</Loaded>;
}
