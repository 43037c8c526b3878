import type { Problem } from '../failure.ts';
import type { AgentTab, Route } from './route.ts';

export const COMMAND_CHANNEL = 'toll:command';
export const PUSH_CHANNEL = 'toll:push';

export type Reply<Value> = { ok: true; value: Value } | { ok: false; problem: Problem };

/** A part of the app's data. A query that reads it is asked again when it changes. */
export type Scope = 'agents' | `agent:${string}` | 'practice' | 'app' | 'wizard' | 'rehearsal';

export interface Progress {
  /** What is happening now, in words. */
  label: string;
  done?: number;
  total?: number;
}

/** What the main process tells the window without being asked. */
export type Push =
  | { type: 'changed'; scopes: Scope[] }
  /** Pushes may have been lost, so everything is read again. */
  | { type: 'missed' }
  | { type: 'progress'; jobId: string; progress: Progress }
  | { type: 'navigate'; route: Route }
  | { type: 'shortcut'; name: 'back' | 'find' }
  | { type: 'tab'; tab: AgentTab };

/** All that the preload script gives the page. */
export interface Bridge {
  invoke(name: string, args: unknown): Promise<Reply<unknown>>;
  /** Returns the way to stop listening. */
  onPush(listener: (push: Push) => void): () => void;
}
