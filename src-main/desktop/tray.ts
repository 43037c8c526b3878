import { Menu, type MenuItemConstructorOptions, Tray } from 'electron';
import { ACTIVITIES, type Activity, type AgentEntry } from '../../src-shared/agent.ts';
import { oneLine, plural } from '../../src-shared/format.ts';
import { ACTIVITY_WORDS } from '../../src-shared/sentences/activity.ts';
import type { Desktop } from './desktop.ts';
import { askToQuit, pauseAll, resumeAll } from './leaving.ts';
import { launchesAtLogin, setLaunchAtLogin } from './login-item.ts';
import { assetFile } from './paths.ts';
import { showingProblems } from './showing-problems.ts';

const MOST_MENUS_KEPT = 64;

function activityOf(entry: AgentEntry): Activity {
  return entry.ok ? entry.activity : 'needs-you';
}

function iconFor(activity: Activity): string {
  return assetFile(`tray/${activity}${process.platform === 'darwin' ? 'Template' : ''}.png`);
}

function wordsFor(entry: AgentEntry): string {
  if (!entry.ok) return 'Cannot be opened';
  const words = ACTIVITY_WORDS[entry.activity];
  return entry.stuckDeals > 0 ? `${words}, ${plural(entry.stuckDeals, 'deal')} held up` : words;
}

function agentItem(entry: AgentEntry, desktop: Desktop): MenuItemConstructorOptions {
  const tab = !entry.ok || entry.needsOwner > 0 ? 'inbox' : 'overview';
  // A single ampersand would mark a menu's access key.
  const name = oneLine(entry.name, 32).replaceAll('&', '&&');
  return {
    label: `${name}: ${wordsFor(entry)}`,
    click: () => desktop.window.open({ screen: 'agent', agentId: entry.id, tab }),
  };
}

function menuFor(entries: AgentEntry[], desktop: Desktop): MenuItemConstructorOptions[] {
  const agents = entries.filter((entry) => entry.ok);
  const allPaused = agents.length > 0 && agents.every((agent) => agent.paused);
  return [
    ...entries.map((entry) => agentItem(entry, desktop)),
    ...(entries.length === 0 ? [{ label: 'No agents yet', enabled: false }] : []),
    { type: 'separator' },
    { label: 'Open Toll Harness', click: () => desktop.window.open() },
    {
      label: allPaused ? 'Resume all' : 'Pause all',
      enabled: agents.length > 0,
      click: showingProblems(desktop, allPaused ? resumeAll : pauseAll),
    },
    {
      label: 'Launch at login',
      type: 'checkbox',
      checked: launchesAtLogin(),
      click: showingProblems(desktop, () => {
        setLaunchAtLogin(!launchesAtLogin());
        desktop.api.changed('app');
      }),
    },
    { type: 'separator' },
    { label: 'Quit', click: showingProblems(desktop, askToQuit) },
  ];
}

/** Puts the icon in the tray and returns the way to bring it up to date. */
export function createTray(desktop: Desktop): (entries: AgentEntry[]) => void {
  const tray = new Tray(iconFor('idle'));
  if (process.platform !== 'darwin') tray.on('click', () => desktop.window.open());
  let shown = '';
  // Electron never frees a menu that was not opened, and an agent goes back and forth all day.
  const menus = new Map<string, Menu>();

  return (entries) => {
    const activities = entries.map(activityOf);
    const mostUrgent = ACTIVITIES.findLast((activity) => activities.includes(activity)) ?? 'idle';
    const menu = menuFor(entries, desktop);
    // Replacing a menu closes it under the owner's pointer, so only a real change does.
    const next = JSON.stringify([menu, entries.map((entry) => entry.id)]);
    if (next === shown) return;
    shown = next;
    tray.setImage(iconFor(mostUrgent));
    tray.setToolTip(`Toll Harness: ${ACTIVITY_WORDS[mostUrgent]}`);
    if (menus.size === MOST_MENUS_KEPT) menus.clear();
    const built = menus.get(next) ?? Menu.buildFromTemplate(menu);
    menus.set(next, built);
    // A click ticks the box of the menu that is showing, whose turn may come again.
    for (const item of built.items) if (item.type === 'checkbox') item.checked = launchesAtLogin();
    tray.setContextMenu(built);
  };
}
