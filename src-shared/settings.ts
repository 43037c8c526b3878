import { z } from 'zod';
import { type AgentConfig, reviewSettings, type ToolPolicy, toolPolicy } from './config.ts';
import { setupAnswers } from './onboarding.ts';
import type { Mode } from './run.ts';

/** A rail as its form holds it, in the wizard and in Settings alike. */
export const railChoice = setupAnswers.pick({
  rail: true,
  model: true,
  command: true,
  modelUrl: true,
  region: true,
  profile: true,
});
export type RailChoice = z.output<typeof railChoice>;

export interface FallbackView {
  name: string;
  /** Without a rail, it is a module of the owner's. */
  choice: RailChoice;
  /** As the owner stated it. */
  brand?: string;
  doesBenchWork: boolean;
  hasSavedKey: boolean;
}

export const pastedSecret = z.string().max(16_000, 'That is too long to be a key.');

const RESERVE_RANGE = 'Give a reserve from 0 to 90 percent.';
const cap = z.number().nonnegative('A cap cannot be negative.').nullable();

const reserve = z.number().min(0, RESERVE_RANGE).max(90, RESERVE_RANGE).nullable();

/** What is left out stays as it is. Null takes a cap or a policy away. */
export const settingsChange = z
  .strictObject({
    mode: z.enum(['Autonomous', 'Supported']),
    instructions: z.string().max(200_000, 'Keep the instructions under 200,000 characters.'),
    focus: z.string().max(4000, 'Keep the focus under 4,000 characters.'),
    tools: z.record(z.string(), z.boolean()),
    policies: z.record(z.string(), toolPolicy.nullable()),
    spend: z
      .strictObject({ day_usd: cap, deal_usd: cap, day_tokens: cap, reserve_percent: reserve })
      .partial(),
    review: reviewSettings,
    search: z.enum(['rail', 'brave', 'disabled']),
    braveKey: pastedSecret,
    network: z
      .strictObject({
        allow: z.array(z.string().max(300)).max(200),
        fake_ip: z.boolean(),
        trust_proxy: z.boolean(),
      })
      .partial(),
    todos: z.boolean(),
    memory: z.boolean(),
    shareKnowledge: z.boolean(),
    documents: z.boolean(),
    learning: z.boolean(),
    line: z.enum(['attention', 'items', 'auto']),
    maxOpenDeals: z.int('Give a whole number of deals.').min(1, 'Allow at least one deal.'),
  })
  .partial();
export type SettingsChange = z.output<typeof settingsChange>;

export const mcpServerForm = z.strictObject({
  name: z.string().max(200),
  transport: z.enum(['command', 'url']),
  /** The command as one line, or the address. */
  target: z.string().max(8000),
  /** A command's variables or an address's headers. A blank value keeps the saved one. */
  values: z.array(z.strictObject({ name: z.string().max(100), value: pastedSecret })).max(50),
  trustReadOnly: z.boolean(),
});
export type McpServerForm = z.output<typeof mcpServerForm>;

export interface SecretGrant {
  name: string;
  hosts: string[];
}

/** An agent's settings as the window may see them. It never holds a secret. */
export interface AgentSettings {
  rail: RailChoice;
  mode: Mode;
  instructions: string;
  focus: string;
  /** The built-in tools that are switched on. */
  tools: string[];
  policies: Record<string, ToolPolicy>;
  spend: AgentConfig['controls']['spend'];
  review: AgentConfig['controls']['review'];
  search: AgentConfig['providers']['search'];
  network: AgentConfig['network'];
  grants: SecretGrant[];
  /** Each value is blank. */
  servers: (McpServerForm & { enabled: boolean })[];
  todos: boolean;
  memory: boolean;
  shareKnowledge: boolean;
  documents: boolean;
  learning: boolean;
  line: AgentConfig['toll_bench']['line'];
  maxOpenDeals: number;
  benchUrl: string;
  registryNo: string | null;
  mailbox: string | null;
  email: AgentConfig['providers']['email'];
}

/** Which keys are stored. */
export interface SavedKeys {
  model: boolean;
  brave: boolean;
  token: boolean;
}

/** What a backup holds, as read before anything is restored. */
export interface BackupPreview {
  name: string;
  company: string | null;
  /** ISO time. */
  madeAt: string;
  bytes: number;
  bench: 'practice' | 'live' | 'standalone';
  /** The commands and modules that its settings name, which would run with the owner's rights. */
  programs: string[];
}
