import { dirname } from 'node:path';
import { InputError } from '../../src-shared/failure.ts';
import type { PythonWatcher } from '../../src-shared/onboarding.ts';
import { mayBePythonAgent } from '../config/python-files.ts';
import type { SecretStore } from '../runtime/storage.ts';
import { splitProxyLogins } from '../system/network/stored-login.ts';
import { serviceManager } from './managers.ts';
import { describePythonWatcher, findPythonWatcher, retirePythonService } from './python-watcher.ts';
import { AgentService } from './service.ts';
import { carriedEnvironment, type ServiceSpec } from './unit-text.ts';
import { realPathOf } from './units.ts';
import type { AgentCore } from '../core/agent-core.ts';
import { loadAgentConfig } from '../config/load.ts';
import type { Machine } from '../core/machine.ts';

const PYTHON_NOTICE = 'setup.python-watcher';

/** Undefined on a system that has no user services. */
export function agentService(
  { env }: Machine,
  configPath: string,
  name?: string,
): AgentService | undefined {
  const { agent } = loadAgentConfig(configPath);
  const manager = serviceManager(env);
  const target = { configPath, agentId: agent?.id ?? 'agent', agentName: agent?.name ?? '', name };
  return manager && new AgentService(manager, target);
}

export async function canRunServices({ env }: Machine): Promise<boolean> {
  return (await serviceManager(env)?.isAvailable()) ?? false;
}

export function dashboardService({ env }: Machine): AgentService | undefined {
  const manager = serviceManager(env);
  const target = { configPath: null, agentId: 'serve', agentName: 'serve' };
  return manager && new AgentService(manager, target);
}

export function serviceSpec(machine: Machine, configPath: string): ServiceSpec {
  return {
    agentName: loadAgentConfig(configPath).agent?.name ?? 'agent',
    directory: dirname(configPath),
    ...ownCommand(machine, ['market', 'watch', configPath]),
  };
}

export function dashboardSpec(machine: Machine, args: string[]): ServiceSpec {
  const command = ownCommand(machine, ['serve', ...args]);
  return { agentName: 'all, with the dashboard', directory: machine.home, ...command };
}

/** How to start this very program again. Only the CLI may ask, since it names itself. */
function ownCommand(
  { env, home }: Machine,
  args: string[],
): Pick<ServiceSpec, 'command' | 'environment'> {
  return {
    command: [process.execPath, realPathOf(process.argv[1] ?? ''), ...args],
    environment: {
      ...carriedEnvironment(env),
      TOLL_HARNESS_HOME: home,
      // The installed command borrows the app's runtime.
      ...(process.versions.electron && { ELECTRON_RUN_AS_NODE: '1' }),
    },
  };
}

/** Stores the proxy's user name and password, which `serviceSpec` leaves out. */
export async function storeProxyLogins({
  machine,
  secrets,
}: {
  machine: Machine;
  secrets: Pick<SecretStore, 'set'>;
}): Promise<void> {
  for (const [name, login] of Object.entries(splitProxyLogins(machine.env).secrets))
    await secrets.set(name, login);
}

export function pythonWatcherOf(
  { env }: Machine,
  configPath: string,
): Promise<PythonWatcher | undefined> {
  return findPythonWatcher(configPath, serviceManager(env), env);
}

/** Call it on the owner's yes. Returns where the units were backed up. */
export async function stopPythonService({ env }: Machine, configPath: string): Promise<string[]> {
  const manager = serviceManager(env);
  return manager ? retirePythonService(configPath, manager) : [];
}

/** Python knows nothing of our lease, so this is all that keeps two watchers off one agent. */
export async function refuseSecondRunner(core: AgentCore): Promise<void> {
  if (!mayBePythonAgent(core.config())) return;
  const watcher = await pythonWatcherOf(core.machine, core.configPath);
  if (!watcher) return core.store.inbox.clear(PYTHON_NOTICE);
  const body = describePythonWatcher(watcher, core.configPath);
  core.store.inbox.raise({
    key: PYTHON_NOTICE,
    kind: 'setup',
    title: 'The Python harness still runs this agent',
    body,
    needsOwner: true,
    data: { action: watcher.units.length > 0 ? 'stop-python-service' : 'retry' },
  });
  throw new InputError('python_watcher', body);
}
