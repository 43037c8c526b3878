import { Badge, Button, SegmentedControl } from '@radix-ui/themes';
import { Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { plural } from '../../../src-shared/format.ts';
import type { PracticeWantSummary } from '../../../src-shared/practice.ts';
import { lazyScreen } from '../../components/lazy-screen.tsx';
import { Loaded } from '../../components/note.tsx';
import { Screen } from '../../components/page.tsx';
import { Split, SplitItem } from '../../components/split.tsx';
import { useQuery } from '../../lib/use-query.ts';
import { navigate } from '../../stores/route.ts';
import { NewWant } from './new-want.tsx';
import { WantBadge, WantDetail } from './want-detail.tsx';
import './practice.css';

const RehearsalPanel = lazyScreen(() => import('../evaluation/rehearsal-panel.tsx'));

function WantGroup(props: {
  label: string;
  wants: PracticeWantSummary[];
  chosen?: string;
}): ReactNode {
  if (props.wants.length === 0) return null;
  return (
    <>
      <div className="sidebar-label">{props.label}</div>
      {props.wants.map((want) => (
        <SplitItem
          key={want.id}
          title={want.text}
          current={want.id === props.chosen}
          onClick={() => navigate({ screen: 'practice', wantId: want.id })}
        >
          <WantBadge want={want} />
          {want.status === 'open' &&
            want.proposalCount > 0 &&
            plural(want.proposalCount, 'proposal')}
        </SplitItem>
      ))}
    </>
  );
}

function Wants({ wantId }: { wantId?: string }): ReactNode {
  const query = useQuery('practice.board', {}, { refreshOn: ['practice'] });
  return (
    <Loaded query={query}>
      {({ wants, agents }) => (
        <Split
          label="Wants"
          head={
            <Button size="1" variant="soft" onClick={() => navigate({ screen: 'practice' })}>
              <Plus size={12} /> New want
            </Button>
          }
          list={
            <>
              <WantGroup
                label="Yours"
                wants={wants.filter((want) => !want.seeded)}
                chosen={wantId}
              />
              <WantGroup
                label="Samples"
                wants={wants.filter((want) => want.seeded)}
                chosen={wantId}
              />
            </>
          }
        >
          {wantId ? <WantDetail key={wantId} wantId={wantId} /> : <NewWant agents={agents} />}
        </Split>
      )}
    </Loaded>
  );
}

export default function PracticeScreen(props: {
  wantId?: string;
  view?: 'wants' | 'rehearsal';
}): ReactNode {
  const { wantId, view = 'wants' } = props;
  const views = (
    <SegmentedControl.Root
      size="1"
      aria-label="View"
      value={view}
      onValueChange={(next) => navigate({ screen: 'practice', wantId, view: next as typeof view })}
    >
      <SegmentedControl.Item value="wants">Play the person</SegmentedControl.Item>
      <SegmentedControl.Item value="rehearsal">Rehearsal</SegmentedControl.Item>
    </SegmentedControl.Root>
  );
  return (
    <Screen
      title="Practice"
      badge={<Badge color="amber">Nothing here is public</Badge>}
      actions={views}
    >
      {view === 'wants' ? <Wants wantId={wantId} /> : <RehearsalPanel />}
    </Screen>
  );
}
