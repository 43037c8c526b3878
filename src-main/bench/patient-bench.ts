import { Failure } from '../../src-shared/failure.ts';
import type { Clock } from '../system/clock.ts';
import type { State } from '../runtime/storage.ts';
import type { Bench } from './bench.ts';

const QUIET_KEY = 'bench.quiet';

interface Quiet {
  from: number;
  until: number;
  code: string;
  message: string;
}

/** Once the bench has named a time to come back, no call of this agent goes out before it. */
export function heedRetryAfter(bench: Bench, state: State, clock: Clock): Bench {
  async function patiently<Result>(call: () => Promise<Result>): Promise<Result> {
    const quiet = state.get<Quiet>(QUIET_KEY);
    // A clock that now reads earlier than the request was set back, and the time means nothing.
    if (quiet && clock.now() >= quiet.from && clock.now() < quiet.until)
      throw new Failure('outage', quiet.code, quiet.message, { retryAt: quiet.until });
    try {
      return await call();
    } catch (error) {
      if (error instanceof Failure && error.retryAt && error.code !== 'answer_in_progress') {
        const { retryAt: until, code, message } = error;
        state.set(QUIET_KEY, { from: clock.now(), until, code, message } satisfies Quiet);
      }
      throw error;
    }
  }

  return {
    get baseUrl() {
      return bench.baseUrl;
    },
    request: (request) => patiently(() => bench.request(request)),
    download: (path, options) => patiently(() => bench.download(path, options)),
  };
}
