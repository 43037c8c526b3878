import { InputError } from '../../src-shared/failure.ts';

const WORD = /(?:"(?:\\"|[^"])*"|'[^']*'|\\[ "']|[^\s"'])+|(["'])/g;
const QUOTED = /"((?:\\"|[^"])*)"|'([^']*)'|\\([ "'])/g;
const SHELL_OPERATOR = /^(\|\|?|&&?|;|\d?>>?|2>&1|<)$/;

/**
 * Splits a command into its words as a shell would, and expands nothing. A backslash escapes only
 * a space or a quote, so Windows paths stay whole.
 */
export function splitCommandLine(line: string): string[] {
  return [...line.matchAll(WORD)].map(([word, strayQuote]) => {
    if (strayQuote) {
      throw new InputError('bad_command', `has a ${strayQuote} that is never closed. Close it.`);
    }
    if (SHELL_OPERATOR.test(word)) {
      throw new InputError(
        'bad_command',
        `holds "${word}", but no shell runs it. Put the command in a script and name that.`,
      );
    }
    return word.replace(
      QUOTED,
      (_, double?: string, single?: string, escaped?: string) =>
        double?.replaceAll('\\"', '"') ?? single ?? escaped ?? '',
    );
  });
}

/** The inverse of `splitCommandLine`, for showing a command to its owner. */
export function joinCommandLine(words: readonly string[]): string {
  return words
    .map((word) => {
      if (word && !/[\s"'|&;<>]/.test(word)) return word;
      return word.includes("'") ? `"${word.replaceAll('"', '\\"')}"` : `'${word}'`;
    })
    .join(' ');
}
