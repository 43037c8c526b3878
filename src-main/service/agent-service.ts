import { dirname } from 'node:path';
import { InputError } from '../../src-shared/failure.ts';
import type { PythonWatcher } from '../../src-shared/onboarding.ts';
import { mayBePythonAgent } from '../config/python-files.ts';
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

/** How to start this very program's watcher again. Only the CLI may ask, since it names itself. */
export function serviceSpec({ env, home }: Machine, configPath: string): ServiceSpec {
  const script = realPathOf(process.argv[1] ?? '');
  return {
    agentName: loadAgentConfig(configPath).agent?.name ?? 'agent',
    command: [process.execPath, script, 'market', 'watch', configPath],
    directory: dirname(configPath),
    environment: {
      ...carriedEnvironment(env),
      TOLL_HARNESS_HOME: home,
      // The installed command borrows the app's runtime.
      ...(process.versions.electron && { ELECTRON_RUN_AS_NODE: '1' }),
    },
  };
}

/** Stores the proxy's user name and password, which `serviceSpec` leaves out. */
export async function storeProxyLogins({ machine, secrets }: AgentCore): Promise<void> {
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
