import type { z } from 'zod';
import type { AgentEntry } from '../../src-shared/agent.ts';
import type { Scope } from '../../src-shared/ipc/bridge.ts';
import type { Command, ResultOfCommand } from '../../src-shared/ipc/command.ts';
import type { Harness } from '../host/harness.ts';
import type { Dialogs } from './dialogs.ts';
import type { FullDisks } from '../api/full-disks.ts';
import type { Jobs } from '../api/jobs.ts';
import type { MainWindow } from './main-window.ts';
import type { Preferences } from './preferences.ts';

/** The running app, as command handlers, the tray and the menus see it. */
export interface Desktop {
  readonly harness: Harness;
  readonly window: MainWindow;
  readonly preferences: Preferences;
  readonly dialogs: Dialogs;
  readonly jobs: Jobs;
  readonly fullDisks: FullDisks;
  /** The agent list, in which one that is about to be started does not read as stopped. */
  entries(): Promise<AgentEntry[]>;
  /** Has what shows these scopes read again. A commit to an agent's database does so by itself. */
  changed(...scopes: Scope[]): void;
}

/** One function for each command. What it throws reaches the window as a problem. */
export type Handlers<Commands extends Record<string, Command>> = {
  [Name in keyof Commands]: (
    args: z.output<Commands[Name]['args']>,
    desktop: Desktop,
  ) => ResultOfCommand<Commands[Name]> | Promise<ResultOfCommand<Commands[Name]>>;
};
