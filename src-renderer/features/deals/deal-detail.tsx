import { Flex, Heading, Text } from '@radix-ui/themes';
import { Handshake, ListTree } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { AgentSummary } from '../../../src-shared/agent.ts';
import { groupOf, isSigned } from '../../../src-shared/deal-view.ts';
import {
  formatCents,
  formatDate,
  formatPercent,
  formatGuess,
  formatSpend,
  formatUsd,
  humanize,
  plural,
} from '../../../src-shared/format.ts';
import type { DealPage } from '../../../src-shared/ipc/deals.ts';
import { isUnbilled } from '../../../src-shared/spend.ts';
import { statedOdds } from '../../../src-shared/odds.ts';
import { SmallButton } from '../../components/buttons.tsx';
import { Caption } from '../../components/caption.tsx';
import { Card, Facts, type Stat, Stats } from '../../components/card.tsx';
import { CodeBlock } from '../../components/code-block.tsx';
import { Disclosure } from '../../components/disclosure.tsx';
import { DealBadge, priceWords } from '../../components/deal-badge.tsx';
import { EmptyState } from '../../components/empty-state.tsx';
import { FileRow, keptFile } from '../../components/file-preview.tsx';
import { Markdown } from '../../components/markdown.tsx';
import { Loaded, TextNote } from '../../components/note.tsx';
import { Page } from '../../components/page.tsx';
import { Receipt } from '../../components/receipt.tsx';
import { RelativeTime } from '../../components/relative-time.tsx';
import { StrangerText } from '../../components/stranger-text.tsx';
import { Thread } from '../../components/thread.tsx';
import { WordsDialog } from '../../components/words-dialog.tsx';
import { call } from '../../lib/ipc.ts';
import { useQuery } from '../../lib/use-query.ts';
import { openAgent } from '../../stores/route.ts';
import { ExportDealButton } from '../audit/export-deal-button.tsx';
import { ReceiptCheck } from '../audit/receipt-check.tsx';
import { CloseButton } from './close-button.tsx';
import { DealCommands } from './deal-commands.tsx';
import { DealPlan } from './deal-plan.tsx';
import { OwnerNotes } from './owner-notes.tsx';

interface DealProps {
  agent: AgentSummary;
  deal: DealPage;
}

function lastFigure({ deal }: Pick<DealProps, 'deal'>): Stat {
  if (deal.endedAt) {
    const priced = deal.cost.unpricedCalls === 0;
    const note = priced && `${formatUsd(deal.earnedCents / 100 - deal.cost.usd)} after cost`;
    return { label: 'Earned', value: formatCents(deal.earnedCents), note };
  }
  if (deal.phase === 'unconfirmed') return { label: 'Earned', value: '–', note: 'Not known' };
  if (!deal.deadline)
    return { label: 'Deadline', value: '–', note: isSigned(deal) ? 'Not known' : 'Set at signing' };
  return {
    label: 'Deadline',
    value: formatDate(deal.deadline),
    note: <RelativeTime time={deal.deadline} />,
  };
}

function Figures({ deal }: Pick<DealProps, 'deal'>): ReactNode {
  const { cost, proposal } = deal;
  const odds = statedOdds(proposal?.odds);
  const oddsNote = odds ? `It gave itself odds of ${formatPercent(odds)}` : 'Odds not known';
  const hasNoBid =
    ['read', 'bidding', 'bid-held', 'passed', 'lost'].includes(deal.phase) && !deal.bid;
  const noPrice = hasNoBid ? 'No proposal' : 'Not known';
  return (
    <Stats
      stats={[
        {
          label: 'Price',
          value: priceWords(deal.askCents) || '–',
          note: proposal ? oddsNote : noPrice,
        },
        {
          label: isUnbilled(cost) ? 'Cost, not billed' : 'Cost',
          value: formatSpend(cost),
          note: [plural(cost.calls, 'model call'), formatGuess(cost)].filter(Boolean).join(', '),
        },
        lastFigure({ deal }),
      ]}
    />
  );
}

function WithdrawButton({ agent, deal }: DealProps): ReactNode {
  const [open, setOpen] = useState(false);
  if (!['answered', 'proposed', 'planning', 'plan-review'].includes(deal.phase)) return null;
  const proposal = deal.proposal?.proposal_id ?? deal.want;
  return (
    <>
      <SmallButton onClick={() => setOpen(true)}>Withdraw</SmallButton>
      {open && (
        <WordsDialog
          onClose={() => setOpen(false)}
          title="Withdraw this proposal?"
          description="The person sees your reason. This cannot be undone."
          label="Reason"
          action="Withdraw"
          danger
          submit={(reason) => call('deals.withdraw', { agentId: agent.id, proposal, reason })}
        />
      )}
    </>
  );
}

function Proposal({ deal: { proposal, bid } }: Pick<DealProps, 'deal'>): ReactNode {
  if (!proposal)
    return (
      bid && (
        <Card title="Its answer to the want">
          <CodeBlock value={bid.answer} />
        </Card>
      )
    );
  return (
    <Card title="Proposal">
      <Text as="div" weight="medium">
        <StrangerText text={proposal.headline} lines={3} />
      </Text>
      <Markdown text={proposal.pitch} />
      <Disclosure title="As it was filed">
        <CodeBlock value={proposal.proposal} />
      </Disclosure>
    </Card>
  );
}

function Deal({ agent, deal }: DealProps): ReactNode {
  const place = { want: deal.want, round: deal.round };
  const author = (who: 'person' | 'agent'): string => (who === 'agent' ? agent.name : 'the person');
  const budget = deal.read?.budget_cents;
  return (
    <Page>
      <div className="stack">
        <Heading as="h2" size="4">
          <StrangerText text={deal.title} lines={3} />
        </Heading>
        <Flex gap="2" align="center" wrap="wrap">
          <DealBadge deal={deal} />
          <Caption mr="auto">
            <RelativeTime time={deal.updatedAt} />
          </Caption>
          {deal.isUnconfirmed ? (
            <CloseButton agentId={agent.id} want={deal.want} />
          ) : (
            <WithdrawButton agent={agent} deal={deal} />
          )}
          <SmallButton onClick={() => openAgent(agent.id, 'timeline', place)}>
            <ListTree size={12} /> Its timeline
          </SmallButton>
          <ExportDealButton agentId={agent.id} {...place} />
        </Flex>
      </div>
      {deal.reason && groupOf(deal.phase) !== 'open' && !deal.receipt && (
        <TextNote text={deal.reason} />
      )}
      {deal.isUnconfirmed && (
        <Caption>
          The bench does not list this deal, so only what its items have shown is known here.
        </Caption>
      )}
      <Figures deal={deal} />
      {deal.receipt && (
        <Receipt
          {...deal.receipt}
          practice={agent.bench === 'practice' || deal.receipt.row.practice === true}
        >
          <ReceiptCheck agentId={agent.id} {...place} />
        </Receipt>
      )}
      <DealPlan deal={deal} />
      {deal.files.length > 0 && (
        <Card title="Files">
          {deal.files.map(({ seq, payload: file }) => (
            <FileRow
              key={seq}
              file={keptFile(agent.id, file.sha256, file.filename, seq)}
              size={file.size}
              from={author(file.from)}
            />
          ))}
        </Card>
      )}
      <DealCommands agentId={agent.id} {...place} />
      {deal.thread.length > 0 && (
        <Card title="Conversation">
          <Thread
            messages={deal.thread.map(({ time, payload: { who, text } }) => ({
              author: who === 'agent' ? agent.name : humanize(author(who)),
              ours: who === 'agent',
              text,
              time,
            }))}
          />
        </Card>
      )}
      <OwnerNotes agent={agent} deal={deal} />
      <Proposal deal={deal} />
      {deal.read && (
        <Card title="The want">
          <StrangerText text={deal.read.want} />
          <Facts
            facts={[
              ['Budget', budget != null && formatCents(budget)],
              [
                'Time allowed',
                deal.read.timeline_days != null && plural(deal.read.timeline_days, 'day'),
              ],
            ]}
          />
        </Card>
      )}
    </Page>
  );
}

export function DealDetail(props: {
  agent: AgentSummary;
  want: string;
  round: number | null;
}): ReactNode {
  const { agent, want, round } = props;
  const query = useQuery('deals.get', { agentId: agent.id, want, round });
  return (
    <Loaded query={query}>
      {(deal) =>
        deal ? (
          <Deal agent={agent} deal={deal} />
        ) : (
          <EmptyState icon={Handshake} title="Not read yet">
            This want appears here once your agent has read it.
          </EmptyState>
        )
      }
    </Loaded>
  );
}
