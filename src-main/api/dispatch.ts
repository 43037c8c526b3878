import { InputError } from '../../src-shared/failure.ts';
import type { windowCommands } from '../../src-shared/ipc/app.ts';
import type { Reply } from '../../src-shared/ipc/bridge.ts';
import { type CommandName, commands } from '../../src-shared/ipc/index.ts';
import type { Client } from './client.ts';
import type { Context, Handlers } from './handler.ts';
import { handlers } from './handlers/index.ts';
import { plainProblem } from './plain-problem.ts';
import { logFault } from '../system/log.ts';

function parseArgs(name: CommandName, args: unknown): unknown {
  const parsed = commands[name].args.safeParse(args);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  const message = issue?.message ?? 'That is not valid.';
  // A whole sentence was written for the owner; zod's own words need the field's name.
  const field = message.endsWith('.') ? undefined : issue?.path.at(-1);
  throw new InputError('bad-arguments', field ? `${String(field)}: ${message}` : message);
}

/** Carries out one of a client's commands. It never rejects, and no stack trace leaves it. */
export async function dispatch(
  client: Client,
  name: unknown,
  args: unknown,
  windowHandlers: Partial<Handlers<typeof windowCommands>> = {},
): Promise<Reply<unknown>> {
  try {
    const all = { ...handlers, ...windowHandlers };
    if (typeof name !== 'string' || !Object.hasOwn(all, name))
      throw new InputError('unknown-command', 'The app has no such command.');
    const command = name as CommandName;
    const handler = all[command] as (args: unknown, context: Context) => unknown;
    const context = { harness: client.api.harness, client, api: client.api };
    return { ok: true, value: await handler(parseArgs(command, args), context) };
  } catch (error) {
    if (!(error instanceof InputError)) logFault(`Carrying out ${String(name)}`, error);
    return { ok: false, problem: plainProblem(error) };
  }
}
