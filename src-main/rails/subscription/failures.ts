// What can go wrong with `claude` or `codex`, in the owner's words.
import { Failure } from '../../../src-shared/failure.ts';
import { brokeOff, faultOfPrompt, sortRefusal } from '../api/failures.ts';
import type { RailContext } from '../rail-context.ts';
import { usageLimit } from './usage-limit.ts';
import { installCommand, type VendorCli } from './vendor-cli.ts';

export function signedOut(cli: VendorCli): Failure {
  const command = [cli.program, ...cli.signInArgs].join(' ');
  const message = `${cli.title} is not signed in, or its sign-in has expired. Choose Sign in in the app, or run: ${command}`;
  return new Failure('needs-owner', 'signed_out', message);
}

export function outdated(cli: VendorCli, lacking: string): Failure {
  const message = `This version of ${cli.title} lacks ${lacking}, which is needed to run it safely. Please update it in the app, or run: ${installCommand(cli)}`;
  return new Failure('needs-owner', 'cli_outdated', message);
}

/** A flag that it does not know is either one of the owner's or newer than the program. */
export function unknownFlag(context: RailContext, cli: VendorCli, flag: string): Failure {
  if (!context.settings.extra_args.some((word) => word.split('=')[0] === flag.split('=')[0]))
    return outdated(cli, flag);
  const message = `${cli.title} does not know ${flag}. Remove it from model.extra_args.`;
  return new Failure('needs-owner', 'bad_extra_args', message);
}

export function notDisarmed(cli: VendorCli, tools: string): Failure {
  const message = `${cli.title} kept tools of its own (${tools}), so it was stopped. Check model.extra_args and any policy that your administrator has set.`;
  return new Failure('needs-owner', 'not_disarmed', message);
}

export function planUnreachable({ plan, title }: VendorCli, said: string): Failure {
  return new Failure(
    'outage',
    'unreachable',
    `${plan} could not be reached. ${title} said: ${said}`,
  );
}

/** What a rail read in its program's report of a failed call. Several of the signs may show. */
export interface CallError {
  message: string;
  isSignedOut: boolean;
  isAtLimit: boolean;
  /** Epoch milliseconds, where the program states them apart from its words. */
  resetsAt?: number;
  status?: number | null;
  /** The connection broke once the model had the request. */
  isLost: boolean;
  isUnreachable: boolean;
}

/** Undefined when the report shows none of the signs. */
export function sortCallError(
  { settings, clock }: RailContext,
  cli: VendorCli,
  { message, isSignedOut, isAtLimit, resetsAt, status, isLost, isUnreachable }: CallError,
): Failure | undefined {
  const now = clock.now();
  const model = settings.model_id ?? 'its default model';
  if (isSignedOut) return signedOut(cli);
  if (isAtLimit) return usageLimit(cli.plan, message, now, resetsAt);
  if (status) return sortRefusal({ status, message }, { vendor: cli.plan, model, now });
  if (isLost) return brokeOff(cli.plan, { message });
  const ofPrompt = faultOfPrompt({ message }, { vendor: cli.plan });
  return ofPrompt ?? (isUnreachable ? planUnreachable(cli, message) : undefined);
}
