import { setTimeout as delay } from 'node:timers/promises';
import { app } from 'electron';
import type { AgentEntry } from '../../src-shared/agent.ts';
import { Harness } from '../host/harness.ts';
import { installAppMenu } from './app-menu.ts';
import { batchChanges } from '../api/changes.ts';
import type { Desktop } from './desktop.ts';
import { createDialogs } from './dialogs.ts';
import { FullDisks } from '../api/full-disks.ts';
import { createJobs } from '../api/jobs.ts';
import { closeBeforeQuit, explainFirstClose } from './leaving.ts';
import type { MainWindow } from './main-window.ts';
import { giveBackMemoryAtRest } from './memory.ts';
import { createNotifier } from './notifications.ts';
import { createSleepBlocker, isWorkingHere, reconnectAfterSleep } from './power.ts';
import type { Preferences } from './preferences.ts';
import { createTray } from './tray.ts';

const GLANCE_MS = 30_000;
const DISK_GLANCE_MS = 10_000;
const LONGEST_WAIT_FOR_WINDOW_MS = 3000;

function asStarting(entry: AgentEntry): AgentEntry {
  if (!entry.ok || entry.paused || entry.runner !== 'none') return entry;
  const activity = entry.needsOwner > 0 ? 'needs-you' : 'idle';
  return { ...entry, runner: 'here', activity, sentence: 'Starting up.' };
}

/** Hosts the harness, joins the tray, the menus and the window to it, and starts the agents. */
export function start(home: string, window: MainWindow, preferences: Preferences): Desktop {
  const harness = new Harness({ home });
  const fullDisks = new FullDisks(harness);
  let starting = true;
  const desktop: Desktop = {
    harness,
    window,
    preferences,
    dialogs: createDialogs(window),
    jobs: createJobs((push) => window.push(push)),
    fullDisks,
    async entries() {
      const entries = await harness.entries();
      return entries.map((entry) => fullDisks.mark(starting ? asStarting(entry) : entry));
    },
    changed: batchChanges(async (scopes) => {
      window.push({ type: 'changed', scopes });
      if (!scopes.includes('agents') && !scopes.includes('app')) return;
      const entries = await desktop.entries();
      updateTray(entries);
      blockSleep(entries);
      await notify(entries);
    }),
  };
  const updateTray = createTray(desktop);
  const blockSleep = createSleepBlocker();
  const notify = createNotifier(desktop);

  installAppMenu(desktop);
  closeBeforeQuit(desktop);
  reconnectAfterSleep(harness);
  if (window.current) explainFirstClose(desktop, window.current);
  app.on('browser-window-created', (_event, created) => explainFirstClose(desktop, created));

  harness.subscribe((agentId) => {
    desktop.changed('agents');
    if (agentId) desktop.changed(`agent:${agentId}`);
  });
  // Some changes come with no commit: the day turns, a folder goes missing.
  setInterval(() => desktop.changed('agents'), GLANCE_MS).unref();
  async function lookAtDisks(): Promise<void> {
    for (const agentId of await fullDisks.look()) desktop.changed('agents', `agent:${agentId}`);
  }
  setInterval(() => void lookAtDisks().catch(() => undefined), DISK_GLANCE_MS).unref();

  giveBackMemoryAtRest(
    async () => !window.current && !(await harness.entries()).some(isWorkingHere),
  );

  // Loading the workers keeps this process busy, and the first screen waits on it for its files.
  async function startAgents(): Promise<void> {
    if (window.current) await Promise.race([window.firstScreen, delay(LONGEST_WAIT_FOR_WINDOW_MS)]);
    await harness.startAll();
    starting = false;
    desktop.changed('agents');
  }
  void startAgents();
  return desktop;
}
