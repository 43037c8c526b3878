export const EXIT = { ok: 0, failedCheck: 1, error: 2, interrupted: 130 } as const;

// Control characters but for tab and newline, and the marks that reorder text on the screen.
const UNPRINTABLE = /(?![\t\n])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;
// eslint-disable-next-line no-control-regex
const ESCAPE_SEQUENCE = /\u001b(\[[0-?]*[ -/]*[@-~]|\][^\u0007\u001b\n]*(\u0007|\u001b\\))/g;

/** Text that cannot steer the terminal, whoever wrote it. */
export function printable(text: string): string {
  return text.replace(ESCAPE_SEQUENCE, '').replace(UNPRINTABLE, '');
}

export function oneLine(text: string): string {
  return printable(text)
    .replace(/\s*\n\s*/g, ' ')
    .trim();
}

/** Indented JSON that cannot steer the terminal, and parses back to exactly the value. */
export function printableJson(value: unknown): string {
  return JSON.stringify(value, null, 2).replace(
    UNPRINTABLE,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

export function printJson(value: unknown): void {
  process.stdout.write(`${printableJson(value)}\n`);
}

/** A result, as lines for a person on stdout. */
export function print(...lines: string[]): void {
  process.stdout.write(`${printable(lines.join('\n'))}\n`);
}

/** Progress and notices, on stderr. */
export function printNote(...lines: string[]): void {
  process.stderr.write(`${printable(lines.join('\n'))}\n`);
}

export function printError(message: string): void {
  printNote(`error: ${oneLine(message)}`);
}

export interface JsonFlag {
  json?: boolean;
}

/** Prints a result as JSON under `--json`, and otherwise in words. */
export function report(flags: JsonFlag, value: unknown, inWords: () => string | string[]): void {
  if (flags.json) printJson(value);
  else print(...[inWords()].flat());
}

/** For a command whose result is JSON by custom: a person at a terminal gets words instead. */
export function wantsJson(flags: JsonFlag): { json: boolean } {
  return { json: flags.json === true || !process.stdout.isTTY };
}
