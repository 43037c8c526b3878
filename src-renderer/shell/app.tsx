import { Theme } from '@radix-ui/themes';
import { type ReactNode, useSyncExternalStore } from 'react';
import type { Route } from '../../src-shared/ipc/route.ts';
import { ProblemNote } from '../components/note.tsx';
import { IS_BROWSER } from '../lib/ipc.ts';
import { loadAgents, useAgents } from '../stores/agents.ts';
import { useRoute } from '../stores/route.ts';
import { AgentScreen } from './agent-screen.tsx';
import { ConfirmDialog, Toasts } from './overlays.tsx';
import { ScreenBoundary } from './screen-boundary.tsx';
import {
  AgentsScreen,
  AppSettingsScreen,
  BrowserOverlays,
  PracticeScreen,
  RecordScreen,
  TraceScreen,
  WelcomeScreen,
  WizardScreen,
} from './screens.ts';
import { Sidebar } from './sidebar.tsx';

const darkScheme = matchMedia('(prefers-color-scheme: dark)');

function onSchemeChange(listener: () => void): () => void {
  darkScheme.addEventListener('change', listener);
  return () => darkScheme.removeEventListener('change', listener);
}

function CurrentScreen({ route }: { route: Route }): ReactNode {
  const agents = useAgents((state) => state.agents);
  switch (route.screen) {
    case 'welcome':
      return <WelcomeScreen />;
    case 'agents':
      return agents.length > 0 ? <AgentsScreen /> : <WelcomeScreen />;
    case 'wizard':
      return <WizardScreen path={route.path} />;
    case 'practice':
      return <PracticeScreen wantId={route.wantId} view={route.view} />;
    case 'record':
      return <RecordScreen />;
    case 'trace':
      return <TraceScreen />;
    case 'app-settings':
      return <AppSettingsScreen />;
    case 'agent': {
      const entry = agents.find((agent) => agent.id === route.agentId);
      return entry ? <AgentScreen key={entry.id} entry={entry} route={route} /> : <WelcomeScreen />;
    }
  }
}

export function App(): ReactNode {
  const dark = useSyncExternalStore(onSchemeChange, () => darkScheme.matches);
  const route = useRoute((state) => state.route);
  const problem = useAgents((state) => state.problem);
  return (
    <Theme
      appearance={dark ? 'dark' : 'light'}
      accentColor="iris"
      grayColor="slate"
      panelBackground="solid"
    >
      <div className="app">
        <Sidebar />
        <main className="main">
          {IS_BROWSER && <BrowserOverlays />}
          {problem && (
            <div className="loaded-problem">
              <ProblemNote
                problem={problem}
                action={{ label: 'Try again', run: () => void loadAgents() }}
              />
            </div>
          )}
          <ScreenBoundary key={route.screen}>
            <CurrentScreen route={route} />
          </ScreenBoundary>
        </main>
      </div>
      <ConfirmDialog />
      <Toasts />
    </Theme>
  );
}
