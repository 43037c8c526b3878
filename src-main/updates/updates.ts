import { VERSION } from '../../src-shared/product.ts';
import { mayBePythonAgent } from '../config/python-files.ts';
import { isMailboxPending } from '../market/account/mailbox-status.ts';
import type { UpdateReport, UpdateSubject } from './check.ts';
import type { AgentCore } from '../core/agent-core.ts';
import type { Machine } from '../core/machine.ts';
import { logFault, logged } from '../system/log.ts';

export type { UpdateReport };

const CHECKED_AT = 'updates.checked_at';
const DEFAULT_GAP_SECONDS = 3600;
const SHORTEST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 5 * 60_000;
// What an older version left untold is out of date.
const UNTOLD = `updates.untold.${VERSION}`;

export interface CheckOptions {
  signal?: AbortSignal;
  /** True when the caller is no background runner and knows of none. */
  suggestService?: boolean;
}

function checksAreOn(env: NodeJS.ProcessEnv): boolean {
  return !/^(0|off|false|no|disabled)$/i.test(env.TOLL_HARNESS_UPDATE_CHECK?.trim() ?? '');
}

function gapMs(env: NodeJS.ProcessEnv): number {
  const seconds = Number(env.TOLL_HARNESS_UPDATE_CHECK_SECONDS?.trim() || NaN);
  return 1000 * (Number.isFinite(seconds) && seconds >= 0 ? seconds : DEFAULT_GAP_SECONDS);
}

/** Checks now, however recent the last check. Without an agent, only our own version is checked. */
export async function checkUpdates(
  machine: Machine,
  agent?: AgentCore,
  options: CheckOptions = {},
): Promise<UpdateReport> {
  if (!checksAreOn(machine.env)) {
    const off = 'Update checks are off: TOLL_HARNESS_UPDATE_CHECK says so.';
    return {
      enabled: false,
      installed_version: VERSION,
      latest_version: null,
      update_available: false,
      release: off,
      bench: off,
      notices: [],
    };
  }
  const state = agent?.store.state ?? machine.state;
  state.set(CHECKED_AT, machine.clock.now());
  const { checkForUpdates } = await import('./check.ts');
  options.signal?.throwIfAborted();
  const subject = { env: machine.env, state, signal: options.signal };
  return checkForUpdates({ ...subject, ...(agent && (await aboutAgent(agent, options))) });
}

export function updatesAreDue({ machine, store, clock }: AgentCore): boolean {
  if (!checksAreOn(machine.env)) return false;
  const now = clock.now();
  const last = store.state.get<number>(CHECKED_AT);
  // A time in the future means that the clock was set back.
  return last === undefined || last > now || now - last >= gapMs(machine.env);
}

/** The news, when a check is due. It never throws. */
export async function checkUpdatesIfDue(
  agent: AgentCore,
  options: CheckOptions,
): Promise<string[]> {
  try {
    return updatesAreDue(agent) ? (await checkUpdates(agent.machine, agent, options)).notices : [];
  } catch (error) {
    // A check that fails must not fail the work beside it, and the next one comes by itself.
    logFault('Checking for updates', error);
    return [];
  }
}

/** Keeps the news of a check that no terminal was attached to. */
export function keepUntoldNews({ store }: AgentCore, notices: string[]): void {
  if (notices.length > 0) store.state.set(UNTOLD, notices);
}

/** That news, once. It never throws. */
export function takeUntoldNews({ machine, store }: AgentCore): string[] {
  try {
    const notices = checksAreOn(machine.env) ? store.state.get<string[]>(UNTOLD) : undefined;
    if (notices) store.state.set(UNTOLD, undefined);
    return notices ?? [];
  } catch (error) {
    // The journal is locked or its disk is full, and the news keeps.
    logFault('Reading the update news', error);
    return [];
  }
}

const listeners = new WeakMap<AgentCore, (notices: string[]) => void>();

/** Hears what `keepChecking` finds, besides the inbox. */
export function onUpdateNews(agent: AgentCore, listener: (notices: string[]) => void): void {
  listeners.set(agent, listener);
}

/** Runs beside the worker: the update checks, and the wait for the mailbox. It never throws. */
export async function keepChecking(agent: AgentCore, signal: AbortSignal): Promise<void> {
  const pauseMs = Math.min(Math.max(gapMs(agent.machine.env), SHORTEST_PAUSE_MS), LONGEST_PAUSE_MS);
  while (!signal.aborted) {
    const notices = await checkUpdatesIfDue(agent, { signal });
    if (notices.length > 0) listeners.get(agent)?.(notices);
    await finishMailboxIfPending(agent, signal).catch(logged('Opening the mailbox'));
    await agent.clock.sleep(pauseMs, signal).catch(() => {});
  }
}

async function finishMailboxIfPending(agent: AgentCore, signal: AbortSignal): Promise<void> {
  const config = agent.config();
  // A Python agent's file is changed only when its owner asks, with `init --resume`.
  if (!config.toll_bench.connected || !isMailboxPending(config) || mayBePythonAgent(config)) return;
  const { finishMailbox } = await import('../market/account/mailbox-check.ts');
  await finishMailbox(agent, signal);
}

async function aboutAgent(
  agent: AgentCore,
  { suggestService }: CheckOptions,
): Promise<Partial<UpdateSubject>> {
  const { toll_bench: bench, worker } = agent.config();
  const { inbox } = agent.store;
  if (!bench.connected || bench.practice) return { inbox };
  const { readPythonSetup } = await import('../python-import/python-setup.ts');
  const { agentService } = await import('../service/index.ts');
  const service = agentService(agent.machine, agent.configPath);
  if (service?.isInstalled()) inbox.clear('update.service');
  const lacksService = suggestService && worker.enabled && !service?.isInstalled();
  return {
    inbox,
    openBench: async () => (await import('../market/account/market-bench.ts')).openBench(agent),
    inheritedVersions: readPythonSetup(agent.dataDirectory).protocol,
    serviceCommand: lacksService ? `toll-harness install-service "${agent.configPath}"` : undefined,
  };
}
