import { codeOf, Failure, InputError, messageOf } from '../../src-shared/failure.ts';
import type { AnyControl } from '../runtime/control.ts';
import { recordDecision } from './decision.ts';

export interface RetryOptions {
  /** The first try included. */
  tries?: number;
  /** By default only outages, which promise that trying again is safe. */
  retryOn?: (error: unknown) => boolean;
  /** The wait after the nth failure. By default a random share of a doubling second. */
  waitMs?: (failures: number) => number;
}

/** A stated wait longer than this suspends the run rather than holding it open. */
const LONGEST_WAIT_MS = 60_000;

/** Every try failed. It is of the last failure's kind, so an outage still only suspends the run. */
export class RetryError extends Failure {
  override readonly name: string = 'RetryError';
  readonly causes: readonly unknown[];

  constructor(causes: readonly unknown[]) {
    const last = causes.at(-1);
    const { kind = 'attempt', retryAt, scope } = last instanceof Failure ? last : {};
    super(
      kind,
      codeOf(last) ?? 'retries_exhausted',
      `${messageOf(last)} (tried ${causes.length} times)`,
      { retryAt, scope, cause: last },
    );
    this.causes = causes;
  }
}

export function retry(options: RetryOptions = {}): AnyControl {
  const {
    tries = 3,
    retryOn = (error) => error instanceof Failure && error.kind === 'outage',
    waitMs = (failures) => Math.random() * Math.min(LONGEST_WAIT_MS, 1000 * 2 ** (failures - 1)),
  } = options;
  if (!Number.isInteger(tries) || tries < 1) {
    throw new InputError(
      'bad_limit',
      `retry needs a whole number of tries, 1 or more, not ${tries}.`,
    );
  }
  return {
    name: 'retry',
    async wrap(call, next) {
      const { clock } = call.run;
      const causes: unknown[] = [];
      for (;;) {
        try {
          return await next(call);
        } catch (error) {
          const statedMs =
            error instanceof Failure && error.retryAt ? error.retryAt - clock.now() : 0;
          if (call.signal.aborted || !retryOn(error) || statedMs > LONGEST_WAIT_MS) throw error;
          if (causes.push(error) >= tries) throw new RetryError(causes);
          recordDecision(
            call,
            'retry',
            'retry',
            `Try ${causes.length} of ${tries} failed: ${messageOf(error)}`,
          );
          await clock.sleep(Math.max(statedMs, waitMs(causes.length)), call.signal);
        }
      }
    },
  };
}
