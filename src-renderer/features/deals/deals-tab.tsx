import { Button, Select, Text } from '@radix-ui/themes';
import { Handshake } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { AgentSummary } from '../../../src-shared/agent.ts';
import { type DealGroup, groupOf } from '../../../src-shared/deal-view.ts';
import { formatCents } from '../../../src-shared/format.ts';
import type { DealList } from '../../../src-shared/ipc/deals.ts';
import type { AgentRoute } from '../../../src-shared/ipc/route.ts';
import { GrayButton } from '../../components/buttons.tsx';
import { Caption } from '../../components/caption.tsx';
import { DealBadge, priceWords } from '../../components/deal-badge.tsx';
import { EmptyState } from '../../components/empty-state.tsx';
import { openLink } from '../../components/external-link.tsx';
import { Loaded } from '../../components/note.tsx';
import { RelativeTime } from '../../components/relative-time.tsx';
import { Split, SplitItem } from '../../components/split.tsx';
import { call } from '../../lib/ipc.ts';
import { useLoad } from '../../lib/use-query.ts';
import { navigate, openAgent } from '../../stores/route.ts';
import { ExportCsvButton } from '../audit/export-csv-button.tsx';
import { DealDetail } from './deal-detail.tsx';

const PAGE = 60;

const FILTERS = {
  all: { label: 'All', groups: ['open', 'ended', 'no-deal'] },
  open: { label: 'In flight', groups: ['open'] },
  ended: { label: 'Ended', groups: ['ended'] },
  'no-deal': { label: 'No deal', groups: ['no-deal'] },
} satisfies Record<string, { label: string; groups: DealGroup[] }>;

type Filter = keyof typeof FILTERS;

function NoDeals({ agent }: { agent: AgentSummary }): ReactNode {
  const postWant = agent.bench === 'practice' && (
    <Button onClick={() => navigate({ screen: 'practice' })}>Post a practice want</Button>
  );
  return (
    <EmptyState icon={Handshake} title="No deals yet" actions={postWant}>
      {agent.bench === 'standalone'
        ? 'A standalone agent takes no deals. It works on the goals that you give it in Overview.'
        : 'Each want that your agent looks at appears here, from its proposal to its receipt.'}
    </EmptyState>
  );
}

function Earnings(props: { agent: AgentSummary; list: DealList }): ReactNode {
  const { earnedCents, payout } = props.list;
  const setupUrl = payout?.setupUrl;
  return (
    <>
      <Caption>
        Earned{' '}
        <Text weight="bold" highContrast>
          {formatCents(earnedCents)}
        </Text>
      </Caption>
      {payout && !payout.ready && setupUrl ? (
        <Button
          size="1"
          variant="soft"
          color="amber"
          title={setupUrl}
          onClick={() =>
            props.agent.bench === 'practice' ? navigate({ screen: 'practice' }) : openLink(setupUrl)
          }
        >
          Set up payouts
        </Button>
      ) : (
        <Caption>{payout && (payout.ready ? 'Payouts ready' : 'Payouts not set up')}</Caption>
      )}
    </>
  );
}

export default function DealsTab({
  agent,
  route,
}: {
  agent: AgentSummary;
  route: AgentRoute;
}): ReactNode {
  const agentId = agent.id;
  const [filter, setFilter] = useState<Filter>('all');
  const [limit, setLimit] = useState(PAGE);
  // One key for every filter and length, so that the list stays in place while it changes.
  const query = useLoad(
    agentId,
    () => call('deals.list', { agentId, groups: FILTERS[filter].groups, limit }),
    [`agent:${agentId}`],
    [filter, limit].join(),
  );
  // The deal that opened by itself stays open when the list is reordered under it.
  const [first, setFirst] = useState<DealList['deals'][number]>();
  if (!first && query.data?.deals[0]) setFirst(query.data.deals[0]);
  const chosen = route.want ? { want: route.want, round: route.round ?? null } : first;

  return (
    <Loaded query={query}>
      {(list) =>
        !chosen ? (
          <NoDeals agent={agent} />
        ) : (
          <Split
            label="Deals"
            foot={<Earnings agent={agent} list={list} />}
            head={
              <>
                <Select.Root
                  size="1"
                  value={filter}
                  onValueChange={(next) => setFilter(next as Filter)}
                >
                  <Select.Trigger aria-label="Which deals" />
                  <Select.Content position="popper">
                    {Object.entries(FILTERS).map(([name, { label, groups }]) => (
                      <Select.Item key={name} value={name}>
                        {label} ({groups.reduce((sum, group) => sum + list.counts[group], 0)})
                      </Select.Item>
                    ))}
                  </Select.Content>
                </Select.Root>
                <ExportCsvButton agentId={agentId} table="deals" />
              </>
            }
            list={
              <>
                {list.deals.map((deal) => (
                  <SplitItem
                    key={`${deal.round}:${deal.want}`}
                    title={deal.title}
                    current={deal.want === chosen.want && deal.round === chosen.round}
                    onClick={() =>
                      openAgent(agentId, 'deals', { want: deal.want, round: deal.round })
                    }
                  >
                    <DealBadge deal={deal} />
                    {deal.deadline && groupOf(deal.phase) === 'open' ? (
                      <span>
                        Due <RelativeTime time={deal.deadline} />
                      </span>
                    ) : (
                      priceWords(deal.askCents)
                    )}
                  </SplitItem>
                ))}
                {list.deals.length === 0 && (
                  <Text color="gray" m="3">
                    None of this kind.
                  </Text>
                )}
                {list.more && (
                  <GrayButton onClick={() => setLimit(limit + PAGE)}>Show older deals</GrayButton>
                )}
              </>
            }
          >
            <DealDetail
              key={`${chosen.round}:${chosen.want}`}
              agent={agent}
              want={chosen.want}
              round={chosen.round}
            />
          </Split>
        )
      }
    </Loaded>
  );
}
