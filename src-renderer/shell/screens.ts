import type { ComponentType } from 'react';
import type { AgentSummary } from '../../src-shared/agent.ts';
import type { AgentRoute, AgentTab } from '../../src-shared/ipc/route.ts';
import { lazyScreen } from '../components/lazy-screen.tsx';
import { OverviewTab } from '../features/overview/overview-tab.tsx';

export const WelcomeScreen = lazyScreen(
  async () => (await import('../features/welcome/welcome-screen.tsx')).WelcomeScreen,
);
export const WizardScreen = lazyScreen(
  async () => (await import('../features/wizard/wizard-screen.tsx')).WizardScreen,
);
export const PracticeScreen = lazyScreen(
  async () => (await import('../features/practice/practice-screen.tsx')).PracticeScreen,
);
export const RecordScreen = lazyScreen(
  async () => (await import('../features/record/record-screen.tsx')).RecordScreen,
);
export const TraceScreen = lazyScreen(
  async () => (await import('../features/audit/trace-screen.tsx')).TraceScreen,
);
export const AppSettingsScreen = lazyScreen(
  async () => (await import('../features/app-settings/app-settings-screen.tsx')).AppSettingsScreen,
);

interface Tab {
  label: string;
  View: ComponentType<{ agent: AgentSummary; route: AgentRoute }>;
}

const tab = (label: string, load: () => Promise<Tab['View']>): Tab => ({
  label,
  View: lazyScreen(load),
});

export const TABS: Record<AgentTab, Tab> = {
  overview: { label: 'Overview', View: OverviewTab },
  inbox: tab('Inbox', async () => (await import('../features/inbox/inbox-tab.tsx')).InboxTab),
  timeline: tab(
    'Timeline',
    async () => (await import('../features/timeline/timeline-tab.tsx')).TimelineTab,
  ),
  deals: tab('Deals', async () => (await import('../features/deals/deals-tab.tsx')).DealsTab),
  'loop-guard': tab(
    'Loop guard',
    async () => (await import('../features/loop-guard/loop-guard-tab.tsx')).LoopGuardTab,
  ),
  rules: tab('Rules', async () => (await import('../features/rules/rules-tab.tsx')).RulesTab),
  evaluation: tab(
    'Evaluation',
    async () => (await import('../features/evaluation/evaluation-tab.tsx')).EvaluationTab,
  ),
  settings: tab(
    'Settings',
    async () => (await import('../features/settings/settings-tab.tsx')).SettingsTab,
  ),
};
