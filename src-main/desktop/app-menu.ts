import { app, Menu, type MenuItemConstructorOptions } from 'electron';
import { humanize } from '../../src-shared/format.ts';
import { AGENT_TABS, type Route } from '../../src-shared/ipc/route.ts';
import type { Desktop } from './desktop.ts';
import { askToQuit, pauseAll, resumeAll } from './leaving.ts';
import { showingProblems } from './showing-problems.ts';

type Item = MenuItemConstructorOptions;

const separator: Item = { type: 'separator' };
const roles = (...names: Item['role'][]): Item[] => names.map((role) => ({ role }));

export function installAppMenu(desktop: Desktop): void {
  const { window } = desktop;
  const mac = process.platform === 'darwin';
  const go = (label: string, route: Route, accelerator?: string): Item => ({
    label,
    accelerator,
    click: () => window.open(route),
  });
  const shortcut = (label: string, name: 'back' | 'find', accelerator: string): Item => ({
    label,
    accelerator,
    click: () => window.push({ type: 'shortcut', name }),
  });
  const settings = go('Settings…', { screen: 'app-settings' }, 'CmdOrCtrl+,');
  const quit: Item = {
    label: 'Quit Toll Harness',
    accelerator: 'CmdOrCtrl+Q',
    click: showingProblems(desktop, askToQuit),
  };

  const macAppMenu: Item[] = [
    ...roles('about'),
    separator,
    settings,
    separator,
    ...roles('hide', 'hideOthers', 'unhide'),
    separator,
    quit,
  ];
  const fileMenu: Item[] = [
    go('New Agent…', { screen: 'welcome' }, 'CmdOrCtrl+N'),
    go('Open a Trace File…', { screen: 'trace' }, 'CmdOrCtrl+O'),
    separator,
    { label: 'Pause All', click: showingProblems(desktop, pauseAll) },
    { label: 'Resume All', click: showingProblems(desktop, resumeAll) },
    separator,
    ...roles('close'),
    ...(mac ? [] : [settings, quit]),
  ];
  const goMenu: Item[] = [
    shortcut('Back', 'back', mac ? 'Cmd+[' : 'Alt+Left'),
    shortcut('Search the Timeline', 'find', 'CmdOrCtrl+F'),
    separator,
    ...AGENT_TABS.map((tab, index) => ({
      label: humanize(tab),
      accelerator: `CmdOrCtrl+${index + 1}`,
      click: () => window.push({ type: 'tab', tab }),
    })),
    separator,
    go('Practice', { screen: 'practice' }, 'CmdOrCtrl+Shift+P'),
    go('Public Record', { screen: 'record' }),
  ];
  const viewMenu: Item[] = [
    ...roles('resetZoom', 'zoomIn', 'zoomOut', 'togglefullscreen'),
    ...(app.isPackaged ? [] : [separator, ...roles('reload', 'toggleDevTools')]),
  ];

  Menu.setApplicationMenu(
    Menu.buildFromTemplate([
      ...(mac ? [{ label: app.name, submenu: macAppMenu }] : []),
      { label: '&File', submenu: fileMenu },
      { role: 'editMenu' },
      { label: '&View', submenu: viewMenu },
      { label: '&Go', submenu: goMenu },
      mac ? { role: 'windowMenu' } : { role: 'help', submenu: roles('about') },
    ]),
  );
}
