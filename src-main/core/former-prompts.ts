import type { AgentConfig } from '../../src-shared/config.ts';
import type { State } from '../runtime/storage.ts';

const LEAN_KEY = 'setup:lean-prompts';

/**
 * True while an owner's own program may still depend on the tool list and the prompt keys that it
 * was written against. Keys may be added for such an agent, but none is taken away.
 */
export function keepsFormerPrompts(state: State, { model }: AgentConfig): boolean {
  return ['external', 'module'].includes(model.adapter) && !state.get<boolean>(LEAN_KEY);
}

/** For an agent that setup has just made, or whose owner has taken the new tools. */
export function takeLeanPrompts(state: State): void {
  state.set(LEAN_KEY, true);
}
