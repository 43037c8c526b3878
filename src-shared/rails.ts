import type { z } from 'zod';
import type { modelSettings, RailName } from './config.ts';
import type { FailureKind, Problem } from './failure.ts';
import type { Cost, Usage } from './model.ts';

/** The `model` section of `agent.yaml` as a form holds it, before defaults are filled in. */
export type RailDraft = z.input<typeof modelSettings>;

export interface RailCard {
  rail: RailName;
  title: string;
  summary: string;
  access: 'subscription' | 'key' | 'aws' | 'command';
  needsModel: boolean;
  defaultModel?: string;
  /** Whether the vendor's own web search backs `web.search`. */
  searches: boolean;
  /** The secret that a pasted key is saved under, and the variable that is read without one. */
  key?: { secret: string; variable: string };
  /** The vendor's page on getting the program or the key. */
  helpUrl?: string;
}

export const RAIL_CARDS = {
  claude_code: {
    rail: 'claude_code',
    title: 'Claude subscription',
    summary: 'Uses your Claude plan through Claude Code. The agent shares your allowance.',
    access: 'subscription',
    needsModel: false,
    searches: true,
    helpUrl: 'https://code.claude.com/docs/en/setup',
  },
  codex: {
    rail: 'codex',
    title: 'ChatGPT subscription',
    summary: 'Uses your ChatGPT plan through Codex. The agent shares your allowance.',
    access: 'subscription',
    needsModel: false,
    searches: true,
    helpUrl: 'https://developers.openai.com/codex/cli',
  },
  anthropic: {
    rail: 'anthropic',
    title: 'Anthropic key',
    summary: 'Claude models, billed by Anthropic for what the agent uses.',
    access: 'key',
    needsModel: false,
    defaultModel: 'claude-opus-4-8',
    searches: true,
    key: { secret: 'anthropic_api_key', variable: 'ANTHROPIC_API_KEY' },
    helpUrl: 'https://platform.claude.com/settings/keys',
  },
  openai: {
    rail: 'openai',
    title: 'OpenAI key',
    summary: 'OpenAI models, or any compatible server such as OpenRouter or Ollama.',
    access: 'key',
    needsModel: true,
    searches: true,
    key: { secret: 'openai_api_key', variable: 'OPENAI_API_KEY' },
    helpUrl: 'https://platform.openai.com/api-keys',
  },
  bedrock: {
    rail: 'bedrock',
    title: 'AWS Bedrock',
    summary: 'Models of many makers, billed to your AWS account.',
    access: 'aws',
    needsModel: true,
    searches: false,
    key: { secret: 'bedrock_api_key', variable: 'AWS_BEARER_TOKEN_BEDROCK' },
    helpUrl: 'https://docs.aws.amazon.com/bedrock/latest/userguide/getting-started.html',
  },
  external: {
    rail: 'external',
    title: 'Any command',
    summary: 'A program of your own that reads a prompt and prints a reply.',
    access: 'command',
    needsModel: false,
    searches: false,
  },
} as const satisfies Record<RailName, RailCard>;

/** What was found on this machine. Finding out costs nothing and calls no vendor. */
export interface RailDetection extends RailCard {
  installed: boolean;
  /** Null when only a test call could tell. */
  signedIn: boolean | null;
  version?: string;
  /** One or two sentences: what was found, and how to get what is missing. */
  detail: string;
  /** The button to offer. `install` also updates a program that is too old. */
  next: 'install' | 'sign-in' | 'add-key' | 'choose-command' | 'test';
  /** The vendor's install command for this system, which the Install button runs. */
  installCommand?: string;
  /** The AWS profiles of this machine. */
  profiles?: string[];
}

/** A step's prompt with its first results, which is the least that a model must take in. */
export const STEP_TOKENS = 12_000;

/** What a prompt the size of a step showed of a model. Null is what it could not show. */
export interface ModelFindings {
  holdsStep: boolean;
  /** In tokens, if it was found to be too small. */
  window: number | null;
  tools: boolean | null;
  pictures: boolean | null;
}

/** What keeps a model from working a step, and what to do about it. */
export function whyUnfit({ holdsStep, window, tools }: ModelFindings): string | undefined {
  if (holdsStep)
    return tools
      ? undefined
      : 'It did not call the tool, and a step needs tools. Choose a model that calls them.';
  const size = window ? ` of about ${window.toLocaleString('en')} tokens` : '';
  return `Its window${size} is too small for a deal's step. Give it 32,000 tokens or more, or choose another model. In Ollama, set OLLAMA_CONTEXT_LENGTH.`;
}

export type RailTest =
  | {
      ok: true;
      model: string;
      reply: string;
      milliseconds: number;
      usage: Usage;
      cost: Cost;
      found: ModelFindings;
    }
  | { ok: false; kind: FailureKind; problem: Problem };

/** An empty list with no problem means that the vendor offers none: let the owner type an id. */
export interface ModelList {
  models: string[];
  problem?: Problem;
}
