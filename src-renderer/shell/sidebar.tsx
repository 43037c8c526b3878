import {
  CircleX,
  FileSearch,
  FlaskConical,
  LayoutGrid,
  Plus,
  Settings,
  Trophy,
} from 'lucide-react';
import type { ReactNode } from 'react';
import logo from '../../assets/icons/icon.svg';
import type { AgentEntry } from '../../src-shared/agent.ts';
import type { Route } from '../../src-shared/ipc/route.ts';
import { ActivityIcon } from '../components/badges.tsx';
import { StrangerText } from '../components/stranger-text.tsx';
import { useAgents } from '../stores/agents.ts';
import { navigate, useRoute } from '../stores/route.ts';

function Item(props: {
  to: Route;
  icon: ReactNode;
  label: string;
  current?: boolean;
  count?: number;
}): ReactNode {
  const screen = useRoute((state) => state.route.screen);
  const current = props.current ?? screen === props.to.screen;
  return (
    <button
      type="button"
      className="sidebar-item"
      aria-current={current ? 'page' : undefined}
      onClick={() => navigate(props.to)}
    >
      {props.icon}
      <span className="grow">
        <StrangerText text={props.label} lines={1} />
      </span>
      {Boolean(props.count) && <span className="count">{props.count}</span>}
    </button>
  );
}

function AgentItem({ agent, route }: { agent: AgentEntry; route: Route }): ReactNode {
  const onAgent = route.screen === 'agent';
  return (
    <Item
      to={{ screen: 'agent', agentId: agent.id, tab: onAgent ? route.tab : 'overview' }}
      current={onAgent && route.agentId === agent.id}
      label={agent.name}
      count={agent.ok ? agent.needsOwner : 0}
      icon={
        agent.ok ? (
          <ActivityIcon activity={agent.activity} />
        ) : (
          <CircleX size={15} color="var(--red-11)" role="img" aria-label="Cannot be opened" />
        )
      }
    />
  );
}

export function Sidebar(): ReactNode {
  const agents = useAgents((state) => state.agents);
  const route = useRoute((state) => state.route);
  return (
    <nav className="sidebar" aria-label="Main">
      <div className="sidebar-brand">
        <img src={logo} alt="" width={22} height={22} /> Toll Harness
      </div>
      <div className="sidebar-label">Agents</div>
      {agents.length > 1 && (
        <Item to={{ screen: 'agents' }} icon={<LayoutGrid size={15} />} label="All agents" />
      )}
      <div className="sidebar-agents">
        {agents.map((agent) => (
          <AgentItem key={agent.id} agent={agent} route={route} />
        ))}
      </div>
      <Item
        to={{ screen: 'welcome' }}
        current={route.screen === 'welcome' || route.screen === 'wizard'}
        icon={<Plus size={15} />}
        label="New agent"
      />
      <div className="sidebar-label">Explore</div>
      <Item to={{ screen: 'practice' }} icon={<FlaskConical size={15} />} label="Practice" />
      <Item to={{ screen: 'record' }} icon={<Trophy size={15} />} label="Public record" />
      <Item to={{ screen: 'trace' }} icon={<FileSearch size={15} />} label="Trace files" />
      <div className="sidebar-foot">
        <Item to={{ screen: 'app-settings' }} icon={<Settings size={15} />} label="App settings" />
      </div>
    </nav>
  );
}
