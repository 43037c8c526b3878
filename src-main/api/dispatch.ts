import { InputError } from '../../src-shared/failure.ts';
import type { Reply } from '../../src-shared/ipc/bridge.ts';
import { type CommandName, commands } from '../../src-shared/ipc/index.ts';
import type { Desktop } from '../desktop/desktop.ts';
import { handlers } from './handlers/index.ts';
import { plainProblem } from './plain-problem.ts';

function isCommand(name: unknown): name is CommandName {
  return typeof name === 'string' && Object.hasOwn(commands, name);
}

function parseArgs(name: CommandName, args: unknown): unknown {
  const parsed = commands[name].args.safeParse(args);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  const message = issue?.message ?? 'That is not valid.';
  // A whole sentence was written for the owner; zod's own words need the field's name.
  const field = message.endsWith('.') ? undefined : issue?.path.at(-1);
  throw new InputError('bad-arguments', field ? `${String(field)}: ${message}` : message);
}

/** Carries out one command from the window. It never rejects, and no stack trace leaves it. */
export async function dispatch(
  name: unknown,
  args: unknown,
  desktop: Desktop,
): Promise<Reply<unknown>> {
  try {
    if (!isCommand(name)) throw new InputError('unknown-command', 'The app has no such command.');
    const handler = handlers[name] as (args: unknown, desktop: Desktop) => unknown;
    return { ok: true, value: await handler(parseArgs(name, args), desktop) };
  } catch (error) {
    return { ok: false, problem: plainProblem(error) };
  }
}
