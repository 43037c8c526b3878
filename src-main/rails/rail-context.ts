import type { ModelSettings } from '../../src-shared/config.ts';
import type { Clock } from '../system/clock.ts';

/** All that a rail is handed. */
export interface RailContext {
  settings: ModelSettings;
  env: NodeJS.ProcessEnv;
  clock: Clock;
  /** Where the relative paths of the settings start. */
  directory: string;
  /** The working folder of a command rail. Made on first use. */
  workDirectory: string;
  /** Read at each call, so that a replaced key works at once. */
  secret(name: string): Promise<string | undefined>;
}
