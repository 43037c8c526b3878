import { BENCH_TOOLS } from '../../src-shared/bench-tools.ts';
import { isWebAddress, modelsOf, type AgentConfig } from '../../src-shared/config.ts';
import { FAMILY_LABELS, TOOL_CATALOGUE, familyOf, isKnownTool } from '../../src-shared/tools.ts';
import { SECRET_NAME } from '../runtime/secret-names.ts';
import { HOST_FORMS, parseHostPattern } from '../system/network/hosts.ts';
import type { ConfigSource, KeyPath } from './source.ts';

/** The rules that span several keys, which the schema cannot state. */
export function checkRules(config: AgentConfig, source: ConfigSource): void {
  const checks = [railFaults, benchFaults, networkFaults, toolFaults, policyFaults, moduleFaults];
  for (const check of checks) {
    for (const [key, sentence] of check(config)) throw source.problem(key, sentence);
  }
}

type Faults = Generator<[key: KeyPath, sentence: string]>;

const NOT_AN_ADDRESS = 'is not a web address. Start it with https://.';
const NOT_A_NAME = 'must be the name of a stored secret, never the secret itself.';
const NO_MODULE = 'is missing. Name the JavaScript file to load.';

function isSecretName(name: string): boolean {
  return SECRET_NAME.test(name) && !/^(sk-|bookofhouses_agent_).{20}/.test(name);
}

function* railFaults(config: AgentConfig): Faults {
  for (const [place, model] of modelsOf(config).entries()) {
    const at = place === 0 ? ['model'] : ['model', 'fallbacks', place - 1];
    if (!model.model_id && (model.adapter === 'bedrock' || model.adapter === 'openai'))
      yield [[...at, 'model_id'], `is missing. The ${model.adapter} rail needs a model's id.`];
    if (model.adapter === 'external' && !model.command?.[0])
      yield [[...at, 'command'], 'is missing. Name the program that the external rail runs.'];
    if (model.adapter === 'module' && !model.module) yield [[...at, 'module'], NO_MODULE];
    if (model.base_url && !isWebAddress(model.base_url))
      yield [[...at, 'base_url'], NOT_AN_ADDRESS];
    if (model.api_key_secret && !isSecretName(model.api_key_secret))
      yield [[...at, 'api_key_secret'], NOT_A_NAME];
  }
}

function* benchFaults({ toll_bench: bench }: AgentConfig): Faults {
  if (!isWebAddress(bench.base_url)) yield [['toll_bench', 'base_url'], NOT_AN_ADDRESS];
  if (!isSecretName(bench.token_secret)) yield [['toll_bench', 'token_secret'], NOT_A_NAME];
}

function* networkFaults({ network }: AgentConfig): Faults {
  for (const [index, host] of network.allow.entries()) {
    if (!parseHostPattern(host))
      yield [['network', 'allow', index], `is not a host. ${HOST_FORMS}`];
  }
}

function* toolFaults({ runtime }: AgentConfig): Faults {
  for (const [index, name] of (runtime.tools ?? []).entries()) {
    if (!isKnownTool(name)) yield [['runtime', 'tools', index], notATool(name)];
  }
}

function notATool(name: string): string {
  const kin = [...TOOL_CATALOGUE.map((tool) => tool.name), ...BENCH_TOOLS].filter(
    (other) => familyOf(other) === familyOf(name),
  );
  const families = Object.keys(FAMILY_LABELS).join(', ');
  const fix = kin.length
    ? `Use one of: ${kin.join(', ')}.`
    : `A tool's name starts with one of: ${families}.`;
  return `names "${name}", which is not a tool. ${fix}`;
}

function isPolicyTarget(name: string): boolean {
  if (name.endsWith('.*') && Object.hasOwn(FAMILY_LABELS, name.slice(0, -2))) return true;
  // A misspelt policy would leave the tool allowed, and say nothing.
  if (familyOf(name) === 'toll_bench') return BENCH_TOOLS.includes(name);
  return isKnownTool(name) || TOOL_CATALOGUE.some((tool) => tool.reach === name);
}

function* policyFaults({ controls, runtime }: AgentConfig): Faults {
  for (const [name, policy] of Object.entries(controls.tools)) {
    if (!isPolicyTarget(name)) yield [['controls', 'tools', name], notATool(name)];
    if (policy === 'ask' && runtime.autonomy === 'autonomous') {
      yield [
        ['controls', 'tools', name],
        'is "ask", but an Autonomous agent asks nobody. Use allow or deny, or make it Supported.',
      ];
    }
  }
}

function* moduleFaults({ providers, mcp }: AgentConfig): Faults {
  if (providers.email === 'module' && !providers.email_module) {
    yield [['providers', 'email_module'], NO_MODULE];
  }
  for (const [name, server] of Object.entries(mcp.servers)) {
    if (!server.command === !server.url) {
      yield [['mcp', 'servers', name], 'needs either a command or a url. Give exactly one.'];
    }
  }
}
