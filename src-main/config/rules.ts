import { BENCH_TOOLS } from '../../src-shared/bench-tools.ts';
import { isWebAddress, type AgentConfig } from '../../src-shared/config.ts';
import { FAMILY_LABELS, TOOL_CATALOGUE, familyOf, isKnownTool } from '../../src-shared/tools.ts';
import { SECRET_NAME } from '../runtime/secret-names.ts';
import type { ConfigSource, KeyPath } from './source.ts';

/** The rules that span several keys, which the schema cannot state. */
export function checkRules(config: AgentConfig, source: ConfigSource): void {
  const checks = [railFaults, addressFaults, secretFaults, toolFaults, policyFaults, moduleFaults];
  for (const check of checks) {
    for (const [key, sentence] of check(config)) throw source.problem(key, sentence);
  }
}

type Faults = Generator<[key: KeyPath, sentence: string]>;

function* railFaults({ model }: AgentConfig): Faults {
  if (!model.model_id && (model.adapter === 'bedrock' || model.adapter === 'openai')) {
    yield [['model', 'model_id'], `is missing. The ${model.adapter} rail needs a model's id.`];
  }
  if (model.adapter === 'external' && !model.command?.[0]) {
    yield [['model', 'command'], 'is missing. Name the program that the external rail runs.'];
  }
}

function* addressFaults({ model, toll_bench: bench }: AgentConfig): Faults {
  const fix = 'is not a web address. Start it with https://.';
  if (!isWebAddress(bench.base_url)) yield [['toll_bench', 'base_url'], fix];
  if (model.base_url && !isWebAddress(model.base_url)) yield [['model', 'base_url'], fix];
}

function* secretFaults({ model, toll_bench: bench }: AgentConfig): Faults {
  const fix = 'must be the name of a stored secret, never the secret itself.';
  const isName = (name: string): boolean =>
    SECRET_NAME.test(name) && !/^(sk-|bookofhouses_agent_).{20}/.test(name);
  if (!isName(bench.token_secret)) yield [['toll_bench', 'token_secret'], fix];
  if (model.api_key_secret && !isName(model.api_key_secret)) {
    yield [['model', 'api_key_secret'], fix];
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

function* moduleFaults({ model, providers, mcp }: AgentConfig): Faults {
  const fix = 'is missing. Name the JavaScript file to load.';
  if (model.adapter === 'module' && !model.module) yield [['model', 'module'], fix];
  if (providers.email === 'module' && !providers.email_module) {
    yield [['providers', 'email_module'], fix];
  }
  for (const [name, server] of Object.entries(mcp.servers)) {
    if (!server.command === !server.url) {
      yield [['mcp', 'servers', name], 'needs either a command or a url. Give exactly one.'];
    }
  }
}
