import { codeOf, messageOf, type Problem, toProblem } from '../../src-shared/failure.ts';
import { RETIRED } from '../core/retirement.ts';
import { backOffMs, systemClock } from '../system/clock.ts';
import type { Inbox } from '../runtime/storage.ts';
import { type RunnerLease, unlessAlreadyRunning } from './runner-lease.ts';
import { logFault } from '../system/log.ts';
import { ticks } from '../system/tick.ts';

/** Something that a running agent does until the signal aborts. */
export type Duty = (signal: AbortSignal) => Promise<void>;

type SendAlerts = (signal: AbortSignal) => Promise<boolean>;

/** How often to check whether the lease has come free, or a duty has been switched on. */
const RECHECK_TICKS = 2;
const FAULT_NOTICE = 'runner:fault';
const FAULT_ALERT_GAP_MS = 3_600_000;

/** A duty that a setting can switch on while the agent runs. */
export function whileOn(isOn: () => boolean, duty: Duty): Duty {
  return async (signal) => {
    while (!signal.aborted) {
      if (isOn()) await duty(signal);
      await ticks(RECHECK_TICKS, signal);
    }
  };
}

/** Runs an agent's duties under its lease, in the foreground, or in the background with restarts. */
export class Supervisor {
  #fault: Problem | undefined;
  readonly #lease: RunnerLease;
  readonly #inbox: Inbox;
  readonly #sendAlerts: SendAlerts;
  #started: { stop: AbortController; stopped: Promise<void> } | undefined;

  /** `sendAlerts` stands in for the duty that a fault has stopped, and says whether they went. */
  constructor(lease: RunnerLease, inbox: Inbox, sendAlerts: SendAlerts) {
    this.#lease = lease;
    this.#inbox = inbox;
    this.#sendAlerts = sendAlerts;
  }

  /** Why the background run last stopped, until this process or another runs the agent again. */
  fault(): Problem | undefined {
    if (this.#fault && this.#lease.holder() === 'elsewhere') this.#fault = undefined;
    return this.#fault;
  }

  /** A duty that throws stops the others, and its error is thrown once they have ended. */
  run(duties: () => Promise<Duty[]>, signal: AbortSignal): Promise<void> {
    return this.#lease.hold(async () => {
      this.#fault = undefined;
      this.#inbox.clear(FAULT_NOTICE);
      const failed = new AbortController();
      const together = AbortSignal.any([signal, failed.signal]);
      const running = (await duties()).map((duty) => duty(together));
      try {
        await Promise.all(running);
      } finally {
        failed.abort();
        await Promise.allSettled(running);
      }
    });
  }

  start(duties: () => Promise<Duty[]>): void {
    if (this.#started) return;
    const stop = new AbortController();
    this.#started = { stop, stopped: this.#keepRunning(duties, stop.signal) };
  }

  async stop(): Promise<void> {
    const started = this.#started;
    started?.stop.abort();
    await started?.stopped;
    if (this.#started === started) this.#started = undefined;
  }

  async #keepRunning(duties: () => Promise<Duty[]>, signal: AbortSignal): Promise<void> {
    for (let faults = 0, alertedAt = -Infinity; !signal.aborted;) {
      try {
        if (this.#lease.holder() !== 'elsewhere')
          await this.run(duties, signal).catch(unlessAlreadyRunning);
        faults = 0;
      } catch (error) {
        faults = codeOf(error) === RETIRED ? 0 : faults + 1;
        if (faults > 0 && !signal.aborted) this.#report(error);
      }
      const isAlertDue = faults > 0 && performance.now() - alertedAt > FAULT_ALERT_GAP_MS;
      if (isAlertDue && (await this.#sendAlerts(signal))) alertedAt = performance.now();
      if (faults === 0) await ticks(RECHECK_TICKS, signal);
      else await systemClock.sleep(backOffMs(faults), signal).catch(() => undefined);
    }
  }

  #report(error: unknown): void {
    logFault('Running an agent', error);
    this.#fault = toProblem(error);
    // This fault already has a notice, which says how to fix it.
    if (this.#fault.code === 'python_watcher') return;
    try {
      const body = `${messageOf(error)} It tries again by itself.`;
      this.#inbox.raise({
        key: FAULT_NOTICE,
        kind: 'storage',
        title: 'The agent stopped on a fault',
        body,
        needsOwner: true,
      });
    } catch {
      // The fault may be the database itself; the agent's summary still shows it.
    }
  }
}
