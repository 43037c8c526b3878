import { text as readAll } from 'node:stream/consumers';
import * as clack from '@clack/prompts';
import { EXIT, printable } from './output.ts';

// Questions go to stderr, so that stdout holds only the result.
const SCREEN = { output: process.stderr };

export function canAsk(): boolean {
  return Boolean(process.stdin.isTTY && process.stderr.isTTY);
}

async function answered<Value>(question: Promise<Value | symbol>): Promise<Value> {
  const answer = await question;
  if (!clack.isCancel(answer)) return answer as Value;
  clack.cancel('Stopped. Run the same command again to go on.', SCREEN);
  process.exit(EXIT.interrupted);
}

export function askText(message: string, initialValue?: string, required = false): Promise<string> {
  const validate = (typed?: string): string | undefined =>
    required && !typed?.trim() ? 'This one is needed.' : undefined;
  return answered<string>(
    clack.text({ ...SCREEN, message, initialValue: printable(initialValue ?? ''), validate }),
  );
}

export function askSecret(message: string): Promise<string> {
  return answered<string>(clack.password({ ...SCREEN, message }));
}

/** Enter alone means no. */
/** Never an argument, which other users and the shell's history could read. */
export async function readSecret(message: string): Promise<string> {
  return canAsk() ? askSecret(message) : (await readAll(process.stdin)).replace(/\r?\n$/, '');
}

export function askYes(message: string): Promise<boolean> {
  return answered<boolean>(
    clack.confirm({ ...SCREEN, message: printable(message), initialValue: false }),
  );
}

export async function askChoice<const Value extends string>(
  message: string,
  options: { value: Value; label: string; hint?: string }[],
  initialValue?: Value,
): Promise<Value> {
  return (await answered<string>(
    clack.select<string>({ ...SCREEN, message, options, initialValue }),
  )) as Value;
}

export function tell(message: string): void {
  clack.log.message(printable(message), SCREEN);
}

export function warn(message: string): void {
  clack.log.warn(printable(message), SCREEN);
}
