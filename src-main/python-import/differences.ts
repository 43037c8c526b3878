import type { z } from 'zod';
import { agentConfig, type AgentConfig, modelsOf } from '../../src-shared/config.ts';
import { isObject } from '../../src-shared/json.ts';
import type { Difference } from '../../src-shared/onboarding.ts';
import { joinCommandLine } from '../config/command-line.ts';
import { keyName, type ConfigSource, type KeyPath } from '../config/source.ts';
import { version2File } from '../config/version-2.ts';

/** Keys that only repeat what other keys say. */
const RESTATED = new Set(['agent.permanent', 'benchmark']);

const IGNORED_KEYS: Record<string, string> = {
  'providers.browser_identifier': 'The browser runs on this machine.',
  'email.token_secret': "The mailbox is reached with the bench's token.",
  'email.send_context': 'It is obsolete.',
  'email.extra_domains': 'The address that the bench gives is used, whatever its domain.',
  'fleet.stall_threshold': 'The loop guard parks work after three tries.',
  'toll_bench.thinking': "The model's turns stay in the local journal.",
  'agent.wake.own_tools': "The harness's tools are the only ones.",
  update: 'Updates are reported and never installed.',
};

const IGNORED_VARIABLES: Record<string, string> = {
  TOLL_HARNESS_LOG_LEVEL: 'Everything is in the journal and in market.log.',
  TOLL_HARNESS_EXTRA_MAILBOX_DOMAINS:
    'The address that the bench gives is used, whatever its domain.',
  TOLL_HARNESS_THINKING: "The model's turns stay in the local journal.",
  TOLL_HARNESS_WAKES_DIR: "Each item's files are kept in the agent's data directory.",
};

/** Every key and variable in use that does not work as it did. What is not listed is honoured. */
export function listDifferences(
  source: ConfigSource,
  config: AgentConfig,
  env: NodeJS.ProcessEnv,
): Difference[] {
  const schemas = config.version === 2 ? [agentConfig, version2File] : [agentConfig];
  const values = { ...source.values };
  if (config.version === 2 && isObject(values.bench)) {
    const { url, ...ours } = values.bench;
    Object.assign(values, { bench: { url }, toll_bench: ours });
  }
  const keys = [...unreadKeys(values, schemas, [])]
    .filter((key) => !RESTATED.has(key))
    .map((key) => [key, IGNORED_KEYS[key] ?? 'It is kept in the file and has no effect.'] as const);
  const variables = Object.entries(IGNORED_VARIABLES).filter(([name]) => env[name]);
  return [
    ...[...changes(source, config)].map(([key, note]) => ({ key, fate: 'changed' as const, note })),
    ...[...keys, ...variables].map(([key, note]) => ({ key, fate: 'ignored' as const, note })),
  ];
}

function* changes(source: ConfigSource, config: AgentConfig): Generator<[string, string]> {
  const { model, providers, fleet, items, runtime, version } = config;
  const railKey = version === 2 ? 'agent.wake' : 'model.adapter';
  if (model.adapter === 'claude_code' || model.adapter === 'codex') {
    yield [
      railKey,
      "The CLI's own tools, hooks, MCP servers and instruction files are switched off. The model uses the harness's tools instead, which have no shell.",
    ];
    if (providers.web === 'disabled') {
      yield [
        'providers.web',
        'It is off, so the agent cannot read the web. Set it to basic to allow that.',
      ];
    }
  } else if (model.adapter === 'external' && !items.command) {
    yield [
      railKey,
      "The command is offered the harness's tools, and runs once for each turn. Any tools of its own cannot be switched off from here.",
    ];
  }
  if (version === 2 && !items.command && model.adapter !== 'external') {
    yield [
      'TOLL_ITEM_ID',
      "It, TOLL_ITEM_KIND and TOLL_AGENT_CONFIG are set only for a command of your own. A model reads the item's id and kind in its prompt.",
    ];
  }
  if (providers.browser === 'agentcore') {
    yield ['providers.browser', "A browser on this machine is used in place of AWS AgentCore's."];
  }
  if (runtime.tools?.includes('email.send') && providers.email !== 'disabled') {
    yield [
      'runtime.tools',
      'email.send has the model propose an email act, as the bench now requires.',
    ];
  }
  if (source.document.hasIn(['fleet', 'database'])) {
    yield [
      'fleet.database',
      'It is read on import and never written. This app has its own ledger.',
    ];
  }
  if (source.document.hasIn(['fleet', 'proposal_limit_per_target']) && fleet.enabled) {
    yield [
      'fleet.proposal_limit_per_target',
      `It applies again: at most ${fleet.proposal_limit_per_target} of this machine's agents bid on one want.`,
    ];
  }
}

function* unreadKeys(value: unknown, schemas: z.core.$ZodType[], key: KeyPath): Generator<string> {
  const shapes = schemas.map(shapeOf).filter((shape) => shape !== undefined);
  if (!isObject(value) || shapes.length === 0) return;
  for (const [name, inner] of Object.entries(value)) {
    if (inner === null) continue;
    const known = shapes.flatMap((shape) =>
      Object.hasOwn(shape, name) ? (shape[name] ?? []) : [],
    );
    if (known.length > 0) yield* unreadKeys(inner, known, [...key, name]);
    else yield keyName([...key, name]);
  }
}

function shapeOf(schema: z.core.$ZodType): z.core.$ZodShape | undefined {
  const { def } = (schema as z.core.$ZodTypes)._zod;
  if ('innerType' in def) return shapeOf(def.innerType);
  return def.type === 'object' ? def.shape : undefined;
}

/** Everything in the settings that would run as the owner, which a stranger's folder could abuse. */
export function programsNamedBy(config: AgentConfig): string[] {
  const { items, providers, toll_bench: bench, mcp } = config;
  const models = modelsOf(config);
  const commands = [
    ...models.map(({ command, binary, adapter, extra_args: args }) => {
      const words = command ?? (binary ? [binary] : args.length > 0 ? [adapter] : undefined);
      return words && [...words, ...args];
    }),
    items.command,
    ...Object.values(mcp.servers).map(({ command, args }) =>
      command ? [command, ...args] : undefined,
    ),
  ].map((words) => words && joinCommandLine(words));
  const files = [
    ...models.map(({ module }) => module),
    providers.email_module,
    providers.browser_path,
    bench.module,
  ];
  return [...new Set([...commands, ...files])].filter((program) => program !== undefined);
}
