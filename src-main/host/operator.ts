import type { JournalEvent } from '../../src-shared/events/index.ts';
import { InputError } from '../../src-shared/failure.ts';
import type { JsonObject } from '../../src-shared/json.ts';
import type { RunRecord } from '../../src-shared/run.ts';
import { isFinished, observedMode } from '../runtime/run-result.ts';
import type { Storage } from '../runtime/storage.ts';

export function requireRun(store: Storage, runId: string): RunRecord {
  const run = store.runs.get(runId);
  if (run) return run;
  throw new InputError(
    'unknown_run',
    `This agent has no run ${runId}. Use the run_id that the run printed.`,
  );
}

export function requireWords(text: string, what: string): string {
  if (text.trim() === '')
    throw new InputError('blank_text', `The ${what} is blank. Write something first.`);
  return text;
}

/** The owner's side of a run. It is never offered to the model. */
export class Operator {
  readonly #store: Storage;
  readonly #learnSecrets: () => Promise<void>;

  constructor(store: Storage, learnSecrets: () => Promise<void>) {
    this.#store = store;
    this.#learnSecrets = learnSecrets;
  }

  observe(runId: string): JsonObject {
    const { id, goal, status, model, requestedMode } = requireRun(this.#store, runId);
    const events = this.#store.journal.read({ run: id });
    const identity = events.find((event) => event.kind === 'run.started')?.payload.agent;
    const { agent_id = null, agent_name, autonomy, ...rest } = identity ?? {};
    return {
      run: {
        id,
        goal,
        status,
        model,
        requested_mode: requestedMode,
        observed_mode: observedMode(this.#store, id),
        agent_id,
      },
      agent: identity
        ? { id: agent_id, name: agent_name, autonomy: String(autonomy).toLowerCase(), ...rest }
        : null,
      checkpoint: this.#store.runs.checkpoint(id).data,
      events: events.map(({ run_seq, kind, source, payload, time }) => ({
        run_id: id,
        sequence: run_seq,
        kind,
        source,
        payload,
        created_at: time,
      })),
    };
  }

  /** The model reads it on its next turn, or in its deal's next run. It cannot be taken back, and does not wake the run. */
  async message(runId: string, message: string): Promise<JournalEvent> {
    await this.#learnSecrets();
    return this.#store.database.transaction(() => {
      const run = requireRun(this.#store, runId);
      if (run.requestedMode === 'autonomous') {
        throw new InputError(
          'autonomous_run',
          'This run is Autonomous, so it takes no operator messages. Switch the agent to Supported for later runs.',
        );
      }
      if (isFinished(run))
        throw new InputError(
          'run_finished',
          `This run has ${run.status}, so nobody would read the message.`,
        );
      return this.#store.journal.append({
        ...run.subject,
        run: run.id,
        parentRun: run.parentRun,
        kind: 'operator.message',
        source: 'operator',
        payload: { message: requireWords(message, 'message') },
      });
    });
  }
}
