import { History } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { AgentSummary } from '../../../src-shared/agent.ts';
import type { AgentRoute } from '../../../src-shared/ipc/route.ts';
import type { EventDetail } from '../../../src-shared/timeline.ts';
import { SmallButton } from '../../components/buttons.tsx';
import { call } from '../../lib/ipc.ts';
import { openAgent } from '../../stores/route.ts';
import { ChainBadge } from '../audit/chain-badge.tsx';
import { Replay } from '../audit/replay.tsx';
import { SaveButton } from '../audit/save-button.tsx';
import { OperatorBox } from './operator-box.tsx';
import { journalSource } from './source.ts';
import { TimelineView } from './timeline-view.tsx';

interface Replayed {
  runId: string;
  seq: number;
}

function EventActions(props: {
  agentId: string;
  detail: EventDetail;
  onReplay(replayed: Replayed): void;
}): ReactNode {
  const { agentId, detail } = props;
  const { want, round, seq } = detail.event;
  const run = detail.run?.id;
  return (
    <>
      {want && (
        <SmallButton onClick={() => openAgent(agentId, 'deals', { want, round })}>
          Open the deal
        </SmallButton>
      )}
      {run && (
        <SmallButton onClick={() => props.onReplay({ runId: run, seq })}>
          <History size={13} /> Replay
        </SmallButton>
      )}
      {run && (
        <SaveButton save={() => call('audit.exportTrace', { agentId, runId: run })}>
          Export trace
        </SaveButton>
      )}
    </>
  );
}

export default function TimelineTab(props: { agent: AgentSummary; route: AgentRoute }): ReactNode {
  const { agent, route } = props;
  const { want, round, run, seq } = route;
  // Held here, since the event that it was opened from gives way to newer ones on a live deal.
  const [replayed, setReplayed] = useState<Replayed>();
  return (
    <>
      <TimelineView
        key={JSON.stringify([want, round, run, seq])}
        source={journalSource(agent.id)}
        within={{ want, round: round ?? undefined, run }}
        onWiden={() => openAgent(agent.id, 'timeline')}
        initialSeq={seq}
        tools={<ChainBadge key={agent.id} agentId={agent.id} />}
        actions={(detail) => (
          <EventActions agentId={agent.id} detail={detail} onReplay={setReplayed} />
        )}
        footer={(chosen) => (
          <OperatorBox agent={agent} run={run} want={want} preferRun={chosen?.run ?? undefined} />
        )}
      />
      {replayed && (
        <Replay agentId={agent.id} {...replayed} onClose={() => setReplayed(undefined)} />
      )}
    </>
  );
}
