import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../../src-shared/failure.ts';
import type { SourceContext } from '../work.ts';

/** A check that takes longer goes on beside the polls, so that no signed deal waits for it. */
const PATIENCE_MS = 1000;

/** Learns whether the model can hold a step. No bid is made until that is known. */
export class ModelCheck {
  whyNotBid: string | undefined;
  readonly #ask: SourceContext['whyModelIsUnfit'];
  /** Set while a check is under way, or its answer holds. */
  #current: AbortController | undefined;

  constructor(ask: SourceContext['whyModelIsUnfit']) {
    this.#ask = ask;
  }

  async ensure(stop: AbortSignal, waitsForAnswer: boolean): Promise<void> {
    if (this.#current) return;
    this.#current = new AbortController();
    const check = this.#check(AbortSignal.any([stop, this.#current.signal]));
    if (waitsForAnswer) return check;
    const patience = sleep(PATIENCE_MS, true, { ref: false });
    if (await Promise.race([check, patience]))
      this.whyNotBid ??= 'Not bidding yet: trying whether its model can hold a step.';
  }

  /** The owner has changed something, which may be the model or its server. */
  forget(): void {
    this.#current?.abort();
    this.#current = undefined;
  }

  async #check(signal: AbortSignal): Promise<void> {
    try {
      this.whyNotBid = await this.#ask(signal);
    } catch (error) {
      this.whyNotBid = `Not bidding: ${signal.aborted ? 'its model is not tried yet.' : messageOf(error)}`;
      if (!signal.aborted) this.#current = undefined;
    }
  }
}
