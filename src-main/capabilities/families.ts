import { SHARED_MAILBOX } from '../../src-shared/apart.ts';
import { DEFAULT_BENCH_URL, DEFAULT_TOOLS } from '../../src-shared/config.ts';
import { messageOf } from '../../src-shared/failure.ts';
import { BRAVE_KEY_SECRET, hasOwnSwitch } from '../../src-shared/tools.ts';
import type { Capability } from '../runtime/capability.ts';
import { TOO_MANY_TOOLS } from '../runtime/toolset.ts';
import { findBrowser } from './browser/find-browser.ts';
import { NO_BROWSER } from './browser/launch.ts';
import { browserTools } from './browser/tools.ts';
import { documentTools } from './documents/tools.ts';
import { emailTools } from './email.ts';
import { loadEmailModule } from './email-module.ts';
import { fileTools } from './files/tools.ts';
import { httpTools } from './http.ts';
import { humanTools } from './human.ts';
import { imageTools } from './image-generate.ts';
import { memoryOfRun, memoryToolsOver } from './memory.ts';
import { withPracticePages } from './network/address-guard.ts';
import { reportTools, TOOL_NOTICE_PREFIX } from './notices.ts';
import { resultTools } from './result.ts';
import { shellTools } from './sandbox/tools.ts';
import { secretTools } from './secret.ts';
import { stateTools } from './state.ts';
import { todoTools } from './todo.ts';
import type { ToolKit } from './tool-kit.ts';
import { wakeTools } from './wake.ts';
import { webFetchTools } from './web-fetch.ts';
import { braveSearch, railSearch, webSearchTools } from './web-search.ts';

/** Gives a family's tools, or none when it is switched off or nothing backs it. */
type Family = (kit: ToolKit) => readonly Capability[] | Promise<readonly Capability[]>;

const FAMILIES: readonly Family[] = [
  () => stateTools,
  () => resultTools,
  () => humanTools,
  () => wakeTools,
  ({ env, config }) => fileTools({ env, browserPath: config.providers.browser_path }),
  () => shellTools(),
  imageFamily,
  (kit) => secretTools(kit.secretStore),
  fetchFamily,
  searchFamily,
  httpFamily,
  browserFamily,
  emailFamily,
  ({ config, store }) => (config.todos.enabled ? todoTools(store.journal) : []),
  memoryFamily,
  ({ config, documents }) => (config.documents.enabled ? documentTools(documents) : []),
  mcpFamily,
];

/** The tools that the agent's settings allow and a provider backs, always in the same order. */
export async function offeredTools(kit: ToolKit): Promise<Capability[]> {
  const families = await Promise.all(FAMILIES.map(async (family) => family(kit)));
  return families.flat().filter(({ name }) => hasOwnSwitch(name) || isListed(kit, name));
}

function isListed({ config }: ToolKit, prefix: string): boolean {
  const listed = config.runtime.tools ?? DEFAULT_TOOLS;
  return listed.some((name) => name === prefix || name.startsWith(`${prefix}.`));
}

async function imageFamily(kit: ToolKit): Promise<Capability[]> {
  if (!isListed(kit, 'image')) return [];
  // A rail that cannot be made is reported by the first model call.
  const rail = await kit.rail().catch(() => undefined);
  return rail && (await rail.canGenerateImage?.()) !== false ? imageTools(rail) : [];
}

function fetchFamily({ config, secrets, practiceUrl, ...kit }: ToolKit): Capability[] {
  const guard = config.toll_bench.practice ? withPracticePages(kit.guard, practiceUrl) : kit.guard;
  return config.providers.web === 'basic' ? webFetchTools({ guard, scrub: secrets.scrub }) : [];
}

async function searchFamily(kit: ToolKit): Promise<Capability[]> {
  const { web, search } = kit.config.providers;
  const chosen = isListed(kit, 'web.search') ? search : 'disabled';
  const apiKey = (): Promise<string> => kit.secrets.forOwner(BRAVE_KEY_SECRET);
  const problem = chosen === 'brave' ? await apiKey().then(() => undefined, messageOf) : undefined;
  const advice = problem && `${problem} Save a Brave Search key, or change providers.search.`;
  reportTools(kit.store.inbox, 'search', 'Web search is unavailable', advice);

  if (chosen === 'brave')
    return problem ? [] : webSearchTools(braveSearch({ apiKey, guard: kit.guard }));
  if (chosen === 'disabled' || web === 'disabled') return [];
  // A rail that cannot be made is reported by the first model call.
  const backend = await kit.rail().then(railSearch, () => undefined);
  return backend ? webSearchTools(backend) : [];
}

function httpFamily({ config, secrets, guard }: ToolKit): Capability[] {
  const benchUrls = [config.toll_bench.base_url, DEFAULT_BENCH_URL, 'https://tollbench.com'];
  return httpTools({ secrets, guard, benchUrls });
}

async function browserFamily(kit: ToolKit): Promise<Capability[]> {
  const { config, browser, env, secrets, store } = kit;
  const { browser: provider, browser_path: path, browser_headless: headless } = config.providers;
  const report = (topic: string, problem: string | undefined): void =>
    reportTools(store.inbox, topic, 'The browser is unavailable', problem);

  const wanted = provider !== 'disabled' && isListed(kit, 'browser');
  const executablePath = wanted ? await findBrowser(env, path) : undefined;
  const missing = path ? `providers.browser_path names ${path}, which is no program.` : NO_BROWSER;
  report('browser', wanted && !executablePath ? missing : undefined);
  reportTools(
    store.inbox,
    'agentcore',
    'This agent uses the browser on this machine',
    wanted && provider === 'agentcore'
      ? 'Its settings ask for AWS AgentCore Browser, which is not supported. Set providers.browser to playwright to confirm the local one.'
      : undefined,
  );
  if (!executablePath) {
    report('browser-start', undefined);
    return [];
  }
  browser.options = {
    ...browser.options,
    executablePath,
    headless,
    secrets,
    onLaunch: (problem) => report('browser-start', problem),
  };
  return browserTools(browser);
}

async function emailFamily(kit: ToolKit): Promise<Capability[]> {
  const { email, email_module: file } = kit.config.providers;
  const isOn = email !== 'disabled' && isListed(kit, 'email');
  const isShared = isOn && email === 'module' && kit.config.toll_bench.connected;
  const warning = isShared ? SHARED_MAILBOX : undefined;
  reportTools(kit.store.inbox, 'shared-mailbox', 'Every deal can read your mailbox', warning);
  if (!isOn) return [];
  const mailbox = await (email === 'module' ? loadEmailModule(kit.directory, file) : kit.mailbox());
  return mailbox ? emailTools(mailbox) : [];
}

function memoryFamily({ config, store }: ToolKit): Capability[] {
  if (!config.memory.enabled) return [];
  return memoryToolsOver((run) => memoryOfRun(store.database, run, config.runtime.share_knowledge));
}

function mcpFamily({ config, mcp, store, secrets }: ToolKit): Promise<Capability[]> {
  const { servers } = config.mcp;
  const prefix = `${TOOL_NOTICE_PREFIX}mcp:`;
  const inUse = Object.keys(servers).filter((name) => servers[name]?.enabled);
  store.inbox.clearAll(
    prefix,
    inUse.map((name) => prefix + name),
  );
  if (inUse.length === 0) store.inbox.clear(TOO_MANY_TOOLS);
  const onStatus = (name: string, problem: string | undefined): void =>
    reportTools(
      store.inbox,
      `mcp:${name}`,
      `The MCP server ${name} is unavailable`,
      problem && `${problem} The agent works on without its tools and will try it again.`,
    );
  mcp.options = { ...mcp.options, secrets, onStatus };
  return mcp.tools(servers);
}
