import { Failure } from '../../../src-shared/failure.ts';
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
  const deadline = AbortSignal.timeout(Math.ceil(settings.timeout_seconds * 1000));
  try {
    return await call(signal ? AbortSignal.any([signal, deadline]) : deadline);
  } catch (error) {
    signal?.throwIfAborted();
    if (error instanceof Failure) throw error;
    if (!deadline.aborted) throw sort(error);
    const message = `${vendor} did not answer within ${settings.timeout_seconds} seconds.`;
    throw new Failure('outage', 'no_reply', message);
  }
}
