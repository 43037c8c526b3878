import { messageOf } from '../../../src-shared/failure.ts';

/** An error's message without the log that follows it, where Playwright quotes what was typed. */
export function firstLine(error: unknown): string {
  const [line = ''] = messageOf(error).split('\n');
  return line.replace(/^\w+\.\w+: /, '');
}
