import { Button, Flex, Switch, Text } from '@radix-ui/themes';
import { Handshake } from 'lucide-react';
import type { ReactNode } from 'react';
import type { AgentSummary } from '../../../src-shared/agent.ts';
import type { DealSummary } from '../../../src-shared/deal-view.ts';
import {
  formatCents,
  formatCount,
  formatGuess,
  formatSpend,
  formatUsd,
  plural,
} from '../../../src-shared/format.ts';
import type { Overview } from '../../../src-shared/ipc/overview.ts';
import type { MarketSwitches } from '../../../src-shared/market.ts';
import type { SpendTotal } from '../../../src-shared/model.ts';
import { ACTIVITY_WORDS } from '../../../src-shared/sentences/activity.ts';
import { isUnbilled } from '../../../src-shared/spend.ts';
import { ActivityIcon } from '../../components/badges.tsx';
import { TextButton } from '../../components/buttons.tsx';
import { Card, Row, type Stat, Stats } from '../../components/card.tsx';
import { DealBadge, priceWords } from '../../components/deal-badge.tsx';
import { EmptyState } from '../../components/empty-state.tsx';
import { lazyScreen } from '../../components/lazy-screen.tsx';
import { Loaded } from '../../components/note.tsx';
import { Page } from '../../components/page.tsx';
import { RelativeTime } from '../../components/relative-time.tsx';
import { StrangerText } from '../../components/stranger-text.tsx';
import { call } from '../../lib/ipc.ts';
import { attempt } from '../../lib/use-action.ts';
import { useQuery } from '../../lib/use-query.ts';
import { navigate, openAgent } from '../../stores/route.ts';
import { Goals } from './goals.tsx';
import './overview.css';

const Charts = lazyScreen(() => import('./charts.tsx'));
const StuckDeals = lazyScreen(() => import('./stuck-deals.tsx'));

const MOST_DEALS_SHOWN = 5;
const TONES = { idle: 'good', working: 'accent', 'needs-you': 'warning', paused: '', offline: '' };

function Status({ agent }: { agent: AgentSummary }): ReactNode {
  const listening = agent.activity === 'idle' && agent.bench !== 'standalone';
  const looking = agent.nextLookAt !== null && !agent.paused && agent.runner !== 'none';
  return (
    <Flex gap="3" align="center">
      <span className="icon-tile" data-tone={TONES[agent.activity]}>
        <ActivityIcon activity={agent.activity} size={18} />
      </span>
      <div className="grow">
        <Text as="div" size="3" weight="medium">
          <StrangerText text={agent.sentence} lines={2} />
        </Text>
        <Text as="div" color="gray">
          {ACTIVITY_WORDS[agent.activity]}
          {agent.runner === 'elsewhere' && ' · Run by the command line or a service'}
          {listening && !looking && ' · Hears of new work as it arrives'}
          {looking && ' · Looks again '}
          {looking && <RelativeTime time={Math.max(agent.nextLookAt ?? 0, Date.now() + 5000)} />}
        </Text>
      </div>
      {agent.needsOwner > 0 && (
        <Button onClick={() => openAgent(agent.id, 'inbox')}>Open Inbox</Button>
      )}
    </Flex>
  );
}

/** Today's spend, in the unit of the cap that will stop the agent first. */
function spentFigure(spend: SpendTotal, { bindingCap: meter, dayCapUsd }: Overview): Stat {
  const label = isUnbilled(spend) ? 'Today, not billed' : 'Spent today';
  const withGuess = (note: string, inTokens?: boolean): ReactNode => (
    <>
      <div>{note}</div>
      {formatGuess(spend, inTokens)}
    </>
  );
  if (meter?.cap === 'day_tokens') {
    const dollars = spend.usd > 0 ? ` · ${formatSpend(spend)}` : '';
    const note = withGuess(`of a ${formatCount(meter.limit)}-token cap${dollars}`, true);
    return { label: 'Used today', value: plural(meter.used, 'token'), note };
  }
  const noCap = dayCapUsd === null ? 'No daily cap' : 'No price, so no cap holds it';
  const whose = meter?.cap === 'all_agents_day_usd' ? ' over all agents' : '';
  const note = meter ? `of a ${formatUsd(meter.limit)} cap${whose}` : noCap;
  return { label, value: formatSpend(spend), note: withGuess(note) };
}

function figures(agent: AgentSummary, overview: Overview): Stat[] {
  const { open, delivered, failed } = overview;
  const { spentToday } = agent;
  const spent = spentFigure(spentToday, overview);
  if (agent.bench === 'standalone')
    return [spent, { label: 'Model calls today', value: spentToday.calls }];
  const proposals = open.filter(({ phase }) => phase === 'proposed' || phase === 'answered').length;
  return [
    spent,
    {
      label: 'Deals in flight',
      value: open.length - proposals,
      note: `${plural(proposals, 'proposal')} out`,
    },
    {
      label: 'Delivered',
      value: delivered,
      note: `of ${plural(delivered + failed, 'deal')} ended`,
    },
    {
      label: 'Earned',
      value: formatCents(overview.earnedCents),
      note: agent.bench === 'practice' ? 'Practice money' : 'In all',
    },
  ];
}

function InFlight({ agent, deals }: { agent: AgentSummary; deals: DealSummary[] }): ReactNode {
  const all = deals.length > MOST_DEALS_SHOWN && (
    <TextButton onClick={() => openAgent(agent.id, 'deals')}>See all {deals.length}</TextButton>
  );
  const postWant = agent.bench === 'practice' && (
    <Button variant="soft" onClick={() => navigate({ screen: 'practice' })}>
      Post a practice want
    </Button>
  );
  return (
    <Card flush title="In flight" actions={all}>
      {deals.length === 0 && (
        <EmptyState compact icon={Handshake} title="Nothing in flight" actions={postWant}>
          Proposals and signed deals show here until they end.
        </EmptyState>
      )}
      {deals.slice(0, MOST_DEALS_SHOWN).map((deal) => (
        <button
          key={`${deal.round}:${deal.want}`}
          type="button"
          className="row"
          onClick={() => openAgent(agent.id, 'deals', { want: deal.want, round: deal.round })}
        >
          <Text weight="medium" className="grow">
            <StrangerText text={deal.title} lines={1} />
          </Text>
          <span className="muted">
            {priceWords(deal.askCents)}
            {deal.deadline && ' · Due '}
            {deal.deadline && <RelativeTime time={deal.deadline} />}
          </span>
          <DealBadge deal={deal} />
        </button>
      ))}
    </Card>
  );
}

function Switches({ agentId, switches }: { agentId: string; switches: MarketSwitches }): ReactNode {
  const set = (change: Partial<MarketSwitches>): void =>
    attempt(call('overview.setSwitches', { agentId, ...change }));
  return (
    <Card flush>
      <Row
        title="Bid on new wants"
        description="When this is off, it still works the deals that it has."
      >
        <Switch
          aria-label="Bid on new wants"
          checked={switches.bidding && !switches.finishing}
          disabled={switches.finishing}
          onCheckedChange={(bidding) => set({ bidding })}
        />
      </Row>
      <Row
        title="Finish my deals, then stop"
        description="It makes no new bids, and pauses once nothing is open."
      >
        <Switch
          aria-label="Finish my deals, then stop"
          checked={switches.finishing}
          onCheckedChange={(finishing) => set({ finishing })}
        />
      </Row>
    </Card>
  );
}

export function OverviewTab({ agent }: { agent: AgentSummary }): ReactNode {
  const query = useQuery('overview.get', { agentId: agent.id });
  const onBench = agent.bench !== 'standalone';
  return (
    <Page>
      <Status agent={agent} />
      <Loaded query={query}>
        {(overview) => (
          <>
            {overview.stuck.length > 0 && <StuckDeals agent={agent} deals={overview.stuck} />}
            <Stats stats={figures(agent, overview)} />
            {onBench && <InFlight agent={agent} deals={overview.open} />}
            {!onBench && <Goals agent={agent} goals={overview.goals} />}
            <div className="overview-charts">
              <Charts agentId={agent.id} days={overview.days} outcomes={onBench} />
            </div>
            {onBench && <Switches agentId={agent.id} switches={overview.switches} />}
            {onBench && <Goals agent={agent} goals={overview.goals} />}
          </>
        )}
      </Loaded>
    </Page>
  );
}
