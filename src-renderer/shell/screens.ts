import type { ComponentType } from 'react';
import type { AgentSummary } from '../../src-shared/agent.ts';
import type { AgentRoute, AgentTab } from '../../src-shared/ipc/route.ts';
import { lazyScreen } from '../components/lazy-screen.tsx';
import { OverviewTab } from '../features/overview/overview-tab.tsx';

export const WelcomeScreen = lazyScreen(() => import('../features/welcome/welcome-screen.tsx'));
export const AgentsScreen = lazyScreen(() => import('../features/agents/agents-screen.tsx'));
export const WizardScreen = lazyScreen(() => import('../features/wizard/wizard-screen.tsx'));
export const PracticeScreen = lazyScreen(() => import('../features/practice/practice-screen.tsx'));
export const RecordScreen = lazyScreen(() => import('../features/record/record-screen.tsx'));
export const TraceScreen = lazyScreen(() => import('../features/audit/trace-screen.tsx'));
export const AppSettingsScreen = lazyScreen(
  () => import('../features/app-settings/app-settings-screen.tsx'),
);
export const BrowserOverlays = lazyScreen(() => import('../browser/overlays.tsx'));

interface Tab {
  label: string;
  View: ComponentType<{ agent: AgentSummary; route: AgentRoute }>;
}

const tab = (label: string, load: () => Promise<{ default: Tab['View'] }>): Tab => ({
  label,
  View: lazyScreen(load),
});

export const TABS: Record<AgentTab, Tab> = {
  overview: { label: 'Overview', View: OverviewTab },
  inbox: tab('Inbox', () => import('../features/inbox/inbox-tab.tsx')),
  timeline: tab('Timeline', () => import('../features/timeline/timeline-tab.tsx')),
  deals: tab('Deals', () => import('../features/deals/deals-tab.tsx')),
  'loop-guard': tab('Loop guard', () => import('../features/loop-guard/loop-guard-tab.tsx')),
  rules: tab('Rules', () => import('../features/rules/rules-tab.tsx')),
  evaluation: tab('Evaluation', () => import('../features/evaluation/evaluation-tab.tsx')),
  settings: tab('Settings', () => import('../features/settings/settings-tab.tsx')),
};
