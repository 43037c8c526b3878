import { accessSync, constants, existsSync, statfsSync } from 'node:fs';
import { dirname } from 'node:path';
import { benchKindOf, type ModelSettings, RAIL_NAMES } from '../../src-shared/config.ts';
import { messageOf } from '../../src-shared/failure.ts';
import {
  cardOf,
  type DoctorCheck,
  type DoctorReport,
  type Remedy,
} from '../../src-shared/onboarding.ts';
import { BRAVE_KEY_SECRET } from '../../src-shared/tools.ts';
import { owesTerms, readMe, readProtocol } from '../bench/identity.ts';
import { isTokenFault, proveSecretStore } from '../setup/index.ts';
import { isMailboxPending } from '../market/account/mailbox-status.ts';
import { hasKeychain, learnStoredSecrets } from '../core/secrets.ts';
import type { Agent } from '../host/agent.ts';
import { loadAgentConfig } from '../config/load.ts';
import type { Machine } from '../core/machine.ts';
import { openBench } from '../market/account/market-bench.ts';
import { createRailSetup } from '../settings/index.ts';
import { agentService, pythonWatcherOf } from '../service/index.ts';
import { harnessLogPath } from '../system/log.ts';
import { checkNetwork } from './network-check.ts';

const LEAST_FREE_BYTES = 100 * 1024 * 1024;

type Finding = Omit<DoctorCheck, 'name'>;
const ok = (detail: string): Finding => ({ status: 'ok', detail });
const warning = (detail: string, fix: string, remedy?: Remedy): Finding => ({
  status: 'warning',
  detail,
  fix,
  remedy,
});
const failed = (detail: string, fix: string, remedy?: Remedy): Finding => ({
  status: 'failed',
  detail,
  fix,
  remedy,
});

export interface DoctorOptions {
  /** Tries these in place of the agent's own AWS region and profile. */
  model?: Partial<Pick<ModelSettings, 'region' | 'profile'>>;
  signal?: AbortSignal;
}

/** A check returns nothing when the agent does not use that part. `fix` is for when it throws. */
interface Check {
  name: string;
  fix: string;
  remedy?: Remedy;
  run(agent: Agent, options: DoctorOptions): Promise<Finding | undefined> | Finding | undefined;
}

const MODEL_SETTINGS: Remedy = { advice: 'Put it right in the model settings.', opens: 'rail' };
const SEARCH_SETTINGS: Remedy = {
  advice: 'Choose Brave Search and save its key.',
  opens: 'connections',
};

const CHECKS: Check[] = [
  {
    name: 'settings',
    fix: 'Correct that line of agent.yaml.',
    remedy: { advice: 'Correct that line of agent.yaml.', opens: 'folder' },
    run: checkSettings,
  },
  {
    name: 'storage',
    fix: 'Make the folder writable.',
    run: (agent) => checkFolder(agent.dataDirectory),
  },
  {
    name: 'secrets',
    fix: "Unlock the keychain, or correct the folder's permissions.",
    run: checkSecrets,
  },
  {
    name: 'model',
    fix: 'Correct the model section of agent.yaml.',
    remedy: MODEL_SETTINGS,
    run: checkRail,
  },
  { name: 'network', fix: 'Correct the proxy variables.', run: checkNetwork },
  { name: 'bench', fix: 'Check the network and toll_bench.base_url.', run: checkBench },
  { name: 'token', fix: 'Try again once the bench answers.', run: checkIdentity },
  { name: 'browser', fix: 'Correct providers.browser_path.', run: checkBrowser },
  { name: 'search', fix: 'Correct providers.search.', remedy: SEARCH_SETTINGS, run: checkSearch },
  { name: 'tools', fix: 'Correct the tool, module or server that is named.', run: checkTools },
  {
    name: 'background',
    fix: 'Run `toll-harness service-status`.',
    remedy: { advice: 'It works while this app is open.' },
    run: checkBackground,
  },
];

/** Checks only what this agent uses. It calls no model and writes nothing to the bench. */
export async function examineAgent(
  agent: Agent,
  options: DoctorOptions = {},
): Promise<DoctorReport> {
  const checks = await Promise.all(
    CHECKS.map(async ({ name, fix, remedy, run }) => {
      try {
        const finding = await run(agent, options);
        return finding ? [{ name, ...finding }] : [];
      } catch (error) {
        return [{ name, ...failed(messageOf(error), fix, remedy) }];
      }
    }),
  );
  return reportOf(agent.machine, checks.flat());
}

/** What this machine offers, for someone who has no agent yet. */
export async function examineMachine(
  machine: Machine,
  options: DoctorOptions = {},
): Promise<DoctorReport> {
  const setup = createRailSetup(machine);
  const rails = await Promise.all(
    RAIL_NAMES.map((adapter) => setup.detect({ adapter, ...options.model })),
  );
  const keychain = (await hasKeychain())
    ? ok('The keychain works.')
    : warning(
        'No keychain answers, so secrets go to owner-only files.',
        'Start or unlock one before `init` to use it.',
      );
  return reportOf(machine, [
    { name: 'storage', ...checkFolder(machine.home) },
    { name: 'secrets', ...keychain },
    ...rails.map(({ rail, next, detail }) => ({
      name: rail,
      ...(next === 'test' ? ok(detail) : warning(detail, 'Needed only for an agent on this rail.')),
    })),
  ]);
}

function reportOf({ home }: Machine, found: DoctorCheck[]): DoctorReport {
  const checks = [
    ...found,
    { name: 'log', ...ok(`Faults are logged in ${harnessLogPath(home)}.`) },
  ];
  return { ok: checks.every(({ status }) => status !== 'failed'), checks };
}

function checkSettings({ configPath }: Agent): Finding {
  return ok(`${configPath} loads, as version ${loadAgentConfig(configPath).version}.`);
}

function checkFolder(folder: string): Finding {
  let existing = folder;
  while (!existsSync(existing)) existing = dirname(existing);
  try {
    accessSync(existing, constants.W_OK);
  } catch {
    return failed(`${existing} cannot be written.`, 'Correct its owner or permissions.');
  }
  const { bavail, bsize } = statfsSync(existing);
  if (bavail * bsize >= LEAST_FREE_BYTES) return ok(`${folder} can be written.`);
  return failed(`The disk of ${folder} is nearly full.`, 'Free at least 100 MB.');
}

async function checkSecrets({ secrets }: Agent): Promise<Finding> {
  await proveSecretStore(secrets);
  await learnStoredSecrets(secrets);
  return ok(
    secrets.location === 'keychain' ? 'They are in the keychain.' : 'They are in owner-only files.',
  );
}

async function checkRail(agent: Agent, { model, signal }: DoctorOptions): Promise<Finding> {
  const settings = { ...agent.config().model, ...model };
  if (settings.adapter === 'demo' || settings.adapter === 'module') {
    return ok(`The ${(await agent.rail()).name} rail loads.`);
  }
  const found = await createRailSetup(agent.machine, agent).detect(settings, { signal });
  const fixes = {
    install: `Install or update it: ${found.installCommand ?? found.helpUrl}`,
    'sign-in': 'Sign in as described, then check again.',
    'add-key': `Store a key with \`toll-harness secrets set "${agent.configPath}" ${settings.api_key_secret ?? found.key?.secret}\`, or provide the credentials described.`,
    'choose-command': 'Correct model.command in agent.yaml.',
  };
  return found.next === 'test'
    ? ok(found.detail)
    : failed(found.detail, fixes[found.next], MODEL_SETTINGS);
}

async function checkBench(agent: Agent, { signal }: DoctorOptions): Promise<Finding | undefined> {
  const config = agent.config();
  if (benchKindOf(config) === 'standalone') return undefined;
  if (!config.toll_bench.connected) {
    return failed('Its registration is not finished.', resumeCommand(agent), {
      advice: 'Finishing it never registers the agent twice.',
      opens: 'setup',
    });
  }
  const bench = openBench(agent);
  const { contract_version: contract = 'unknown' } = await readProtocol(bench, signal);
  return ok(`${bench.baseUrl} answers, with contract ${contract}.`);
}

async function checkIdentity(
  agent: Agent,
  { signal }: DoctorOptions,
): Promise<Finding | undefined> {
  if (!agent.config().toll_bench.connected) return undefined;
  try {
    const me = await readMe(openBench(agent), signal);
    const test = me.reachability_test;
    if (owesTerms(me)) {
      return failed(
        "The bench's terms are not accepted.",
        `Run \`toll-harness terms accept "${agent.configPath}"\`.`,
        { advice: 'It gets no work until you accept them.', opens: 'terms' },
      );
    }
    if (test && !test.reachable && !test.reachable_at) {
      return warning(
        'The token works, and the handshake is not done.',
        `Run \`toll-harness market connect "${agent.configPath}"\`.`,
        { advice: 'The last step of its setup does that.', opens: 'setup' },
      );
    }
    if (isMailboxPending(agent.config())) {
      return warning(
        'The token works, and the mailbox is not open yet.',
        `Confirm the bench's email. ${resumeCommand(agent)}`,
        { advice: "Confirm the bench's email, then finish the setup.", opens: 'setup' },
      );
    }
    return ok(`The bench knows it as ${me.agent?.registry_no ?? me.agent?.handle ?? 'an agent'}.`);
  } catch (error) {
    if (!isTokenFault(error)) throw error;
    return failed(
      'Its bench token is missing or refused.',
      `Paste a valid one in Settings, or set TOLL_HARNESS_AGENT_TOKEN and run \`toll-harness init "${agent.directory}" --resume --registered\`.`,
      { advice: "Get a new one on the bench's site, and paste it.", opens: 'bench' },
    );
  }
}

function resumeCommand({ directory }: Agent): string {
  return `Run \`toll-harness init "${directory}" --resume\`.`;
}

function allows(agent: Agent, prefix: string): boolean {
  return agent.config().runtime.tools?.some((name) => name.startsWith(prefix)) ?? false;
}

async function checkBrowser(agent: Agent): Promise<Finding | undefined> {
  const { browser, browser_path: configured } = agent.config().providers;
  if (browser === 'disabled' || !allows(agent, 'browser.')) return undefined;
  const { findBrowser, whyUnusable } = await import('../host/tools.ts');
  const path = await findBrowser(agent.machine.env, configured);
  const problem = path && (await whyUnusable(path, agent.dataDirectory));
  if (problem) return warning('Its browser cannot start, so it cannot browse.', problem);
  if (path) return ok(`It browses with ${path}.`);
  return warning(
    'No browser was found, so it cannot browse.',
    'Install Chrome, Edge or Chromium, or set providers.browser_path.',
  );
}

async function checkSearch(agent: Agent): Promise<Finding | undefined> {
  const { providers, model } = agent.config();
  if (
    providers.web === 'disabled' ||
    providers.search === 'disabled' ||
    !allows(agent, 'web.search')
  )
    return undefined;
  const store = `run \`toll-harness secrets set "${agent.configPath}" ${BRAVE_KEY_SECRET}\``;
  if (await agent.secrets.get(BRAVE_KEY_SECRET)) return ok('A Brave Search key is stored.');
  if (providers.search === 'brave')
    return failed('No Brave Search key is stored.', `To store one, ${store}.`, SEARCH_SETTINGS);
  const searches = model.adapter !== 'module' && cardOf(model.adapter)?.searches && !model.base_url;
  if (searches) return ok("It searches through its model's vendor.");
  return warning(
    'Its rail has no web search.',
    `Set providers.search to brave, and ${store}.`,
    SEARCH_SETTINGS,
  );
}

async function checkTools(agent: Agent): Promise<Finding> {
  const names = (await agent.tools()).map(({ name }) => name);
  const silent = Object.entries(agent.config().mcp.servers)
    .filter(
      ([server, { enabled }]) =>
        enabled && !names.some((name) => name.startsWith(`mcp.${server}.`)),
    )
    .map(([server]) => server);
  if (silent.length === 0) return ok(`${names.length} tools are ready.`);
  return failed(
    `These MCP servers offer no tool: ${silent.join(', ')}.`,
    'The inbox says why. Correct or disable them under mcp.servers.',
    { advice: 'The inbox says why. Correct them, or switch them off.', opens: 'connections' },
  );
}

async function checkBackground(agent: Agent): Promise<Finding | undefined> {
  const { machine, configPath } = agent;
  const python = await pythonWatcherOf(machine, configPath);
  if (python) {
    const fix =
      python.units.length > 0
        ? `Run \`toll-harness import "${configPath}" --stop-python\`.`
        : `End process ${python.pids.join(', ')}.`;
    return failed(
      'The Python harness still runs this agent, and two watchers would act twice.',
      fix,
      python.units.length > 0 ? { advice: 'Stop its service with the button above.' } : undefined,
    );
  }
  const { toll_bench: bench, worker } = agent.config();
  if (!bench.connected || !worker.enabled) return undefined;
  if (agent.summary().runner !== 'none') return ok('Its worker is running.');
  const service = await agentService(machine, configPath)?.status();
  if (service?.running) return ok(`${service.name} is running.`);
  if (service?.installed)
    return failed(`${service.name} is installed and not running.`, service.notes.join(' '));
  return warning(
    'Nothing runs it in the background.',
    `Keep the app open, or run \`toll-harness install-service "${configPath}"\`.`,
    { advice: 'Start it, and keep this app open.', opens: 'start' },
  );
}
