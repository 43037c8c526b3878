// A rehearsal spends money for minutes, so it belongs to the home and not to the window that began it.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Rehearsal, RehearsalWants } from '../../src-shared/audit-evaluation.ts';
import { codeOf, InputError, toProblem } from '../../src-shared/failure.ts';
import type { Progress } from '../../src-shared/ipc/bridge.ts';
import type { PastRehearsal, RehearsalStatus } from '../../src-shared/ipc/rehearsal.ts';
import { list, parseJson } from '../../src-shared/json.ts';
import type { Harness } from '../host/harness.ts';
import { writeAtomically } from '../system/atomic-write.ts';
import { isoTime } from '../system/clock.ts';

const MOST_KEPT = 20;

interface Running {
  agentIds: string[];
  progress: Progress;
  stopper: AbortController;
  ended: Promise<unknown>;
}

export class Rehearsals {
  readonly #harness: Harness;
  readonly #changed: () => void;
  #running: Running | undefined;
  #problem: RehearsalStatus['problem'] = null;

  constructor(harness: Harness, changed: () => void) {
    this.#harness = harness;
    this.#changed = changed;
  }

  async status(): Promise<RehearsalStatus> {
    const past = await this.#past();
    const { agentIds, progress } = this.#running ?? {};
    return {
      running: agentIds && progress ? { agentIds, progress } : null,
      problem: this.#problem,
      past,
    };
  }

  /** Throws at once if one is running. What has been worked is kept after each want. */
  start(
    agentIds: string[],
    wants: RehearsalWants,
    onProgress?: (progress: Progress) => void,
  ): Promise<Rehearsal> {
    if (this.#running)
      throw new InputError(
        'rehearsal_running',
        'A rehearsal is running. Wait for it, or cancel it.',
      );
    const stopper = new AbortController();
    const report = (progress: Progress): void => {
      if (this.#running) this.#running.progress = progress;
      onProgress?.(progress);
      this.#changed();
    };
    const result = this.#rehearse(agentIds, wants, stopper.signal, report);
    const ended = result
      .catch((error: unknown) => (this.#problem = stopper.signal.aborted ? null : toProblem(error)))
      .finally(() => {
        this.#running = undefined;
        this.#changed();
      });
    this.#running = { agentIds, progress: { label: 'Starting…' }, stopper, ended };
    this.#problem = null;
    this.#changed();
    return result;
  }

  /** Resolves when nothing more is being spent. */
  async cancel(): Promise<void> {
    this.#running?.stopper.abort();
    await this.#running?.ended;
  }

  async #rehearse(
    agentIds: string[],
    wants: RehearsalWants,
    signal: AbortSignal,
    onProgress: (progress: Progress) => void,
  ): Promise<Rehearsal> {
    const agents = await Promise.all(agentIds.map((id) => this.#harness.agent(id)));
    const earlier = (await this.#past()).slice(0, MOST_KEPT - 1);
    const startedAt = isoTime(this.#harness.machine.clock.now());
    const onResult = (rehearsal: Rehearsal): Promise<void> =>
      writeAtomically(this.#file, JSON.stringify([{ startedAt, rehearsal }, ...earlier]));
    const { rehearse } = await import('../rehearsal/index.ts');
    return rehearse(agents, { wants, signal, onProgress, onResult });
  }

  get #file(): string {
    return join(this.#harness.machine.home, 'rehearsals.json');
  }

  async #past(): Promise<PastRehearsal[]> {
    try {
      return list(parseJson(await readFile(this.#file, 'utf8'))) as PastRehearsal[];
    } catch (error) {
      if (codeOf(error) === 'ENOENT') return [];
      throw error;
    }
  }
}
