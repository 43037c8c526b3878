import { mkdir } from 'node:fs/promises';
import { modelsOf } from '../../../../src-shared/config.ts';
import { InputError } from '../../../../src-shared/failure.ts';
import { type Harness, resolveConfigPath } from '../../../api/operations/agents.ts';
import { machineSecrets } from '../../../api/operations/dashboard.ts';
import {
  agentService,
  type AgentService,
  dashboardService,
  dashboardSpec,
  type ServiceSpec,
  serviceSpec,
  type ServiceStatus,
  startService,
  storeProxyLogins,
  windowsLines,
} from '../../../api/operations/service.ts';
import { EXIT, printJson, printNote, report } from '../../output.ts';
import { withHarness } from '../../session.ts';
import { backUpPythonUnits, retirePythonWatcher } from './python-service.ts';

export interface ServiceFlags {
  name?: string;
  dryRun?: boolean;
  uninstall?: boolean;
  yes?: boolean;
  json?: boolean;
}

interface Target {
  harness: Harness;
  configPath: string;
  service: AgentService;
}

/** Installs, removes or only shows a service, as the flags ask. */
async function change(
  service: AgentService,
  flags: ServiceFlags,
  spec: ServiceSpec,
  install: () => Promise<ServiceStatus>,
): Promise<void> {
  const { path } = service;
  if (flags.dryRun && flags.uninstall) {
    const installed = service.isInstalled();
    return report(flags, { dry_run: true, path, installed }, () =>
      installed ? `Would stop and remove ${path}` : 'No service is installed.',
    );
  }
  if (flags.dryRun) {
    const unit = service.unitText(spec);
    const notes = [`Would write ${path}`, ...(await service.lingerNotes())];
    if (!flags.json) printNote(...notes);
    const task = `Toll Harness ${flags.name ?? spec.agentName}`;
    const lines = process.platform === 'win32' ? windowsLines(task, spec) : undefined;
    return report(flags, { dry_run: true, path, unit, notes, lines }, () =>
      lines
        ? ['# To make such a task yourself, run these in PowerShell:', ...lines]
        : unit.trimEnd(),
    );
  }
  const status = flags.uninstall ? await service.uninstall() : await install();
  report(flags, status, () => describe(status));
  if (status.installed && !status.running) process.exitCode = EXIT.failedCheck;
}

export const installService = serviceAction((target, flags) => {
  const spec = serviceSpec(target.harness.machine, target.configPath);
  return change(target.service, flags, spec, () => install(target, flags));
});

export function installDashboardService(args: string[], flags: ServiceFlags): Promise<void> {
  return withHarness(({ machine }) => {
    const service = dashboardService(machine);
    if (!service)
      throw new InputError(
        'no_services',
        'This system runs no user services. Start `serve` at login.',
      );
    const spec = dashboardSpec(machine, args);
    return change(service, flags, spec, async () => {
      await storeProxyLogins({ machine, secrets: machineSecrets(machine) });
      // The service starts in the home, which may not have been used yet.
      await mkdir(machine.home, { recursive: true, mode: 0o700 });
      const status = await service.install(spec);
      return { ...status, notes: [...status.notes, 'To sign in: toll-harness serve link'] };
    });
  });
}

export const serviceStatus = serviceAction(async ({ service }, flags) => {
  const status = await service.status();
  report(flags, status, () => describe(status));
  if (!status.running) process.exitCode = EXIT.failedCheck;
});

export const installWorker = serviceAction(async (target, flags) =>
  printJson(await install(target, flags)),
);

export const stopWorker = serviceAction(async ({ service }) => printJson(await service.stop()));

export const workerStatus = serviceAction(async ({ service }) => printJson(await service.status()));

async function install(
  { harness, configPath, service }: Target,
  flags: ServiceFlags,
): Promise<ServiceStatus> {
  const { machine } = harness;
  await retirePythonWatcher(machine, configPath, flags.yes === true);
  // A Python unit that is switched off may still hold the name.
  await backUpPythonUnits(machine, configPath);
  const agent = await harness.add(configPath);
  const status = await startService(agent, service);
  for (const { adapter, api_key_secret: keySecret, base_url: server } of modelsOf(agent.config())) {
    if ((adapter !== 'anthropic' && adapter !== 'openai') || keySecret || server) continue;
    status.notes.push(
      `A service does not get the API key from your shell. Store it with: toll-harness secrets set "${configPath}" ${adapter}_api_key`,
    );
  }
  return status;
}

function serviceAction(
  work: (target: Target, flags: ServiceFlags) => Promise<void>,
): (config: string, flags: ServiceFlags) => Promise<void> {
  return (config, flags) =>
    withHarness(async (harness) => {
      const configPath = resolveConfigPath(config);
      const service = agentService(harness.machine, configPath, flags.name);
      if (service) return work({ harness, configPath, service }, flags);
      throw new InputError(
        'no_services',
        'This system runs no user services. Keep the app open, or start `market watch` at login.',
      );
    });
}

function describe({ name, installed, running, notes }: ServiceStatus): string[] {
  const standing = running
    ? 'is running'
    : installed
      ? 'is installed and not running'
      : 'is not installed';
  return [`${name} ${standing}.`, ...notes];
}
