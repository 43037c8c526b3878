import type { JournalEvent } from '../../src-shared/events/index.ts';
import { InputError } from '../../src-shared/failure.ts';
import { oneLine } from '../../src-shared/format.ts';
import type { RunRecord, RunResult, Suspension } from '../../src-shared/run.ts';
import { Wakeup } from '../system/wakeup.ts';
import { isLong, LONGEST_NAMED_WAIT_MS, timerLeftMs } from '../system/wait.ts';
import { backOffMs, systemClock } from '../system/clock.ts';
import { isFinished, msUntilRunIsDue, runResult } from '../runtime/run-result.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { AgentCore } from '../core/agent-core.ts';
import { requireRun, requireWords } from './operator.ts';
import { type RunnerLease, unlessAlreadyRunning } from './runner-lease.ts';
import { logFault, logged } from '../system/log.ts';

const GOALS_AT_ONCE = 3;
/** The longest sleep, so that a changed clock or a machine that slept is soon noticed. */
const LOOK_AGAIN_MS = 60_000;
/** A fix such as signing in again happens outside the harness, so it is looked for now and then. */
const OWNER_RECHECK_MS = 300_000;
/** How much of an outage a terminal command waits out before it says to resume later. */
const FOREGROUND = { outages: 3, longestWaitMs: 30_000 };

interface GoalDeps {
  core: AgentCore;
  runtime: Runtime;
  lease: RunnerLease;
  learnSecrets(): Promise<void>;
}

/** Runs that the owner starts with a goal of their own. Whoever holds the lease works them. */
export class Goals {
  readonly #deps: GoalDeps;
  readonly #working = new Map<string, { result: Promise<RunResult>; stop: AbortController }>();
  /** The runs that are being cancelled, which `watch` must not start again. */
  readonly #cancelling = new Set<string>();
  readonly #outages = new Map<string, number>();

  constructor(deps: GoalDeps) {
    this.#deps = deps;
    deps.lease.commands.handle('goal.cancel', ({ runId }) => this.#cancel(runId));
  }

  /** Records the goal for the agent's runner to pick up. Returns the run's id. */
  async start(goal: string): Promise<string> {
    await this.#deps.learnSecrets().catch(logged('Reading the stored secrets'));
    const { core, runtime } = this.#deps;
    return core.store.database.transaction(() => {
      const { id } = runtime.create({ purpose: 'goal', goal: requireWords(goal, 'goal') });
      this.#makeDue(id);
      return id;
    });
  }

  /** Works a goal until it ends, waits or is suspended, here or through the process that runs the agent. */
  async run(goal: string, signal?: AbortSignal): Promise<RunResult> {
    return this.#follow(await this.start(goal), signal);
  }

  async resume(runId: string, signal?: AbortSignal): Promise<RunResult> {
    this.wake(runId);
    return this.#follow(runId, signal);
  }

  /** Asks the agent's runner to take up a waiting, suspended or stopped goal now. */
  wake(runId: string): void {
    const run = this.#requireOpenGoal(runId);
    this.#makeDue(run.id);
  }

  /** Replies to a waiting run. It changes nothing about autonomy, and wakes the run only if asked. */
  async answer(runId: string, message: string, { wake = false } = {}): Promise<JournalEvent> {
    await this.#deps.learnSecrets();
    const { store } = this.#deps.core;
    return store.database.transaction(() => {
      const run = requireRun(store, runId);
      if (run.status !== 'waiting') {
        throw new InputError(
          'not_waiting',
          `This run is ${run.status}. Only a waiting run takes a reply.`,
        );
      }
      const payload = { message: requireWords(message, 'reply') };
      store.inbox.clear(`question:${run.id}`);
      if (wake) this.#makeDue(run.id);
      return store.journal.append({
        ...run.subject,
        run: run.id,
        kind: 'human.message',
        source: 'human',
        payload,
      });
    });
  }

  /** Makes due the goals that an outage would hold for long. */
  endLongWaits(): void {
    const { store, clock } = this.#deps.core;
    for (const { id, suspension, dueAt } of store.runs.list({
      purpose: 'goal',
      statuses: ['running'],
    }))
      if (suspension?.kind === 'outage' && isLong({ from: clock.now(), until: dueAt ?? 0 }))
        store.runs.update(id, { dueAt: clock.now() });
  }

  /** Ends a goal for good, as failed. */
  async cancel(runId: string): Promise<void> {
    await this.#deps.lease.commands.send('goal.cancel', { runId: this.#requireOpenGoal(runId).id });
  }

  /** Works every goal as it falls due, until the signal aborts. The caller holds the lease. */
  async watch(signal: AbortSignal): Promise<void> {
    const { core } = this.#deps;
    const wakeup = new Wakeup(core.clock);
    let nudged = true;
    let isFirstLook = true;
    const unsubscribe = [
      core.store.onChange(wakeup.wake),
      core.onNudge(() => ((nudged = true), wakeup.wake())),
    ];
    try {
      while (!signal.aborted) {
        if (nudged && !isFirstLook) this.endLongWaits();
        const { nextAt } = this.#startDue(signal, nudged);
        nudged = isFirstLook = false;
        await wakeup.wait(Math.min(LOOK_AGAIN_MS, nextAt - core.clock.now()), signal);
      }
    } finally {
      for (const stop of unsubscribe) stop();
      for (const { stop } of this.#working.values()) stop.abort();
      await Promise.allSettled([...this.#working.values()].map(({ result }) => result));
    }
  }

  /** Works the goals that are due now, and no others. The caller holds the lease. */
  workDue(signal: AbortSignal): Promise<RunResult[]> {
    return Promise.all(this.#startDue(signal, true).started);
  }

  #startDue(
    signal: AbortSignal,
    nudged: boolean,
  ): { started: Promise<RunResult>[]; nextAt: number } {
    const { core } = this.#deps;
    const started: Promise<RunResult>[] = [];
    let nextAt = Infinity;
    if (core.isPaused()) return { started, nextAt };
    const open = core.store.runs.list({
      purpose: 'goal',
      statuses: ['running', 'waiting', 'limit_reached'],
    });
    for (const run of open.reverse()) {
      if (this.#cancelling.has(run.id)) continue;
      if (this.#working.has(run.id) || this.#working.size >= GOALS_AT_ONCE) continue;
      const dueAt = this.#dueAt(run, nudged);
      if (dueAt <= core.clock.now()) started.push(this.#work(run, signal));
      else nextAt = Math.min(nextAt, dueAt);
    }
    return { started, nextAt };
  }

  #dueAt(run: RunRecord, nudged: boolean): number {
    if (nudged && run.suspension?.kind === 'needs-owner') return 0;
    const now = this.#deps.core.clock.now();
    if (run.dueAt !== null || run.status !== 'running') return now + msUntilRunIsDue(run, now);
    // A crash or a quit interrupted it. One imported from the Python harness resumes only on request.
    const [latest] = this.#deps.core.store.journal.read({
      run: run.id,
      newestFirst: true,
      limit: 1,
    });
    return !latest || latest.marks.includes('imported') ? Infinity : 0;
  }

  #work(run: RunRecord, signal: AbortSignal | undefined): Promise<RunResult> {
    const underWay = this.#working.get(run.id);
    if (underWay) return underWay.result;
    const stop = new AbortController();
    const result = this.#wakeOnce(
      run,
      signal ? AbortSignal.any([signal, stop.signal]) : stop.signal,
    );
    this.#working.set(run.id, { result, stop });
    // A fault that is not the run's own, such as a full disk, leaves it due. It rests before the next try.
    void result
      .catch((error: unknown) => {
        logFault('Working on a goal', error);
        return systemClock.sleep(LOOK_AGAIN_MS, stop.signal).catch(() => undefined);
      })
      .then(() => this.#working.delete(run.id));
    return result;
  }

  async #wakeOnce(run: RunRecord, signal: AbortSignal): Promise<RunResult> {
    const { core, runtime } = this.#deps;
    const { inbox, runs } = core.store;
    const timerRang = this.#wokeByTimer(run.id);
    inbox.clear(`question:${run.id}`);
    const spec = {
      purpose: run.purpose,
      goal: run.goal,
      tools: [],
      agentTools: true,
      finish: { by: 'result' as const },
    };
    const result = await runtime.run(spec, {
      id: run.id,
      signal,
      cause: timerRang ? 'timer' : undefined,
    });

    const { suspension } = result;
    const outages = suspension?.kind === 'outage' ? (this.#outages.get(run.id) ?? 0) + 1 : 0;
    if (outages > 0) this.#outages.set(run.id, outages);
    else this.#outages.delete(run.id);
    if (suspension && suspension.kind !== 'stopped')
      runs.update(run.id, { dueAt: this.#retryAt(suspension, outages) });
    const question = result.status === 'waiting' ? this.#question(run.id) : undefined;
    if (question !== undefined) {
      inbox.raise({
        key: `question:${run.id}`,
        kind: 'question',
        title: `A question about “${oneLine(run.title, 60)}”`,
        body: question,
        needsOwner: true,
        runId: run.id,
      });
    }
    return result;
  }

  /** False when the run is woken ahead of its timer, or has had a reply since it set one. */
  #wokeByTimer(runId: string): boolean {
    const { store, clock } = this.#deps.core;
    const kinds = ['human.message', 'run.resumed', 'tool.result'] as const;
    for (const event of store.journal.read({ run: runId, kinds, newestFirst: true })) {
      if (event.kind !== 'tool.result') return false;
      const { name, output, is_error } = event.payload;
      if (name !== 'wake.set_timer' || is_error) continue;
      const timer = { from: Date.parse(event.time), until: Date.parse(String(output.wake_at)) };
      return timerLeftMs(timer, clock.now()) === 0;
    }
    return false;
  }

  /** What the run asked in its latest wake. */
  #question(runId: string): string | undefined {
    const [latest] = this.#deps.core.store.journal.read({
      run: runId,
      kinds: ['human.requested', 'run.resumed'],
      newestFirst: true,
      limit: 1,
    });
    return latest?.kind === 'human.requested' ? latest.payload.question : undefined;
  }

  #retryAt({ kind, retry_at }: Suspension, outages: number): number {
    const now = this.#deps.core.clock.now();
    if (retry_at) return Math.min(retry_at, now + LONGEST_NAMED_WAIT_MS);
    return now + (kind === 'outage' ? backOffMs(outages) : OWNER_RECHECK_MS);
  }

  async #follow(runId: string, signal: AbortSignal | undefined): Promise<RunResult> {
    const { core, lease } = this.#deps;
    const asked = requireRun(core.store, runId).dueAt;
    for (;;) {
      const run = requireRun(core.store, runId);
      const takenUp = run.dueAt !== asked && (run.status !== 'running' || run.suspension !== null);
      if (takenUp || signal?.aborted) return runResult(core.store, run);
      if (lease.holder() !== 'elsewhere') {
        const result = await lease
          .hold(() => this.#workThroughOutages(runId, signal))
          .catch(unlessAlreadyRunning);
        if (result) return result;
      } else if (core.isPaused()) {
        throw new InputError(
          'paused',
          `The agent is paused. Run ${runId} starts when you resume it.`,
        );
      }
      await systemClock.sleep(100);
    }
  }

  async #workThroughOutages(runId: string, signal: AbortSignal | undefined): Promise<RunResult> {
    const { store, clock } = this.#deps.core;
    for (let tries = 1; ; tries++) {
      const result = await this.#work(requireRun(store, runId), signal);
      const waitMs = (store.runs.get(runId)?.dueAt ?? Infinity) - clock.now();
      if (
        result.suspension?.kind !== 'outage' ||
        tries === FOREGROUND.outages ||
        waitMs > FOREGROUND.longestWaitMs
      )
        return result;
      await clock.sleep(Math.max(waitMs, 1), signal).catch(() => undefined);
    }
  }

  async #cancel(runId: string): Promise<void> {
    const { core, runtime } = this.#deps;
    this.#cancelling.add(runId);
    for (let working; (working = this.#working.get(runId)); await systemClock.sleep(1)) {
      working.stop.abort();
      await working.result.catch(() => undefined);
    }
    this.#cancelling.delete(runId);
    core.store.database.transaction(() => {
      runtime.abandon(runId, 'Cancelled by the owner');
      for (const { key, runId: about } of core.store.inbox.list())
        if (about === runId) core.store.inbox.clear(key);
    });
  }

  #requireOpenGoal(runId: string): RunRecord {
    const run = requireRun(this.#deps.core.store, runId);
    if (isFinished(run))
      throw new InputError('run_finished', `This run has already ${run.status}. Start a new one.`);
    if (run.purpose !== 'goal') {
      throw new InputError(
        'not_a_goal',
        'This run belongs to the worker, which resumes it by itself. Start the worker.',
      );
    }
    return run;
  }

  #makeDue(runId: string): void {
    const { store, clock } = this.#deps.core;
    store.runs.update(runId, { dueAt: clock.now() });
  }
}
