import type { ModelSettings } from '../../src-shared/config.ts';
import type { Rail } from '../runtime/rail.ts';
import type { RailContext } from './rail-context.ts';
import { withMendableRefusals } from './refusals.ts';
import { withWellFormedText } from './well-formed.ts';

// Each loads on first use, and its vendor's SDK with it.
const RAILS: Record<ModelSettings['adapter'], (context: RailContext) => Promise<Rail>> = {
  claude_code: async (it) => (await import('./claude-code/index.ts')).createClaudeCodeRail(it),
  codex: async (it) => (await import('./codex/index.ts')).createCodexRail(it),
  anthropic: async (it) => (await import('./anthropic.ts')).createAnthropicRail(it),
  openai: async (it) => (await import('./openai/index.ts')).createOpenAiRail(it),
  bedrock: async (it) => (await import('./bedrock/index.ts')).createBedrockRail(it),
  external: async (it) => (await import('./external.ts')).createExternalRail(it),
  demo: async () => (await import('./demo/index.ts')).createDemoBrain(),
  module: async (it) => (await import('./module.ts')).loadModuleRail(it),
};

const VENDOR_RAILS = ['claude_code', 'codex', 'anthropic', 'openai', 'bedrock'];

/** Makes no call and needs no key or program yet: what is missing is reported by the first call. */
export async function createRail(context: RailContext): Promise<Rail> {
  const { adapter } = context.settings;
  const rail = await RAILS[adapter](context);
  if (VENDOR_RAILS.includes(adapter)) return withMendableRefusals(withWellFormedText(rail));
  return adapter === 'external' ? withWellFormedText(rail) : rail;
}
