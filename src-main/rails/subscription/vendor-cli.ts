// What `claude` and `codex` have in common: they hold the owner's sign-in, and we only run them.
import { Failure } from '../../../src-shared/failure.ts';
import { isObject, type JsonObject, parseJson } from '../../../src-shared/json.ts';
import {
  childEnvironment,
  findProgram,
  type Program,
  type ProgramResult,
} from '../../system/child-process.ts';
import { proxyVariables } from '../../system/network/proxy.ts';
import type { RailStatus } from '../../runtime/rail.ts';
import { runCommand } from '../command/run.ts';
import type { RailContext } from '../rail-context.ts';

export interface VendorCli {
  title: string;
  /** The subscription that it signs in to. */
  plan: string;
  program: string;
  signInArgs: string[];
  /** The vendor's install scripts, less `.sh` or `.ps1`. */
  installer: string;
  /** Where it sends its calls. */
  service: string;
  /** The variable through which the owner may have given it their subscription. */
  ownToken: string;
  /** Variables that would have it bill something other than the subscription. */
  withheld?: RegExp;
}

export const CLAUDE: VendorCli = {
  title: 'Claude Code',
  plan: 'Claude',
  program: 'claude',
  signInArgs: ['auth', 'login'],
  installer: 'https://claude.ai/install',
  service: 'https://api.anthropic.com/',
  ownToken: 'CLAUDE_CODE_OAUTH_TOKEN',
  withheld: /^(CLAUDECODE|CLAUDE_CODE_USE_(BEDROCK|VERTEX|FOUNDRY))$/,
};

export const CODEX: VendorCli = {
  title: 'Codex',
  plan: 'ChatGPT',
  program: 'codex',
  signInArgs: ['login'],
  installer: 'https://chatgpt.com/codex/install',
  service: 'https://chatgpt.com/',
  ownToken: 'CODEX_ACCESS_TOKEN',
};

const QUESTION_TIMEOUT_MS = 60_000;

export function installCommand(cli: VendorCli): string {
  return process.platform === 'win32'
    ? `irm ${cli.installer}.ps1 | iex`
    : `curl -fsSL ${cli.installer}.sh | bash`;
}

export async function findCli(context: RailContext, cli: VendorCli): Promise<Program> {
  const inherited = Object.entries({
    ...childEnvironment(context.env, [cli.ownToken]),
    ...(await proxyVariables(context.env, cli.service)),
  });
  const env = Object.fromEntries(inherited.filter(([name]) => !cli.withheld?.test(name)));
  const { binary } = context.settings;
  const program = await findProgram(binary ?? cli.program, env, context.directory);
  if (program) return program;
  const where = binary && binary !== cli.program ? `at ${binary}` : 'on this computer';
  const message = `${cli.title} was not found ${where}. Choose Install in the app, or run: ${installCommand(cli)}`;
  throw new Failure('needs-owner', 'cli_missing', message);
}

/** Asks the program about itself, which calls no model. */
export function askCli(
  context: RailContext,
  cli: VendorCli,
  program: Program,
  options: { args: string[]; input?: string; signal?: AbortSignal },
): Promise<ProgramResult> {
  return runCommand(context, cli.title, program, { ...options, timeoutMs: QUESTION_TIMEOUT_MS });
}

export function jsonLines(output: string): JsonObject[] {
  return output.split('\n').map(parseJson).filter(isObject);
}

/** Makes a model call, and stops it as soon as `watch` finds fault with a line of its output. */
export function callCli(
  context: RailContext,
  cli: VendorCli,
  program: Program,
  options: {
    args: string[];
    input: string;
    signal: AbortSignal;
    watch: (line: JsonObject) => Failure | undefined;
  },
): Promise<ProgramResult> {
  const { args, input, watch } = options;
  const fault = new AbortController();
  let unfinished = '';
  return runCommand(context, cli.title, program, {
    args,
    input,
    signal: AbortSignal.any([options.signal, fault.signal]),
    onOutput(text, stream) {
      if (stream !== 'stdout') return;
      const end = text.lastIndexOf('\n') + 1;
      const lines = end > 0 ? jsonLines(unfinished + text.slice(0, end)) : [];
      unfinished = end > 0 ? text.slice(end) : unfinished + text;
      const failure = lines.map(watch).find(Boolean);
      if (failure) fault.abort(failure);
    },
  });
}

/** `inspect` throws what stands in the way, or returns a remark on the sign-in. */
export async function cliStatus(
  context: RailContext,
  cli: VendorCli,
  signal: AbortSignal | undefined,
  inspect: (program: Program) => Promise<string>,
): Promise<RailStatus> {
  let version: string | undefined;
  try {
    const program = await findCli(context, cli);
    const { stdout } = await askCli(context, cli, program, { args: ['--version'], signal });
    version = /\d+\.\d+\.\d+/.exec(stdout)?.[0];
    const remark = await inspect(program);
    const detail = `${cli.title} is installed and signed in. ${remark}`.trim();
    return { installed: true, signedIn: true, version, detail };
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    const installed = error.code === 'signed_out';
    return { installed, signedIn: installed ? false : null, version, detail: error.message };
  }
}

/** Writes a character as its JSON escape, so that the program takes none of it as a command. */
export function defuse(prompt: string, character: '@' | '$'): string {
  return prompt.replaceAll(character, `\\u00${character.charCodeAt(0).toString(16)}`);
}
