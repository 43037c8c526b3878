import {
  Archive,
  BookOpen,
  Cpu,
  Landmark,
  Plug,
  Stethoscope,
  UserRound,
  Wallet,
  Wrench,
} from 'lucide-react';
import type { ReactNode } from 'react';
import type { AgentSummary } from '../../../src-shared/agent.ts';
import type { AgentRoute, SettingsSection } from '../../../src-shared/ipc/route.ts';
import { Loaded } from '../../components/note.tsx';
import { useHasDraft } from '../../lib/use-draft.ts';
import { useQuery } from '../../lib/use-query.ts';
import { openAgent } from '../../stores/route.ts';
import { BackupSection } from './backup-section.tsx';
import { BehaviourSection } from './behaviour-section.tsx';
import { BenchSection } from './bench-section.tsx';
import { ConnectionsSection } from './connections-section.tsx';
import { DoctorSection } from './doctor-section.tsx';
import { KnowledgeSection } from './knowledge-section.tsx';
import { ModelSection } from './model-section.tsx';
import { draftKey } from './section.tsx';
import { SpendingSection } from './spending-section.tsx';
import { ToolsSection } from './tools-section.tsx';
import './settings.css';

const SECTIONS = {
  rail: { label: 'Model', Icon: Cpu, View: ModelSection },
  behaviour: { label: 'Behaviour', Icon: UserRound, View: BehaviourSection },
  caps: { label: 'Spending', Icon: Wallet, View: SpendingSection },
  tools: { label: 'Tools', Icon: Wrench, View: ToolsSection },
  connections: { label: 'Connections', Icon: Plug, View: ConnectionsSection },
  knowledge: { label: 'Knowledge', Icon: BookOpen, View: KnowledgeSection },
  bench: { label: 'Bench', Icon: Landmark, View: BenchSection },
  doctor: { label: 'Doctor', Icon: Stethoscope, View: DoctorSection },
  backup: { label: 'Backup', Icon: Archive, View: BackupSection },
};

function Unsaved({ agentId, section }: { agentId: string; section: SettingsSection }): ReactNode {
  const isUnsaved = useHasDraft(draftKey(agentId, section));
  return (
    isUnsaved && (
      <span className="unsaved" role="img" aria-label="Not saved yet" title="Not saved yet" />
    )
  );
}

export default function SettingsTab(props: { agent: AgentSummary; route: AgentRoute }): ReactNode {
  const { agent } = props;
  const { section = 'rail' } = props.route;
  const query = useQuery('settings.get', { agentId: agent.id });
  const { View } = SECTIONS[section];
  return (
    <div className="settings">
      <nav className="settings-nav" aria-label="Settings">
        {Object.entries(SECTIONS).map(([name, { label, Icon }]) => (
          <button
            key={name}
            type="button"
            className="sidebar-item"
            aria-current={name === section ? 'page' : undefined}
            onClick={() => openAgent(agent.id, 'settings', { section: name as SettingsSection })}
          >
            <Icon size={15} /> {label}
            <Unsaved agentId={agent.id} section={name as SettingsSection} />
          </button>
        ))}
      </nav>
      <div className="fill">
        <Loaded query={query}>{(settings) => <View agent={agent} settings={settings} />}</Loaded>
      </div>
    </div>
  );
}
