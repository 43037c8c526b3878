import { Failure } from '../../src-shared/failure.ts';
import type { Clock } from '../system/clock.ts';
import { isLong, remainingMs, type Wait } from '../system/wait.ts';
import { tellOfLongWait, WAIT_NOTICES } from '../runtime/long-wait.ts';
import type { Storage } from '../runtime/storage.ts';
import type { Bench } from './bench.ts';
import { LONGEST_WAIT_MS } from './replies.ts';

const QUIET_KEY = 'bench.quiet';
const QUIET_PATHS_KEY = 'bench.quiet_paths';

/** What these say is true of the whole bench, since they concern no one deal. */
const GENERAL_PATH = /^\/api\/bench\/(protocol|me|me\/attention|me\/items)$/;

/** Each poll waits for its reads, so one that hangs is not made again at once. */
const HANG_MS = 20_000;
const REST_AFTER_HANG_MS = 120_000;

interface Quiet extends Wait {
  code: string;
  message: string;
}

type QuietPaths = Record<string, Quiet>;

export function endLongBenchWait({ state, inbox }: Storage): void {
  const quiet = state.get<Quiet>(QUIET_KEY);
  if (quiet && isLong(quiet)) state.set(QUIET_KEY, undefined);
  state.set(QUIET_PATHS_KEY, undefined);
  inbox.clear(WAIT_NOTICES.bench);
}

/**
 * Once the bench has named a time to come back, no call goes out before it: of this agent after a
 * rate limit or a general call, and otherwise of that path, so that one deal holds up no other.
 */
export function heedRetryAfter(bench: Bench, { state, inbox }: Storage, clock: Clock): Bench {
  const lasts = (quiet: Quiet | undefined): boolean => remainingMs(quiet, clock.now()) > 0;
  const quietPaths = (): QuietPaths => state.get<QuietPaths>(QUIET_PATHS_KEY) ?? {};
  const failureOf = ({ code, message, until }: Quiet): Failure =>
    new Failure('outage', code, message, { retryAt: until });

  function keepQuiet(path: string, { code, message }: Failure, named: number): Quiet {
    const from = clock.now();
    const quiet = { from, until: Math.min(named, from + LONGEST_WAIT_MS), code, message };
    const others = Object.entries(quietPaths()).filter(([, other]) => lasts(other));
    if (code === 'bench_rate_limited' || GENERAL_PATH.test(path)) state.set(QUIET_KEY, quiet);
    else state.set(QUIET_PATHS_KEY, { ...Object.fromEntries(others), [path]: quiet });
    tellOfLongWait(inbox, 'bench', failureOf(quiet), from);
    return quiet;
  }

  async function patiently<Result>(
    path: string,
    isRead: boolean,
    call: () => Promise<Result>,
  ): Promise<Result> {
    const quiet = [state.get<Quiet>(QUIET_KEY), quietPaths()[path]].find(lasts);
    if (quiet) throw failureOf(quiet);
    const began = clock.now();
    try {
      return await call();
    } catch (error) {
      if (!(error instanceof Failure) || error.kind !== 'outage') throw error;
      if (error.code === 'answer_in_progress') throw error;
      const hung = isRead && !GENERAL_PATH.test(path) && clock.now() - began >= HANG_MS;
      const named = error.retryAt ?? (hung ? clock.now() + REST_AFTER_HANG_MS : undefined);
      throw named ? failureOf(keepQuiet(path, error, named)) : error;
    }
  }

  return {
    get baseUrl() {
      return bench.baseUrl;
    },
    request: (request) =>
      patiently(request.path, (request.method ?? 'GET') === 'GET', () => bench.request(request)),
    download: (path, options) => patiently(path, false, () => bench.download(path, options)),
  };
}
