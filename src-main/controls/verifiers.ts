import { messageOf } from '../../src-shared/failure.ts';
import type { JsonObject } from '../../src-shared/json.ts';
import { unlessAborted } from '../system/abort.ts';
import type { Control, ControlCall } from '../runtime/control.ts';
import { awakeFor, checkedSeconds } from './deadline.ts';
import { recordDecision, refuse } from './decision.ts';

export interface Verdict {
  accepted: boolean;
  comment?: string;
}

export interface VerifierOptions {
  name?: string;
  /** No verdict in this time declines. */
  timeoutSeconds?: number;
}

type Eventually<Value> = Value | Promise<Value>;

/** Fails closed: a throw, a timeout, or anything but `accepted: true` declines. */
async function accepted<Given extends Verdict>(
  call: ControlCall,
  name: string,
  timeoutSeconds: number | undefined,
  verify: () => Eventually<Given>,
): Promise<Given> {
  const { run, signal } = call;
  const answered = new AbortController();
  const contenders = async (): Promise<Given> => {
    if (timeoutSeconds === undefined) return verify();
    const late = awakeFor(run.clock, timeoutSeconds, answered.signal).then(() =>
      Promise.reject(new Error('timeout')),
    );
    return Promise.race([late, (async () => verify())()]);
  };
  let comment: string | undefined;
  try {
    const verdict = await run.offTheClock(async () => unlessAborted(contenders(), signal));
    if (verdict.accepted === true) return verdict;
    comment = verdict.comment;
  } catch (error) {
    signal.throwIfAborted();
    comment = messageOf(error);
  } finally {
    answered.abort();
  }
  throw refuse(
    call,
    name,
    'verifier_declined',
    `Declined by ${name}: ${comment ?? 'no reason given'}`,
  );
}

/** Asks before the call, which a decline keeps from running. It may replace a tool's arguments. */
export function preVerifier<Call extends ControlCall, Result>(
  verify: (call: Call) => Eventually<Verdict & { arguments?: JsonObject }>,
  { name = 'preVerifier', timeoutSeconds }: VerifierOptions = {},
): Control<Call, Result> {
  if (timeoutSeconds !== undefined) checkedSeconds(name, timeoutSeconds);
  return {
    name,
    async wrap(call, next) {
      const verdict = await accepted(call, name, timeoutSeconds, () => verify(call));
      const replaced = call.boundary === 'tool' && verdict.arguments;
      recordDecision(call, name, replaced ? 'transform' : 'allow', verdict.comment ?? 'Accepted.');
      return next(replaced ? { ...call, arguments: replaced } : call);
    },
  };
}

/** Asks after the call. A decline withholds the result but undoes nothing. */
export function postVerifier<Call extends ControlCall, Result>(
  verify: (result: Result, call: Call) => Eventually<Verdict & { result?: Result }>,
  { name = 'postVerifier', timeoutSeconds }: VerifierOptions = {},
): Control<Call, Result> {
  if (timeoutSeconds !== undefined) checkedSeconds(name, timeoutSeconds);
  return {
    name,
    async wrap(call, next) {
      const result = await next(call);
      const verdict = await accepted(call, name, timeoutSeconds, () => verify(result, call));
      recordDecision(
        call,
        name,
        verdict.result ? 'transform' : 'allow',
        verdict.comment ?? 'Accepted.',
      );
      return verdict.result ?? result;
    },
  };
}
