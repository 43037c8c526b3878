import { CallFailure, callFailureIn } from '../../../src-shared/call-endings.ts';
import { Failure } from '../../../src-shared/failure.ts';
import { timeLimit } from '../../system/abort.ts';
import type { RailContext } from '../rail-context.ts';

/**
 * Makes one call to a vendor within the rail's time limit, which unlike an SDK's own also covers
 * a body that never ends. A cancelled call rejects with the signal's reason.
 */
export async function callVendor<Result>(
  { settings }: RailContext,
  options: { vendor: string; signal?: AbortSignal; sort: (error: unknown) => Failure },
  call: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const { vendor, signal, sort } = options;
  const deadline = timeLimit(settings.timeout_seconds * 1000, signal);
  try {
    return await call(deadline.signal);
  } catch (error) {
    signal?.throwIfAborted();
    if (!deadline.isUp())
      throw error instanceof Failure ? error : (callFailureIn(error) ?? sort(error));
    const message = `${vendor} did not answer within ${settings.timeout_seconds} seconds.`;
    throw new CallFailure('lost', 'no_reply', message);
  } finally {
    deadline.lift();
  }
}
