import { randomBytes } from 'node:crypto';
import { codeOf, Failure, InputError, messageOf, suspends } from '../../src-shared/failure.ts';
import type { RunRecord, RunResult, Suspension } from '../../src-shared/run.ts';
import { ActiveRun, type RunSettings } from './active-run.ts';
import type { Ending } from './capability.ts';
import { type Clock, isoTime } from '../system/clock.ts';
import {
  type Controls,
  inheritedControls,
  joinControls,
  type RunCall,
  through,
} from './control.ts';
import type { Fallbacks } from './fallbacks.ts';
import { workWake } from './loop.ts';
import { ModelFault } from './metering.ts';
import { type Rail, REFUSED } from './rail.ts';
import { isFinished, observedMode, runResult } from './run-result.ts';
import type { RunSpec } from './run-spec.ts';
import type { Runner, RunOptions } from './runner.ts';
import type { RunChange, Storage } from './storage.ts';

export interface RuntimeOptions {
  storage: Storage;
  clock: Clock;
  /** These are asked at each wake, so that changed settings apply from the next one. */
  rail(): Rail | Promise<Rail>;
  fallbacks?(): Fallbacks | undefined | Promise<Fallbacks | undefined>;
  settings(): RunSettings;
  controls?(spec: RunSpec): Controls | Promise<Controls>;
  /** Adds what every run of this agent gets. */
  prepare?(spec: RunSpec): RunSpec | Promise<RunSpec>;
}

export type NewRun = Pick<
  RunSpec,
  'purpose' | 'title' | 'goal' | 'subject' | 'folder' | 'parent' | 'operatorMessages'
>;

const TITLE_LENGTH = 80;

const STOPPED: Suspension = {
  kind: 'stopped',
  code: 'stopped',
  message: 'The run was stopped. It can go on from where it was.',
  scope: 'run',
};

export function newRunId(): string {
  return randomBytes(16).toString('hex');
}

function suspensionOf({ kind, code, message, scope, retryAt }: Failure): Suspension {
  return {
    kind: kind === 'outage' ? kind : 'needs-owner',
    code,
    message,
    scope,
    retry_at: retryAt,
  };
}

function failedBy(error: unknown): Ending {
  const result =
    error instanceof ModelFault && error.code !== REFUSED.content
      ? { reason: 'Model invocation failed', error: error.message }
      : { reason: messageOf(error), error: codeOf(error) ?? 'unexpected' };
  return { status: 'failed', result };
}

/** Starts, resumes and settles runs. What happens inside a wake is `workWake`. */
export class Runtime implements Runner {
  readonly #options: RuntimeOptions;
  readonly #active = new Map<string, Promise<RunResult>>();
  /** Wakes whose last writes the database refused. A paid reply waits here, not to be bought twice. */
  readonly #unsaved = new Map<string, ActiveRun>();

  constructor(options: RuntimeOptions) {
    this.#options = options;
  }

  get activeRuns(): string[] {
    return [...this.#active.keys()];
  }

  /** Records a run that `run` will work later, in this process or another. */
  create(spec: NewRun, id = newRunId()): RunRecord {
    const { storage, clock } = this.#options;
    const { mode, model, identity } = this.#options.settings();
    const { purpose, parent } = spec;
    const goal = storage.redactor.scrub(spec.goal);
    const title = storage.redactor
      .redact(spec.title ?? goal)
      .trim()
      .slice(0, TITLE_LENGTH)
      .toWellFormed();
    const subject = spec.subject ?? parent?.subject ?? {};
    const now = isoTime(clock.now());
    const record: RunRecord = {
      id,
      purpose,
      title,
      goal,
      status: 'running',
      requestedMode: parent?.mode ?? mode,
      model,
      subject,
      parentRun: parent?.id ?? null,
      folder: spec.folder ?? id,
      result: null,
      usage: null,
      iterations: 0,
      suspension: null,
      dueAt: null,
      timerNote: null,
      createdAt: now,
      updatedAt: now,
    };
    storage.database.transaction(() => {
      storage.runs.create(record);
      const payload = {
        goal,
        purpose,
        title,
        requested_mode: record.requestedMode,
        model,
        agent: identity,
      };
      const about = { ...subject, run: id, parentRun: record.parentRun };
      storage.journal.append({ ...about, kind: 'run.started', payload });
      if (record.requestedMode === 'supported')
        for (const payload of spec.operatorMessages ?? [])
          storage.journal.append({
            ...about,
            kind: 'operator.message',
            source: 'operator',
            payload,
          });
    });
    return record;
  }

  run(spec: RunSpec, options: RunOptions = {}): Promise<RunResult> {
    const { id = newRunId() } = options;
    let running = this.#active.get(id);
    if (!running) {
      running = this.#wake(id, spec, options).finally(() => this.#active.delete(id));
      this.#active.set(id, running);
    }
    return running;
  }

  abandon(id: string, reason: string): void {
    const { storage } = this.#options;
    storage.database.transaction(() => {
      const record = storage.runs.get(id);
      if (!record || isFinished(record)) return;
      const { usage } = runResult(storage, record);
      const observed_mode = observedMode(storage, id, true);
      const ended = { status: 'failed' as const, result: { reason } };
      const about = { ...record.subject, run: id, parentRun: record.parentRun };
      storage.journal.append({
        ...about,
        kind: 'run.finished',
        payload: { ...ended, usage, observed_mode },
      });
      storage.runs.update(id, { ...ended, suspension: null, dueAt: null });
      storage.runs.clearWake(id);
    });
  }

  async #wake(id: string, spec: RunSpec, options: RunOptions): Promise<RunResult> {
    const { storage } = this.#options;
    const { signal = new AbortController().signal, cause } = options;
    this.#unsaved.get(id)?.commit();
    this.#unsaved.delete(id);
    const record = storage.runs.get(id) ?? this.create(spec, id);
    if (isFinished(record)) return runResult(storage, record);

    let run: ActiveRun;
    try {
      run = await this.#activate(record, spec);
    } catch (error) {
      // A rail or a tool that cannot be set up is the owner's to mend, and no fault of this run.
      if (!(error instanceof Failure || error instanceof InputError)) throw error;
      const suspension = suspensionOf(
        suspends(error) ? error : new Failure('needs-owner', error.code, error.message),
      );
      if (record.status === 'running') storage.runs.update(id, { suspension });
      return runResult(storage, { ...record, status: 'running', suspension });
    }

    const entriesBefore = run.wake.entries;
    let change: RunChange;
    try {
      this.#announce(run, record, cause);
      const call: RunCall = { boundary: 'run', run, goal: spec.goal, signal };
      change = this.#end(
        run,
        await through(run.deps.controls.run, call, (inner) => workWake(run, inner)),
      );
    } catch (error) {
      const suspension = signal.aborted
        ? STOPPED
        : suspends(error)
          ? suspensionOf(error)
          : undefined;
      const isNews =
        suspension?.code !== record.suspension?.code || run.wake.entries > entriesBefore;
      if (suspension && isNews) run.note('run.suspended', suspension);
      change = suspension ? { status: 'running', suspension } : this.#end(run, failedBy(error));
    }
    try {
      return runResult(storage, { ...record, result: null, ...this.#save(run, change) });
    } finally {
      await run.cleanUp();
    }
  }

  async #activate(record: RunRecord, given: RunSpec): Promise<ActiveRun> {
    const options = this.#options;
    const spec = (await options.prepare?.(given)) ?? given;
    const inherited =
      spec.parent instanceof ActiveRun ? inheritedControls(spec.parent.deps.controls) : undefined;
    return new ActiveRun(record, spec, {
      storage: options.storage,
      clock: options.clock,
      rail: await options.rail(),
      fallbacks: await options.fallbacks?.(),
      settings: options.settings(),
      controls: joinControls(inherited, spec.controls, await options.controls?.(spec)),
    });
  }

  #announce(run: ActiveRun, record: RunRecord, cause: string | undefined): void {
    if (record.status !== 'running') {
      run.note('run.resumed', {
        cause,
        note: cause === 'timer' ? (record.timerNote ?? undefined) : undefined,
      });
    } else if (run.wake.entries > 0 && !record.suspension) {
      run.note('run.resumed', { cause: 'crash' });
    }
    const change = {
      status: 'running',
      result: null,
      suspension: null,
      dueAt: null,
      timerNote: null,
    } as const;
    run.queue(() => this.#options.storage.runs.update(run.id, change));
  }

  #end(run: ActiveRun, ending: Ending): RunChange {
    const { storage } = this.#options;
    const { status } = ending;
    const timer = ending.status === 'waiting' ? ending.timer : undefined;
    const result = ending.status === 'waiting' ? { status } : storage.redactor.scrub(ending.result);
    run.note(status === 'waiting' ? 'run.waiting' : 'run.finished', () => ({
      status,
      result,
      usage: run.wake.usage,
      observed_mode: observedMode(storage, run.id, status !== 'waiting'),
    }));
    run.queue(() => storage.runs.clearWake(run.id));
    return {
      status,
      result,
      suspension: null,
      dueAt: timer?.at ?? null,
      timerNote: timer?.note ?? null,
    };
  }

  #save(run: ActiveRun, outcome: RunChange): RunChange {
    const change = { ...outcome, usage: run.wake.usage, iterations: run.wake.iterations };
    run.queue(() => this.#options.storage.runs.update(run.id, change));
    try {
      run.commit();
      return change;
    } catch (error) {
      if (!suspends(error)) throw error;
      this.#unsaved.set(run.id, run);
      return { ...change, status: 'running', result: null, suspension: suspensionOf(error) };
    }
  }
}
