import { Failure } from '../../../src-shared/failure.ts';
import type { JsonObject } from '../../../src-shared/json.ts';
import type { RunRecord, RunResult, Suspension } from '../../../src-shared/run.ts';
import type { Outbox, Write, WriteReply } from '../../bench/outbox.ts';
import type { Clock } from '../../system/clock.ts';
import { sha256 } from '../../runtime/event-hash.ts';
import { msUntilRunIsDue, runResult } from '../../runtime/run-result.ts';
import type { RunSpec } from '../../runtime/run-spec.ts';
import type { Runner } from '../../runtime/runner.ts';
import type { Storage } from '../../runtime/storage.ts';
import { DispatchMemos } from './dispatch-memos.ts';
import { type DispatchRow, subjectOf } from './dispatch-rows.ts';
import { folderOf } from './folders.ts';
import type { LoopGuard } from './loop-guard.ts';
import type { Dispatch, Work } from '../work.ts';

export interface DispatchDeps {
  store: Storage;
  clock: Clock;
  runner: Runner;
  outbox: Outbox;
  guard: LoopGuard;
}

/** Unwinds `perform` when one of its runs is suspended or has chosen to wait. */
export class RunStopped extends Failure {
  readonly runId: string;
  readonly suspension: Suspension | undefined;

  constructor(runId: string, suspension?: Suspension) {
    super(
      suspension?.kind === 'needs-owner' ? 'needs-owner' : 'outage',
      suspension?.code ?? 'waiting',
      suspension?.message ?? 'The run chose to wait.',
      { retryAt: suspension?.retry_at, scope: suspension?.scope ?? 'run' },
    );
    this.runId = runId;
    this.suspension = suspension;
  }
}

/** One pass over a dispatch, which replays what earlier passes stored. */
export class OpenDispatch implements Dispatch {
  readonly id: string;
  readonly work: Work;
  readonly attempt: number;
  readonly signal: AbortSignal;
  readonly folder: string;
  readonly lastRefusal: JsonObject | undefined;
  readonly #deps: DispatchDeps;
  readonly #memos: DispatchMemos;
  #wakeCause: string | undefined;

  constructor(row: DispatchRow, deps: DispatchDeps, signal: AbortSignal) {
    this.id = row.id;
    this.work = row.work;
    this.attempt = row.attempt;
    this.signal = signal;
    this.folder = folderOf(row);
    this.#deps = deps;
    this.#memos = new DispatchMemos(deps.store.database, row.id);
    this.#wakeCause = row.stop?.kind === 'waiting' ? row.stop.wakeCause : undefined;
    const refusal = deps.guard.tries(row.work)?.refusal;
    this.lastRefusal = refusal ? (JSON.parse(refusal) as JsonObject) : undefined;
  }

  rememberRefusal(refusal: JsonObject): void {
    this.#deps.guard.noteRefusal(this.work, refusal);
  }

  async once<Value>(label: string, produce: () => Value | Promise<Value>): Promise<Value> {
    if (!this.#memos.has(label)) {
      this.signal.throwIfAborted();
      this.keep(label, await produce());
    }
    // The first pass gets the stored form too, so that a replay cannot differ from it.
    return this.kept(label) as Value;
  }

  keep(label: string, value: unknown): void {
    this.#memos.keep(label, value);
  }

  kept<Value>(label: string): Value | undefined {
    return this.#memos.kept(label);
  }

  async run(label: string, spec: RunSpec): Promise<RunResult> {
    const { store, runner, guard } = this.#deps;
    const id = sha256(`${this.id}:${label}`).slice(0, 32);
    const record = store.runs.get(id);
    // The runner would give a run that reached its limit a fresh allowance.
    if (record?.status === 'limit_reached') return runResult(store, record);
    const cause = record?.status === 'waiting' ? this.#causeToWake(record) : undefined;
    this.signal.throwIfAborted();
    const result = await runner.run(
      {
        folder: this.folder,
        isBid: this.work.isBid,
        ...spec,
        subject: { ...subjectOf(this), ...spec.subject },
      },
      { id, cause, signal: this.signal },
    );
    const outOfMoves = result.status === 'waiting' && guard.countWait(this.work);
    if (outOfMoves) throw new Failure('attempt', 'out_of_moves', outOfMoves);
    if (result.suspension || result.status === 'waiting')
      throw new RunStopped(id, result.suspension);
    return result;
  }

  write(label: string, write: Write): Promise<WriteReply> {
    const place = { origin: this.#origin(label), lane: this.work.lane, subject: subjectOf(this) };
    return this.#deps.outbox.send({ ...write, ...place }, this.signal);
  }

  hasWritten(label: string): boolean {
    return this.#deps.outbox.has(this.#origin(label));
  }

  #origin(label: string): string {
    return `${this.id}:${label}`;
  }

  #causeToWake(record: RunRecord): string {
    const isDue = msUntilRunIsDue(record, this.#deps.clock.now()) === 0;
    const cause = this.#wakeCause ?? (isDue ? 'timer' : undefined);
    this.#wakeCause = undefined;
    if (cause === undefined) throw new RunStopped(record.id);
    return cause;
  }
}
