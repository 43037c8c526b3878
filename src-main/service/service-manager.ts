import type { ProgramResult } from './run-program.ts';
import type { ServiceSpec } from './unit-text.ts';

/** One system's way to keep a user's program running. A unit is named by its file's path. */
export interface ServiceManager {
  name: 'systemd' | 'launchd' | 'task-scheduler';
  folder: string;
  extension: string;
  unitPath(slug: string): string;
  unitText(path: string, spec: ServiceSpec): string;
  /** False where the manager does not run for this user, as in a container. */
  isAvailable(): Promise<boolean>;
  /** Starts it now and at every login. */
  start(path: string): Promise<ProgramResult>;
  /** Stops it now and for later logins. */
  stop(path: string): Promise<ProgramResult>;
  /** Tells the manager that a unit's file is gone. */
  forget(): Promise<unknown>;
  isRunning(path: string): Promise<boolean>;
  /** True only when the manager says outright that it neither runs nor will start. */
  isSwitchedOff(path: string): Promise<boolean>;
  /** The line that keeps services running after logout, when that is not yet so. */
  lingerFix(): Promise<string | undefined>;
  logHint(path: string): string;
}
