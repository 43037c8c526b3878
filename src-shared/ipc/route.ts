export const AGENT_TABS = [
  'overview',
  'inbox',
  'timeline',
  'deals',
  'loop-guard',
  'rules',
  'evaluation',
  'settings',
] as const;
export type AgentTab = (typeof AGENT_TABS)[number];

export type WizardPath = 'new' | 'token' | 'unfinished' | 'import' | 'restore';

export type SettingsSection =
  | 'rail'
  | 'bench'
  | 'caps'
  | 'behaviour'
  | 'tools'
  | 'connections'
  | 'knowledge'
  | 'doctor'
  | 'backup';

export interface AgentRoute {
  screen: 'agent';
  agentId: string;
  tab: AgentTab;
  /** The deal to open, or to narrow the timeline to. */
  want?: string;
  round?: number | null;
  /** The run to narrow the timeline to, and the event to select. */
  run?: string;
  seq?: number;
  section?: SettingsSection;
}

/** A place in the window. The tray, the menus and notifications open these too. */
export type Route =
  | { screen: 'welcome' }
  | { screen: 'agents' }
  | { screen: 'wizard'; path?: WizardPath }
  | AgentRoute
  | { screen: 'practice'; wantId?: string; view?: 'wants' | 'rehearsal' }
  | { screen: 'record' }
  | { screen: 'trace' }
  | { screen: 'app-settings' };
