import { backOffMs } from '../../system/clock.ts';
import { type Pace, quietPauseMs } from './pace.ts';
import type { PollFailure } from './poll-failure.ts';
import type { SourceContext, WorkSource } from '../work.ts';

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

/** How long to pause between polls that the bench does not hold. */
export class PollPacer {
  readonly #context: SourceContext;
  readonly #pace: Pace;
  #lastChangeAt: number;
  #failures = 0;

  constructor(context: SourceContext, pace: Pace) {
    this.#context = context;
    this.#pace = pace;
    this.#lastChangeAt = context.clock.now();
  }

  noteChange(): void {
    this.#lastChangeAt = this.#context.clock.now();
  }

  noteCycle(succeeded: boolean): void {
    this.#failures = succeeded ? 0 : this.#failures + 1;
  }

  /** A restart of the bench drops every agent's poll at once, so they come back spread out. */
  spreadMs(source: WorkSource | undefined): number {
    const { bench, config } = this.#context;
    const isLocal =
      config().toll_bench.practice || LOOPBACK.test(URL.parse(bench.baseUrl)?.hostname ?? '');
    return isLocal ? 0 : Math.random() * (source?.spreadMs ?? 0);
  }

  /** The bench holds a poll only on an empty list, so while work runs the pauses are kept short. */
  pauseMs(isWorking: boolean, msUntilScan: number): number {
    const { intervalMs, longestPauseMs } = this.#pace;
    const quietMs = isWorking ? 0 : this.#context.clock.now() - this.#lastChangeAt;
    return quietPauseMs(quietMs, intervalMs, Math.min(longestPauseMs, msUntilScan));
  }

  pauseAfterMs({ retryAt, notice }: PollFailure, source: WorkSource | undefined): number {
    const { intervalMs, longestBackOffMs, ownerRetryMs } = this.#pace;
    if (retryAt) return Math.max(intervalMs, retryAt - this.#context.clock.now());
    if (notice) return ownerRetryMs;
    const spreadMs = this.#failures === 1 ? this.spreadMs(source) : 0;
    return Math.max(spreadMs, backOffMs(this.#failures, intervalMs, longestBackOffMs));
  }
}
