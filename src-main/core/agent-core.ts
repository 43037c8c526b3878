import type { AgentConfig } from '../../src-shared/config.ts';
import type { Capability } from '../runtime/capability.ts';
import type { Clock } from '../system/clock.ts';
import type { Rail } from '../runtime/rail.ts';
import type { Runner } from '../runtime/runner.ts';
import type { SecretStore, Storage } from '../runtime/storage.ts';
import type { Machine } from './machine.ts';

/** One opened agent, as much of it as a feature may use. */
export interface AgentCore {
  readonly id: string;
  readonly configPath: string;
  /** The folder that holds `agent.yaml`; relative paths start here. */
  readonly directory: string;
  readonly dataDirectory: string;
  readonly machine: Machine;
  readonly clock: Clock;
  readonly store: Storage;
  readonly secrets: SecretStore;
  /** Runs under the agent's rail, identity and controls. Only the lease's holder may use it. */
  readonly runner: Runner;
  /** The settings now. A saved change gives a new object, so its identity can key a cache. */
  config(): AgentConfig;
  rail(): Promise<Rail>;
  /** The agent's ordinary capabilities: those that its settings allow and a provider backs. */
  tools(): Promise<Capability[]>;
  /** True while the owner has paused the agent: no work starts and no model is called. */
  isPaused(): boolean;
  /** Calls back when the owner changed or fixed something, so that held work is tried again. */
  onNudge(listener: () => void): () => void;
  /** Tells whichever process runs the agent to try held work again. */
  nudge(): void;
}
