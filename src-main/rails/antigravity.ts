// Antigravity's program, `agy`, takes its prompt and gives its reply as JSON lines.
import { homedir } from 'node:os';
import { join } from 'node:path';
import { Failure } from '../../src-shared/failure.ts';
import { object, parseJson } from '../../src-shared/json.ts';

export const ANTIGRAVITY = {
  args: ['--input-format', 'stream-json', '--output-format', 'stream-json'],

  /** Where its installers put it, off the PATH. */
  places: (name: string, env: NodeJS.ProcessEnv): string[] =>
    name === 'agy'
      ? [
          join(env.HOME ?? homedir(), '.local/bin/agy'),
          '/Applications/Gemini.app/Contents/Helpers/agy',
        ]
      : [],

  input: (prompt: string): string =>
    `${JSON.stringify({ event: 'user', message: { content: prompt } })}\n`,

  reply(stdout: string, _prompt: string, label: string): string {
    const lines = stdout.split('\n').map((line) => object(parseJson(line)));
    const { response } = object(lines.findLast(({ event }) => event === 'result')?.result);
    if (typeof response === 'string') return response;
    const message = `${label} printed no result. Run it with no arguments to see whether it is signed in.`;
    throw new Failure('attempt', 'no_result', message);
  },
};
