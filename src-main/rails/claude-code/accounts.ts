import { delimiter, resolve } from 'node:path';
import { Failure } from '../../../src-shared/failure.ts';
import { expandHome, type Program } from '../../system/child-process.ts';
import type { RailContext } from '../rail-context.ts';

/** The program once for each account that the owner listed, or once as it is. */
export function accountsOf({ settings, env, directory }: RailContext, program: Program): Program[] {
  const folders =
    settings.claude_config_dirs ??
    env.TOLL_HARNESS_CLAUDE_CONFIG_DIRS?.split(delimiter).filter(Boolean);
  if (!folders?.length) return [program];
  // A token in the environment would win over every folder's own sign-in.
  const { CLAUDE_CODE_OAUTH_TOKEN, ...shared } = program.env;
  return folders.map((folder) => ({
    file: program.file,
    env: { ...shared, CLAUDE_CONFIG_DIR: resolve(directory, expandHome(folder, env)) },
  }));
}

export type WithAccount = <Result>(
  program: Program,
  use: (account: Program) => Promise<Result>,
) => Promise<Result>;

/** Passes a call to the next account when one is signed out or held until its limit resets. */
export function rotateAccounts(context: RailContext): WithAccount {
  const limits = new Map<number, Failure>();
  return async (program, use) => {
    const accounts = accountsOf(context, program);
    const failures: Failure[] = [];
    for (const [index, account] of accounts.entries()) {
      const limit = limits.get(index);
      if (limit && (limit.retryAt ?? 0) > context.clock.now()) {
        failures.push(limit);
        continue;
      }
      try {
        return await use(account);
      } catch (error) {
        const passOn =
          error instanceof Failure && ['usage_limit', 'signed_out'].includes(error.code);
        if (!passOn || accounts.length === 1) throw error;
        limits.set(index, error);
        failures.push(error);
      }
    }
    // The caller does the waiting from here, and the owner may cut that short.
    limits.clear();
    const readyAt = ({ retryAt }: Failure): number => retryAt ?? Number.MAX_SAFE_INTEGER;
    throw failures.reduce((soonest, next) => (readyAt(next) < readyAt(soonest) ? next : soonest));
  };
}
