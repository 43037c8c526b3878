import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { Failure } from '../../src-shared/failure.ts';
import { type ModelRequest, NO_USAGE, UNKNOWN_COST } from '../../src-shared/model.ts';
import { childEnvironment, findProgram, type Program } from '../system/child-process.ts';
import { usageOfCharacters } from '../runtime/guessed-cost.ts';
import { proxyVariables } from '../system/network/proxy.ts';
import type { Rail } from '../runtime/rail.ts';
import { ANTIGRAVITY } from './antigravity.ts';
import { type Completion, converse } from './command/converse.ts';
import { promptBody } from './command/prompt.ts';
import { exitFailure, runCommand } from './command/run.ts';
import type { RailContext } from './rail-context.ts';
import { listedWindow } from './usage.ts';

/** Some programs print the prompt before their reply. */
function withoutEcho(stdout: string, prompt: string, label: string): string {
  const normalised = (text: string): string => text.replaceAll('\r\n', '\n').trim();
  const [output, echo] = [normalised(stdout), normalised(prompt)];
  const start = output.indexOf(echo);
  if (start < 0) return output;
  const reply = output.slice(start + echo.length);
  if (reply.trim()) return reply;
  const message = `${label} only echoed its prompt. It has to pass the prompt to a model and print the reply.`;
  throw new Failure('attempt', 'echoed_prompt', message);
}

/** How a program is given its prompt, and how its reply is read. */
const PLAIN_TEXT: typeof ANTIGRAVITY = {
  args: [],
  places: () => [],
  input: (prompt) => prompt,
  reply: withoutEcho,
};

/** Any program that reads a prompt on stdin and prints a reply. */
export function createExternalRail(context: RailContext): Rail {
  const { settings, directory } = context;
  const [name, ...words] = settings.command ?? [];
  const label = `The command "${name}"`;
  const missing = name
    ? `${label} was not found, or may not be run. Install it, or give its full path in the model settings.`
    : 'No command is set. Enter the program that reads a prompt and prints a reply.';

  const wire = settings.options?.wire === 'antigravity' ? ANTIGRAVITY : PLAIN_TEXT;

  async function find(): Promise<Program | undefined> {
    for (const place of name ? [name, ...wire.places(name, context.env)] : []) {
      const found = await findProgram(place, childEnvironment(context.env), directory);
      if (found) return found;
    }
    return undefined;
  }

  // It runs in a scratch folder, while the owner wrote `node brain.js` with the agent's in mind.
  const anchored = (word: string): string =>
    /[/\\]|\.\w+$/.test(word) && existsSync(resolve(directory, word))
      ? resolve(directory, word)
      : word;

  async function complete(
    { system, variables }: ModelRequest,
    body: string,
    signal: AbortSignal,
  ): Promise<Completion> {
    const found = await find();
    if (!found) throw new Failure('needs-owner', 'command_missing', missing);
    const program = {
      ...found,
      env: { ...found.env, ...(await proxyVariables(context.env)), ...variables },
    };
    const prompt = `${system}\n\n${body}`;
    const args = [...words, ...wire.args, ...settings.extra_args].map(anchored);
    const input = wire.input(prompt);
    const result = await runCommand(context, label, program, { args, input, signal });
    if (result.exitCode !== 0) throw exitFailure(label, result);
    const text = wire.reply(result.stdout, prompt, label);
    const estimatedUsage = usageOfCharacters(prompt.length, text.length);
    return { text, usage: NO_USAGE, estimatedUsage, cost: UNKNOWN_COST };
  }

  return {
    name: 'external',
    model: settings.model_id ?? 'external/custom',
    contextWindow: () => (settings.model_id ? listedWindow(settings.model_id) : undefined),
    invoke: (request, signal) =>
      converse(request, (correction) =>
        complete(request, promptBody(request) + correction, signal),
      ),
    async status() {
      const program = await find();
      const detail = program ? `Found ${program.file}.` : missing;
      return { installed: program !== undefined, signedIn: null, detail };
    },
  };
}
