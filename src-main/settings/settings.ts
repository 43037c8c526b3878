import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type AgentConfig, DEFAULT_TOOLS } from '../../src-shared/config.ts';
import { decodeText } from '../../src-shared/decode-text.ts';
import { codeOf, InputError } from '../../src-shared/failure.ts';
import { cardOf, cleanPasted } from '../../src-shared/onboarding.ts';
import { RAIL_CARDS, type RailCard } from '../../src-shared/rails.ts';
import {
  type AgentSettings,
  railChoice,
  type SavedKeys,
  type SettingsChange,
} from '../../src-shared/settings.ts';
import { BRAVE_KEY_SECRET, familyOf, TOOL_CATALOGUE } from '../../src-shared/tools.ts';
import { answersOf, replaceToken } from '../setup/index.ts';
import { writeAtomically } from '../system/atomic-write.ts';
import { HOST_FORMS, parseHostPattern } from '../system/network/hosts.ts';
import type { AgentCore } from '../core/agent-core.ts';
import type { ConfigChanges } from '../config/save.ts';
import { joinCommandLine } from '../config/command-line.ts';
import { reviewNewToolsOffer } from '../updates/index.ts';
import { changeConfig, recordOwnerAction } from '../core/owner-action.ts';

const API_KEYS = [
  BRAVE_KEY_SECRET,
  ...Object.values<RailCard>(RAIL_CARDS).map(({ key }) => key?.secret),
];

/** `changeConfig`, for a change that may give the agent some of what its inbox offers. */
export function applyChanges(core: AgentCore, changes: ConfigChanges): void {
  changeConfig(core, changes);
  reviewNewToolsOffer(core);
}

/** Stores a pasted secret without its wrapping, and records that. False when nothing was pasted. */
export async function saveKey(
  core: AgentCore,
  name: string,
  pasted: string | undefined,
  summary: string,
  action = 'key_saved',
): Promise<boolean> {
  const key = cleanPasted(pasted);
  if (!key) return false;
  // The key of a compatible server is named as its rail's, with a suffix after a dot.
  const isApiKey =
    API_KEYS.includes(name.split('.')[0] ?? name) || name === core.config().model.api_key_secret;
  if (isApiKey && /\s/.test(key))
    throw new InputError('bad_key', 'A key has no space in it. Paste it again.');
  await core.secrets.set(name, key);
  recordOwnerAction(core, action, summary);
  return true;
}

/** Stores any secret by its name. The bench's token and the rail's key are put to use at once. */
export async function saveSecret(core: AgentCore, name: string, pasted: string): Promise<void> {
  if (!cleanPasted(pasted))
    throw new InputError('blank_secret', 'Nothing was stored: give the value on stdin.');
  const { model, toll_bench: bench } = core.config();
  if (name === bench.token_secret) return replaceToken(core, pasted);
  const isRailKey = model.adapter !== 'module' && cardOf(model.adapter)?.key?.secret === name;
  // The usual name stands for the key of whichever server the agent talks to.
  const inUse = isRailKey && model.api_key_secret?.startsWith(`${name}.`) && model.api_key_secret;
  await saveKey(core, inUse || name, pasted, `Saved the secret ${name}`, 'secret_saved');
  if (isRailKey && !model.api_key_secret) changeConfig(core, { model: { api_key_secret: name } });
  else core.nudge();
}

const focusFile = (core: AgentCore): string => join(core.dataDirectory, 'focus.md');

async function readFocus(core: AgentCore): Promise<string> {
  try {
    return (await decodeText(readFileSync(focusFile(core))))?.trim() ?? '';
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return '';
    throw error;
  }
}

function isBacked(tool: string, { providers }: AgentConfig): boolean {
  if (tool === 'web.search' && providers.search === 'brave') return true;
  if (familyOf(tool) === 'web') return providers.web !== 'disabled';
  return familyOf(tool) !== 'browser' || providers.browser !== 'disabled';
}

export async function readSettings(core: AgentCore): Promise<AgentSettings> {
  const config = core.config();
  const { runtime, controls, toll_bench: bench } = config;
  const listed = runtime.tools ?? DEFAULT_TOOLS;
  return {
    rail: railChoice.parse(answersOf(config)),
    mode: runtime.autonomy,
    instructions: config.agent?.operator_instructions ?? '',
    focus: await readFocus(core),
    tools: TOOL_CATALOGUE.map(({ name }) => name).filter(
      (name) => listed.includes(name) && isBacked(name, config),
    ),
    policies: controls.tools,
    spend: controls.spend,
    review: controls.review,
    search: config.providers.search,
    network: config.network,
    grants: Object.entries(config.secrets.grants).map(([name, hosts]) => ({ name, hosts })),
    servers: Object.entries(config.mcp.servers).map(([name, server]) => ({
      name,
      transport: server.command ? 'command' : 'url',
      target: server.command
        ? joinCommandLine([server.command, ...server.args])
        : (server.url ?? ''),
      values: Object.keys(server.command ? server.env : server.headers).map((key) => ({
        name: key,
        value: '',
      })),
      trustReadOnly: server.trust_read_only,
      enabled: server.enabled,
    })),
    todos: config.todos.enabled,
    memory: config.memory.enabled,
    shareKnowledge: runtime.share_knowledge,
    documents: config.documents.enabled,
    learning: config.learning.enabled,
    line: bench.line,
    maxOpenDeals: config.worker.max_open_deals,
    benchUrl: bench.base_url,
    registryNo: bench.registry_no ?? null,
    mailbox: config.email.address ?? null,
    email: config.providers.email,
  };
}

export async function savedKeys(core: AgentCore): Promise<SavedKeys> {
  const { model, toll_bench: bench } = core.config();
  const names = await core.secrets.names();
  const usual = model.adapter === 'module' ? undefined : cardOf(model.adapter)?.key?.secret;
  return {
    model: names.includes(model.api_key_secret ?? usual ?? ''),
    brave: names.includes(BRAVE_KEY_SECRET),
    token: names.includes(bench.token_secret),
  };
}

/** An Autonomous agent asks nobody, and what needed a yes must not go ahead without one. */
function policiesAfter(config: AgentConfig, change: SettingsChange): SettingsChange['policies'] {
  if (change.mode !== 'Autonomous') return change.policies;
  const asks = Object.entries(config.controls.tools).filter(([, policy]) => policy === 'ask');
  return {
    ...Object.fromEntries(asks.map(([name]) => [name, 'deny' as const])),
    ...change.policies,
  };
}

function toolsAfter(config: AgentConfig, switched: Record<string, boolean>): string[] {
  const kept = (config.runtime.tools ?? DEFAULT_TOOLS).filter((name) => switched[name] !== false);
  return [...new Set([...kept, ...Object.keys(switched).filter((name) => switched[name])])];
}

/** People paste a page's whole address where its host is asked for. */
function hostOf(typed: string): string {
  const host = (typed.includes('://') && URL.parse(typed)?.host) || typed;
  if (parseHostPattern(host)) return host;
  throw new InputError('bad_host', `"${typed}" is not a host. ${HOST_FORMS}`);
}

export async function changeSettings(core: AgentCore, change: SettingsChange): Promise<void> {
  const config = core.config();
  const { mode, instructions, focus, search } = change;
  const switched =
    search && search !== 'disabled' ? { 'web.search': true, ...change.tools } : change.tools;
  const needs = (family: string): boolean =>
    Object.keys(switched ?? {}).some(
      (name) => switched?.[name] && familyOf(name) === family && !isBacked(name, config),
    );

  await saveKey(core, BRAVE_KEY_SECRET, change.braveKey, 'Saved a Brave Search key');
  if (focus !== undefined && focus.trim() !== (await readFocus(core))) {
    await writeAtomically(focusFile(core), focus.trim());
    recordOwnerAction(core, 'setting_changed', 'Changed the focus');
  }
  applyChanges(core, {
    agent: {
      mode: config.agent && mode,
      operator_instructions: instructions === undefined ? undefined : instructions.trim() || null,
    },
    runtime: {
      autonomy: mode && (mode === 'Supported' ? 'supported' : 'autonomous'),
      tools: switched && toolsAfter(config, switched),
      share_knowledge: change.shareKnowledge,
    },
    providers: {
      search,
      web: needs('web') || search === 'rail' ? 'basic' : undefined,
      browser: needs('browser') ? 'playwright' : undefined,
    },
    network: change.network && { ...change.network, allow: change.network.allow?.map(hostOf) },
    controls: { spend: change.spend, review: change.review, tools: policiesAfter(config, change) },
    todos: { enabled: change.todos },
    memory: { enabled: change.memory },
    documents: { enabled: change.documents },
    learning: { enabled: change.learning },
    toll_bench: { line: change.line },
    worker: { max_open_deals: change.maxOpenDeals },
  });
}
