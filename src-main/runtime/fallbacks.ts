import { CallFailure } from '../../src-shared/call-endings.ts';
import type { Failure } from '../../src-shared/failure.ts';
import type { Rail } from './rail.ts';
import type { RunHandle } from './run-handle.ts';

/** A model that stands in while the agent's first one cannot be used. */
export interface Fallback {
  /** The same from one process to the next, and for no other model or server. */
  id: string;
  rail: Rail;
  /** Overrides what the rail knows of the model's window. */
  contextWindow?: number;
}

/** Chooses the model for each call, from how the calls so far have ended. */
export interface Fallbacks {
  /** Undefined stands for the first model. Throws while every model that this run may use is down. */
  choose(run: RunHandle): Promise<Fallback | undefined>;
  noteAnswer(rail: Rail): void;
  noteFailure(rail: Rail, failure: Failure): void;
}

/** For a tool that the first model's vendor backs, and the fallback's does not. */
export function notOnFallback({ model }: Rail, what: string): Promise<never> {
  const message = `The fallback model, ${model}, cannot ${what}. Go on without that.`;
  return Promise.reject(new CallFailure('malformed', 'not_on_fallback', message));
}
