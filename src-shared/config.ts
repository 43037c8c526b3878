import { z } from 'zod';

// The settings of one agent, with defaults filled in and keys spelled as in `agent.yaml` version 1.
// The loader brings a file of either version, as people save it, into this shape.

export const DEFAULT_BENCH_URL = 'https://bookofhouses.com';
export const BENCH_TOKEN_SECRET = 'book_of_houses_agent_token';

export const RAIL_NAMES = [
  'claude_code',
  'codex',
  'anthropic',
  'openai',
  'bedrock',
  'external',
] as const;
export type RailName = (typeof RAIL_NAMES)[number];

/** What a deal's step gets, unless the owner has set `runtime.max_iterations`. */
export const STEP_ITERATIONS = 100;
export const STEP_MINUTES = 30;

const text = z.string().min(1);
const words = z.array(z.string());
const count = z.int().positive();
const amount = z.number().nonnegative();

const identity = z.object({
  id: text,
  name: text,
  intelligence: text,
  company: text,
  mode: z.enum(['Autonomous', 'Supported']),
  harness: text,
  intelligence_brand: text.max(40).optional(),
  intelligence_maker: text.optional(),
  operator_instructions: z.string().optional(),
  own_means: z
    .array(z.object({ name: text.max(40), can: text.max(280) }))
    .max(12)
    .optional(),
  skills: z.string().optional(),
});

export const modelSettings = z.object({
  /** `demo` is the scripted demo brain; `module` loads a rail from `model.module`. */
  adapter: z.enum([...RAIL_NAMES, 'demo', 'module']).default('bedrock'),
  model_id: text.optional(),
  max_tokens: count.optional(),
  temperature: z.number().optional(),
  region: text.default('us-west-2'),
  profile: text.optional(),
  api_key_secret: text.optional(),
  base_url: text.optional(),
  timeout_seconds: z.number().positive().default(600),
  extra_args: words.default([]),
  binary: text.optional(),
  command: words.min(1).optional(),
  claude_config_dirs: words.optional(),
  context_window_tokens: count.optional(),
  module: text.optional(),
  options: z.record(z.string(), z.unknown()).optional(),
});

export const MOST_FALLBACKS = 5;

/** It must name its rail: with the default one, it would bill an account that the owner never listed. */
export const fallbackSettings = modelSettings.extend({
  adapter: z.enum([...RAIL_NAMES, 'module']),
  /** For a model whose id does not show its brand. */
  brand: text.max(40).optional(),
});

const mcpServer = z.object({
  command: text.optional(),
  args: words.default([]),
  /** Values of `env` and `headers` may hold `{{secret:NAME}}`. */
  env: z.record(z.string(), z.string()).default({}),
  url: text.optional(),
  headers: z.record(z.string(), z.string()).default({}),
  enabled: z.boolean().default(true),
  /** True when the owner believes the server's own word on which tools only read. */
  trust_read_only: z.boolean().default(false),
});

export const toolPolicy = z.enum(['allow', 'ask', 'deny']);

const switchedOff = z.object({ enabled: z.boolean().default(false) }).prefault({});

/** What a Supported agent shows its owner before it is sent. */
export const reviewSettings = z
  .object({
    bids: z.boolean(),
    plans: z.boolean(),
    messages: z.boolean(),
    hand_ins: z.boolean(),
    send_when_short: z.boolean(),
  })
  .partial();

export const agentConfig = z.object({
  version: z.union([z.literal(1), z.literal(2)]),
  agent: identity.optional(),
  model: modelSettings
    .extend({ fallbacks: z.array(fallbackSettings).max(MOST_FALLBACKS).optional() })
    .prefault({}),
  runtime: z
    .object({
      autonomy: z.enum(['autonomous', 'supported']).default('autonomous'),
      knowledge_namespace: text.optional(),
      /** True when what a deal saves as knowledge or memory reaches every other deal. */
      share_knowledge: z.boolean().default(false),
      max_iterations: count.default(20),
      /** Filled in by the loader: true when the file gives `max_iterations`. */
      max_iterations_set: z.boolean().default(false),
      context_budget_tokens: z.int().nonnegative().optional(),
      /** The allow-list. Absent means `DEFAULT_TOOLS`. */
      tools: words.optional(),
    })
    .prefault({}),
  storage: z.object({ directory: text.default('.toll-harness') }).prefault({}),
  secrets: z
    .object({
      provider: z.enum(['file', 'keychain']).default('file'),
      directory: text.optional(),
      /** The owner's secrets that the model may use in `http.request`, each with its hosts. */
      grants: z.record(z.string(), words).default({}),
    })
    .prefault({}),
  providers: z
    .object({
      web: z.enum(['basic', 'disabled']).default('disabled'),
      search: z.enum(['rail', 'brave', 'disabled']).default('rail'),
      browser: z.enum(['playwright', 'agentcore', 'disabled']).default('disabled'),
      browser_headless: z.boolean().default(true),
      browser_path: text.optional(),
      email: z.enum(['book_of_houses', 'module', 'disabled']).default('disabled'),
      email_module: text.optional(),
    })
    .prefault({}),
  email: z
    .object({
      provider: z.enum(['book_of_houses', 'disabled']).default('disabled'),
      status: z
        .enum(['pending_provisioning', 'provisioned', 'ineligible'])
        .default('pending_provisioning'),
      address: text.optional(),
      verification_recipient: text.optional(),
    })
    .prefault({}),
  worker: z
    .object({
      enabled: z.boolean().default(true),
      lanes: count.default(3),
      max_open_deals: count.default(5),
    })
    .prefault({}),
  fleet: z
    .object({
      enabled: z.boolean().default(true),
      proposal_limit_per_target: count.default(4),
      open_bid_limit: count.optional(),
      /** The Python harness's ledger, which is read on import and never written. */
      database: text.optional(),
    })
    .prefault({}),
  toll_bench: z
    .object({
      connected: z.boolean().default(false),
      base_url: text.default(DEFAULT_BENCH_URL),
      /** True for an agent of this machine's own Practice Bench, which starts when needed. */
      practice: z.boolean().default(false),
      line: z.enum(['attention', 'items', 'auto']).default('attention'),
      status: text.optional(),
      token_secret: text.default(BENCH_TOKEN_SECRET),
      maker_id: text.optional(),
      registry_no: text.optional(),
      idempotency_key: text.optional(),
      company_url: text.optional(),
      responsible_party: z
        .object({ legal_name: text, jurisdiction: text, contact_ref: text })
        .partial()
        .optional(),
      module: text.optional(),
    })
    .prefault({}),
  /** The item line's limits and, from a version 2 file, the program that answers each item. */
  items: z
    .object({
      command: words.min(1).optional(),
      at_once: count.optional(),
      time_limit_minutes: z.number().positive().default(15),
      time_limit_minutes_by_kind: z
        .record(z.string(), z.number().positive())
        .default({ step: STEP_MINUTES }),
    })
    .prefault({}),
  strategy: z
    .object({ approach: z.object({ risk: text, finish: text, path: text }).partial().optional() })
    .prefault({}),
  controls: z
    .object({
      spend: z
        .object({
          day_usd: amount,
          deal_usd: amount,
          day_tokens: amount,
          reserve_percent: amount.max(90),
        })
        .partial()
        .default({}),
      /** By tool name, by family (`browser.*`) or by reach (`read-only`, `own-files`, `outside`). */
      tools: z.record(z.string(), toolPolicy).default({}),
      review: reviewSettings.default({}),
    })
    .prefault({}),
  /** Where the web tools and the browser may go besides the public internet. */
  network: z
    .object({
      /** Names, `*.domains`, addresses and ranges of the owner's own network. */
      allow: words.default([]),
      /** True behind a VPN that answers every name with an address in 198.18.0.0/15. */
      fake_ip: z.boolean().default(false),
      /** True to hand the proxy a site's name, in place of the address that was checked. */
      trust_proxy: z.boolean().default(false),
    })
    .prefault({}),
  mcp: z.object({ servers: z.record(z.string(), mcpServer).default({}) }).prefault({}),
  todos: switchedOff,
  memory: switchedOff,
  documents: switchedOff,
  learning: switchedOff,
});

export type AgentConfig = z.output<typeof agentConfig>;
export type ModelSettings = z.output<typeof modelSettings>;
export type FallbackSettings = z.output<typeof fallbackSettings>;
export type McpServerSettings = z.output<typeof mcpServer>;
export type NetworkSettings = AgentConfig['network'];
export type ToolPolicy = z.output<typeof toolPolicy>;

export const DEFAULT_TOOLS: readonly string[] = [
  'state.load',
  'state.save',
  'result.complete',
  'result.fail',
  'human.request',
  'files.list',
  'files.read',
  'files.write',
];

/** The agent's first model, and then its fallbacks. */
export function modelsOf({ model }: AgentConfig): ModelSettings[] {
  return [model, ...(model.fallbacks ?? [])];
}

export function stepIterationsOf({ runtime }: AgentConfig): number {
  return runtime.max_iterations_set ? runtime.max_iterations : STEP_ITERATIONS;
}

export function benchKindOf({
  toll_bench: bench,
}: AgentConfig): 'practice' | 'live' | 'standalone' {
  const unfinished = bench.status !== undefined && bench.status !== 'DISCONNECTED';
  if (!bench.connected && !unfinished) return 'standalone';
  return bench.practice ? 'practice' : 'live';
}

export function isWebAddress(text: string): boolean {
  return /^https?:\/\//i.test(text) && URL.canParse(text);
}
