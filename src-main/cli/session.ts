import type { Agent, Harness } from '../api/operations/agents.ts';
import { useStoredProxyLogins } from '../system/network/stored-login.ts';
import { EXIT } from './output.ts';

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/**
 * Runs a command's work with a signal that Ctrl+C or a service manager aborts, so that it can
 * stop resumably. A second Ctrl+C ends the process at once.
 */
export async function untilStopped<Result>(
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const stopping = new AbortController();
  const stop = (name: NodeJS.Signals): void => {
    if (stopping.signal.aborted) process.exit(EXIT.interrupted);
    if (name === 'SIGINT') process.exitCode = EXIT.interrupted;
    stopping.abort();
  };
  for (const name of STOP_SIGNALS) process.on(name, stop);
  // Windows has no SIGTERM, so a service's keeper closes its channel instead.
  const hangUp = (): void => stopping.abort();
  if (process.env.TOLL_HARNESS_KEPT) process.once('disconnect', hangUp);
  if (process.env.TOLL_HARNESS_KEPT && process.connected === false) hangUp();
  try {
    return await work(stopping.signal);
  } catch (error) {
    throw error === stopping.signal.reason ? new Error('Stopped before it finished.') : error;
  } finally {
    for (const name of STOP_SIGNALS) process.off(name, stop);
    process.off('disconnect', hangUp);
  }
}

export async function withHarness<Result>(
  work: (harness: Harness) => Result | Promise<Result>,
): Promise<Result> {
  const { Harness } = await import('../api/operations/agents.ts');
  const harness = new Harness();
  try {
    return await work(harness);
  } finally {
    await harness.close();
  }
}

/** Opens the agent whose file or folder is named, and closes it afterwards. */
export function withAgent<Result>(
  config: string,
  work: (agent: Agent, harness: Harness) => Result | Promise<Result>,
): Promise<Result> {
  return withHarness(async (harness) => {
    const { withNotices } = await import('./notices.ts');
    const agent = await harness.open(config);
    useStoredProxyLogins(harness.machine.env, (name) => agent.secrets.get(name));
    return withNotices(agent, () => work(agent, harness));
  });
}

/** The action of an `agentCommand`: `work` gets the opened agent in place of its path. */
export function agentAction<Args extends unknown[]>(
  work: (agent: Agent, ...args: Args) => void | Promise<void>,
): (config: string, ...args: Args) => Promise<void> {
  return (config, ...args) => withAgent(config, (agent) => work(agent, ...args));
}

/** For a command that sets the agent to work: a module that does not fit stops it at the start. */
export function withAgentAtWork<Result>(
  config: string,
  work: (agent: Agent) => Promise<Result>,
): Promise<Result> {
  return withAgent(config, async (agent, harness) => {
    await (await import('../api/operations/module-check.ts')).requireModulesFit(agent);
    await harness.sharedFleet.sync();
    return work(agent);
  });
}
