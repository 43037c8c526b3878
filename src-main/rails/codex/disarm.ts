// Codex has no switch for "no tools". It takes every flag here, and a model catalog without them.
import { stat } from 'node:fs/promises';
import { z } from 'zod';
import { parseJson } from '../../../src-shared/json.ts';
import type { Program } from '../../system/child-process.ts';
import type { RailContext } from '../rail-context.ts';
import { outdated } from '../subscription/failures.ts';
import { askCli, CODEX } from '../subscription/vendor-cli.ts';

const FLAGS = [
  '--json',
  '--skip-git-repo-check',
  '--ephemeral',
  '--ignore-user-config',
  '--ignore-rules',
];

const FEATURES_OFF = [
  'shell_tool',
  'unified_exec',
  'view_image',
  'image_generation',
  'apps',
  'plugins',
  'hooks',
  'goals',
  'multi_agent',
  'sleep_tool',
  'browser_use',
  'computer_use',
  'tool_suggest',
];

const SETTINGS = [
  'approval_policy=never',
  // Its usage report is traffic that nobody asked for, and can hold up the exit by five seconds.
  'analytics.enabled=false',
  'project_doc_max_bytes=0',
  'agents.enabled=false',
  'tools.experimental_request_user_input.enabled=false',
  'tools.update_plan.enabled=false',
  'skills.include_instructions=false',
  'skills.bundled.enabled=false',
  'include_environment_context=false',
  'include_permissions_instructions=false',
];

const catalog = z.looseObject({
  models: z
    .array(
      z.looseObject({
        slug: z.string(),
        priority: z.number().default(0),
        visibility: z.string().default('list'),
      }),
    )
    .min(1),
});

/** What one installed copy of Codex understands. */
export interface Build {
  catalog: z.output<typeof catalog>;
  /** Those of `FEATURES_OFF` that it knows: naming any other makes it exit. */
  featuresOff: string[];
}

async function readBuild(context: RailContext, program: Program): Promise<Build> {
  const ask = async (...args: string[]): Promise<string> =>
    (await askCli(context, CODEX, program, { args })).stdout;
  const help = await ask('exec', '--help');
  const lacking = FLAGS.find((flag) => !help.includes(flag));
  if (lacking) throw outdated(CODEX, lacking);
  const [features, models] = await Promise.all([
    ask('features', 'list'),
    ask('debug', 'models', '--bundled'),
  ]);
  const parsed = catalog.safeParse(parseJson(models));
  if (!parsed.success) throw outdated(CODEX, 'a model catalog');
  const known: string[] = features.match(/^\w+/gm) ?? [];
  if (!known.includes('shell_tool')) throw outdated(CODEX, 'a switch for its shell');
  return { catalog: parsed.data, featuresOff: FEATURES_OFF.filter((name) => known.includes(name)) };
}

const builds = new Map<string, Build>();

/** Read once for each version of the program. */
export async function buildOf(context: RailContext, program: Program): Promise<Build> {
  const { ctimeMs } = await stat(program.file);
  const key = `${program.file}\n${ctimeMs}`;
  const build = builds.get(key) ?? (await readBuild(context, program));
  builds.set(key, build);
  return build;
}

/** The models that an owner may pick, with the default first. */
export function listedModels({ catalog: { models } }: Build): string[] {
  return models
    .filter(({ visibility }) => visibility === 'list')
    .sort((a, b) => a.priority - b.priority)
    .map(({ slug }) => slug);
}

export function disarmedCatalog({ catalog: whole }: Build): string {
  const models = whole.models.map(({ tool_mode, multi_agent_version, ...model }) => ({
    ...model,
    apply_patch_tool_type: null,
    experimental_supported_tools: [],
    supports_search_tool: false,
    // The light form of a request has no place for web search, and with no tools it holds the
    // system text twice.
    use_responses_lite: false,
  }));
  return JSON.stringify({ ...whole, models });
}

/** The one tool of its own that a side call may have. */
export type OwnTool = 'web_search' | 'image_generation';

export function disarmingArgs(
  build: Build,
  files: { system: string; catalog: string },
  tool: OwnTool | undefined,
): string[] {
  const settings = [
    ...SETTINGS,
    `web_search=${tool === 'web_search' ? 'live' : 'disabled'}`,
    // A JSON string is a TOML string too, whatever the path holds.
    `model_instructions_file=${JSON.stringify(files.system)}`,
    `model_catalog_json=${JSON.stringify(files.catalog)}`,
  ];
  return [
    ...FLAGS,
    ...['--sandbox', 'read-only'],
    ...build.featuresOff.flatMap((name) => [name === tool ? '--enable' : '--disable', name]),
    ...settings.flatMap((setting) => ['-c', setting]),
  ];
}
