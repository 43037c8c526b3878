// Getting a vendor's program installed and signed in, for an owner who has no terminal open.
import { stripVTControlCharacters } from 'node:util';
import { Failure } from '../../../src-shared/failure.ts';
import { childEnvironment, findProgram, type Program } from '../../system/child-process.ts';
import { proxyVariables } from '../../system/network/proxy.ts';
import { exitFailure, runCommand } from '../command/run.ts';
import type { RailContext } from '../rail-context.ts';
import { installCommand, type VendorCli } from './vendor-cli.ts';

const PATIENCE_MS = 15 * 60_000;

export interface SignInOptions {
  /** The vendor's sign-in page, in case the browser did not open by itself. */
  onLink?: (url: string) => void;
  signal?: AbortSignal;
}

export interface InstallOptions {
  onOutput?: (text: string) => void;
  signal?: AbortSignal;
}

/** The program opens the browser and keeps what comes back: no credential passes through us. */
export async function signIn(
  context: RailContext,
  cli: VendorCli,
  program: Program,
  { onLink, signal }: SignInOptions,
): Promise<void> {
  const label = `The ${cli.title} sign-in`;
  let printed = '';
  let link: string | undefined;
  const result = await runCommand(context, label, program, {
    args: cli.signInArgs,
    input: null,
    timeoutMs: PATIENCE_MS,
    signal,
    onOutput(text) {
      if (link) return;
      printed += text;
      link = /https:\/\/\S+(?=\s)/.exec(stripVTControlCharacters(printed))?.[0];
      if (link) onLink?.(link);
    },
  });
  if (result.exitCode !== 0) throw exitFailure(label, result);
}

/** Runs the vendor's own install script, which also updates an older copy. */
export async function install(
  context: RailContext,
  cli: VendorCli,
  { onOutput, signal }: InstallOptions,
): Promise<void> {
  const [shell, ...flags] =
    process.platform === 'win32'
      ? (['powershell', '-NoProfile', '-ExecutionPolicy', 'Bypass', '-Command'] as const)
      : (['bash', '-o', 'pipefail', '-c'] as const);
  const env = {
    ...childEnvironment(context.env),
    ...(await proxyVariables(context.env, cli.installer)),
    CODEX_NON_INTERACTIVE: '1',
  };
  const program = await findProgram(shell, env);
  if (!program)
    throw new Failure('needs-owner', 'command_missing', `Installing ${cli.title} needs ${shell}.`);
  const label = `The ${cli.title} installer`;
  const result = await runCommand(context, label, program, {
    args: [...flags, installCommand(cli)],
    timeoutMs: PATIENCE_MS,
    signal,
    onOutput: (text) => onOutput?.(stripVTControlCharacters(text)),
  });
  if (result.exitCode !== 0) throw exitFailure(label, result);
}
