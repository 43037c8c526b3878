import type { z } from 'zod';
import type { Command, ResultOfCommand } from '../../src-shared/ipc/command.ts';
import type { Harness } from '../host/harness.ts';
import type { Api } from './api.ts';
import type { Client } from './client.ts';

export interface Context {
  harness: Harness;
  client: Client;
  api: Api;
}

/** One function for each command. What it throws reaches the client as a problem. */
export type Handlers<Commands extends Record<string, Command>> = {
  [Name in keyof Commands]: (
    args: z.output<Commands[Name]['args']>,
    context: Context,
  ) => ResultOfCommand<Commands[Name]> | Promise<ResultOfCommand<Commands[Name]>>;
};
