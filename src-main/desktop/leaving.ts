// The ways of stepping away from running agents. Each says first what it puts at risk.
import { app, BaseWindow, type BrowserWindow, powerMonitor } from 'electron';
import type { AgentSummary } from '../../src-shared/agent.ts';
import { formatRelative, oneLine } from '../../src-shared/format.ts';
import { dealsInFlight } from '../api/operations/agents.ts';
import type { Desktop } from './desktop.ts';
import { ask } from './dialogs.ts';
import { showingProblems } from './showing-problems.ts';
import { logged } from '../system/log.ts';

const MOST_DEALS_NAMED = 8;
const LONGEST_CLOSE_MS = 10_000;
const SHUTDOWN_CALLED_OFF_MS = 60_000;
const DEADLINES_RUN = 'The bench’s deadlines keep running, and a missed one fails the deal.';

let quitAgreed = false;

async function openAgents({ api }: Desktop): Promise<AgentSummary[]> {
  return (await api.harness.entries()).filter((entry) => entry.ok);
}

async function nameDeals({ api }: Desktop, agents: AgentSummary[]): Promise<string> {
  const lines: string[] = [];
  for (const { id, name } of agents) {
    for (const { title, deadline } of dealsInFlight(await api.harness.agent(id))) {
      const due = deadline ? `, due ${formatRelative(deadline, Date.now())}` : '';
      lines.push(`• ${oneLine(name, 32)}: ${oneLine(title, 70)}${due}`);
    }
  }
  const others = lines.splice(MOST_DEALS_NAMED).length;
  return [...lines, ...(others > 0 ? [`and ${others} more`] : [])].join('\n');
}

async function agrees(
  desktop: Desktop,
  action: string,
  message: string,
  detail: string,
): Promise<boolean> {
  const buttons = [action, 'Cancel'];
  const question = {
    type: 'warning' as const,
    message,
    detail,
    buttons,
    defaultId: 1,
    cancelId: 1,
  };
  return (await ask(desktop.window, question)) === 0;
}

export async function pauseAll(desktop: Desktop): Promise<void> {
  const agents = (await openAgents(desktop)).filter((agent) => !agent.paused);
  const deals = await nameDeals(desktop, agents);
  const detail = `Work is kept and goes on when you resume. ${DEADLINES_RUN}\n\n${deals}`;
  if (deals && !(await agrees(desktop, 'Pause anyway', 'Pause with deals open?', detail))) return;
  for (const { id } of agents) (await desktop.api.harness.agent(id)).pause();
}

export async function resumeAll(desktop: Desktop): Promise<void> {
  for (const { id, retired } of await openAgents(desktop))
    if (!retired) (await desktop.api.harness.agent(id)).resume();
  await desktop.api.harness.startAll();
}

export async function askToQuit(desktop: Desktop): Promise<void> {
  // Nothing may stand between the owner and quitting, not even a list that cannot be read.
  const all = (await openAgents(desktop).catch(logged('Listing agents to quit'))) ?? [];
  const agents = all.filter((agent) => agent.runner !== 'elsewhere');
  const deals = await nameDeals(desktop, agents).catch(logged('Listing deals to quit'));
  if (deals || agents.some((agent) => agent.working)) {
    const kept = 'Work in flight is kept and goes on when you open Toll Harness again.';
    const detail = deals ? `${kept} ${DEADLINES_RUN}\n\n${deals}` : kept;
    if (!(await agrees(desktop, 'Quit anyway', 'Quit with work in flight?', detail))) return;
  }
  quitAgreed = true;
  app.quit();
}

/**
 * Windows tells only windows that it shuts down, and ends the process soon after. So the agents stop
 * at its first question, and start again if another program calls the shutdown off.
 */
function stopBeforeSessionEnds({ api }: Desktop): void {
  const listener = new BaseWindow({ show: false, skipTaskbar: true });
  listener.on('query-session-end', () => {
    void api.interruptAgents(SHUTDOWN_CALLED_OFF_MS).catch(logged('Stopping for a shutdown'));
  });
  listener.on('session-end', () => app.quit());
}

/** However the app is told to quit, runs are suspended and databases closed before it goes. */
export function closeBeforeQuit(desktop: Desktop): void {
  let closing = false;
  if (process.platform === 'win32') stopBeforeSessionEnds(desktop);
  powerMonitor.on('shutdown', () => (quitAgreed = true));
  app.on('before-quit', (event) => {
    event.preventDefault();
    if (closing) return;
    // The Dock's own Quit passes our menus by.
    if (process.platform === 'darwin' && !quitAgreed) return showingProblems(desktop, askToQuit)();
    closing = true;
    desktop.window.rememberPlace();
    desktop.window.current?.webContents.session.flushStorageData();
    desktop.window.current?.destroy();
    const exit = (): void => app.exit();
    setTimeout(exit, LONGEST_CLOSE_MS);
    const ending = [desktop.dashboard.close(), desktop.client.close(), desktop.api.close()];
    void Promise.all(ending.map((closed) => closed.catch(logged('Quitting')))).then(exit);
  });
}

/** The first time that the window is closed, says that the agents go on without it. */
export function explainFirstClose(desktop: Desktop, window: BrowserWindow): void {
  const explain = showingProblems(desktop, async () => {
    desktop.preferences.set({ toldAboutTray: true });
    const place = process.platform === 'darwin' ? 'menu bar' : 'tray';
    const choice = await ask(desktop.window, {
      type: 'info',
      message: 'Your agents keep working',
      detail: `Closing the window leaves Toll Harness running in the ${place}. Open it from there, or launch it again.`,
      buttons: ['Close window', 'Quit instead'],
      cancelId: 0,
    });
    if (choice === 0) window.destroy();
    else await askToQuit(desktop);
  });
  window.on('close', (event) => {
    if (desktop.preferences.get().toldAboutTray) return;
    event.preventDefault();
    explain();
  });
}
