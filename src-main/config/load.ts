import { statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { agentConfig, type AgentConfig, modelsOf } from '../../src-shared/config.ts';
import { isObject, type JsonObject, object } from '../../src-shared/json.ts';
import { HARNESS_NAME } from '../../src-shared/product.ts';
import { expandHome } from '../system/child-process.ts';
import { serverKeyName } from './key-name.ts';
import { parseSettings } from './parse.ts';
import { checkRules } from './rules.ts';
import { readConfigSource, type ConfigSource } from './source.ts';
import { tidy } from './tidy.ts';
import { fromVersion2 } from './version-2.ts';

export const CONFIG_FILE = 'agent.yaml';

/** The absolute path of the file, given the file or the folder that holds it. */
export function resolveConfigPath(fileOrFolder: string): string {
  const path = resolve(expandHome(fileOrFolder));
  try {
    return statSync(path).isDirectory() ? join(path, CONFIG_FILE) : path;
  } catch {
    return path;
  }
}

/** Reads either version of the file. What is wrong with it is thrown as a one-line `InputError`. */
export function loadAgentConfig(configPath: string): AgentConfig {
  return settingsOf(readConfigSource(resolveConfigPath(configPath)));
}

export function dataDirectoryOf(configPath: string, config: AgentConfig): string {
  return resolve(dirname(configPath), config.storage.directory);
}

export function settingsOf(source: ConfigSource): AgentConfig {
  const version = versionOf(source);
  const written = version === 2 ? fromVersion2(source) : source.values;
  const values: JsonObject = { ...(tidy(agentConfig, written, source) as JsonObject), version };
  completeIdentity(values, source);
  const config = parseSettings(agentConfig, values, source);
  config.runtime.max_iterations_set = object(values.runtime).max_iterations !== undefined;
  checkRules(config, source);
  config.toll_bench.base_url = config.toll_bench.base_url.replace(/\/+$/, '');
  expandPaths(config);
  nameServerKey(config);
  return config;
}

export function versionOf(source: ConfigSource): 1 | 2 {
  const written = source.values.version;
  const version = typeof written === 'string' ? Number(written) : written;
  if (version === 1 || version === 2) return version;
  throw source.problem(
    ['version'],
    written === undefined || written === null
      ? 'is missing. Add "version: 1" as the first line.'
      : `is ${JSON.stringify(written)}, and this release reads 1 and 2. Correct it, or update Toll Harness.`,
  );
}

/** The mode is written in two places. Either one is enough, and two must agree. */
function completeIdentity(values: JsonObject, source: ConfigSource): void {
  const { agent, model, runtime = {} } = values;
  if (!isObject(agent) || !isObject(runtime)) return;
  agent.mode ??= runtime.autonomy === 'supported' ? 'Supported' : 'Autonomous';
  agent.harness ??= 'Toll Harness';
  agent.intelligence ??= isObject(model) ? (model.model_id ?? model.adapter) : undefined;
  if (agent.mode !== 'Supported' && agent.mode !== 'Autonomous') return;
  const autonomy = agent.mode.toLowerCase();
  if (runtime.autonomy !== undefined && runtime.autonomy !== autonomy) {
    throw source.problem(
      ['runtime', 'autonomy'],
      `is ${JSON.stringify(runtime.autonomy)} while agent.mode is "${agent.mode}". Make them agree.`,
    );
  }
  values.runtime = { ...runtime, autonomy };
}

/**
 * Whoever left the key empty in setup meant none, so the vendor's variable must not stand in. In a
 * file written by hand it does, as the vendors' own SDKs have it.
 */
function nameServerKey({ agent, model }: AgentConfig): void {
  if (model.api_key_secret || !agent?.harness.startsWith(HARNESS_NAME)) return;
  const name = serverKeyName(model.adapter, model.base_url);
  if (name) model.api_key_secret = name;
}

function expandPaths(config: AgentConfig): void {
  const expand = <Key extends string>(
    section: Partial<Record<Key, string | string[]>>,
    ...keys: Key[]
  ): void => {
    for (const key of keys) {
      const value = section[key];
      if (typeof value === 'string') section[key] = expandHome(value);
      else if (value) section[key] = value.map((path) => expandHome(path));
    }
  };
  for (const model of modelsOf(config))
    expand(model, 'binary', 'command', 'claude_config_dirs', 'module');
  expand(config.storage, 'directory');
  expand(config.secrets, 'directory');
  expand(config.providers, 'browser_path', 'email_module');
  expand(config.fleet, 'database');
  expand(config.toll_bench, 'module');
  expand(config.items, 'command');
  for (const server of Object.values(config.mcp.servers)) expand(server, 'command', 'args');
}
