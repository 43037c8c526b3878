import { InputError, type Problem, toProblem } from '../../src-shared/failure.ts';
import type { JsonObject } from '../../src-shared/json.ts';
import { refuseIfRetired } from '../core/retirement.ts';
import type { RunnerCommands } from '../core/runner-commands.ts';
import { systemClock } from '../system/clock.ts';
import type { Storage } from '../runtime/storage.ts';
import { type Lease, takeLease, tryLease } from '../store/lease.ts';
import { logged } from '../system/log.ts';

type Handler = (args: JsonObject) => Promise<unknown>;
type Reply = { result: unknown } | { problem: Problem };

/** What else may be running the same agent. Each check throws if it is. */
interface OtherRunners {
  /** The Python harness takes no lease. */
  refusePython(): Promise<void>;
  /** A copy of the folder has a lease of its own. */
  claimIdentity(): Promise<Lease | undefined>;
}

const LOOK_AGAIN_MS = 100;

/** This process's hold on an agent's lease, and the commands that only its holder may carry out. */
export class RunnerLease {
  /** The built-in commands, typed. `handle` and `send` take any name, for those of programs. */
  readonly commands = this as RunnerCommands;
  readonly #store: Storage;
  readonly #dataDirectory: string;
  readonly #others: OtherRunners;
  readonly #handlers = new Map<string, Handler>();
  readonly #underWay = new Map<number, Promise<void>>();
  #taking: Promise<void> | undefined;
  #held: Lease | undefined;
  #stopListening: (() => void) | undefined;
  #users = 0;

  constructor(store: Storage, dataDirectory: string, others: OtherRunners) {
    this.#store = store;
    this.#dataDirectory = dataDirectory;
    this.#others = others;
  }

  holder(): 'here' | 'elsewhere' | 'none' {
    if (this.#held) return 'here';
    const probe = tryLease(this.#dataDirectory);
    probe?.release();
    return probe ? 'none' : 'elsewhere';
  }

  /** Holds the lease for as long as `work` lasts. Uses within one process share it. */
  async hold<Result>(work: () => Promise<Result>): Promise<Result> {
    this.#users += 1;
    try {
      if (!this.#held)
        await (this.#taking ??= this.#take().finally(() => (this.#taking = undefined)));
      return await work();
    } finally {
      while (this.#users === 1 && this.#underWay.size > 0)
        await Promise.all(this.#underWay.values());
      this.#users -= 1;
      if (this.#users === 0) this.#release();
    }
  }

  handle(name: string, handler: Handler): void {
    this.#handlers.set(name, handler);
  }

  /** The command is stored first, so it is carried out even if the sender exits before the reply. */
  async send<Result>(name: string, args: JsonObject = {}): Promise<Result> {
    const { database } = this.#store;
    const insert = 'INSERT INTO commands (name, args) VALUES (?, ?) RETURNING id';
    const id =
      database.transaction(() => database.get<{ id: number }>(insert, name, JSON.stringify(args)))
        ?.id ?? 0;
    try {
      for (;;) {
        if (this.holder() === 'elsewhere') await systemClock.sleep(LOOK_AGAIN_MS);
        else await this.hold(() => this.#carryOut()).catch(unlessAlreadyRunning);
        const row = database.get<{ reply: string | null }>(
          'SELECT reply FROM commands WHERE id = ?',
          id,
        );
        if (!row?.reply) continue;
        const reply = JSON.parse(row.reply) as Reply;
        if ('problem' in reply) throw new InputError(reply.problem.code, reply.problem.message);
        return reply.result as Result;
      }
    } finally {
      database.run('DELETE FROM commands WHERE id = ?', id);
    }
  }

  async #take(): Promise<void> {
    refuseIfRetired(this.#store.state);
    await this.#others.refusePython();
    const own = await takeLease(this.#dataDirectory);
    if (!own) {
      const message =
        'Another process is running this agent: the app, a service or another terminal. Stop that one first; `toll-harness status` shows what it is doing.';
      throw new InputError('already_running', message);
    }
    const identity = await this.#others.claimIdentity().catch((error: unknown) => {
      own.release();
      throw error;
    });
    this.#held = { release: () => [identity, own].forEach((lease) => lease?.release()) };
    // A reply that could not be stored leaves its row open, and the sender sees the same fault.
    const carryOut = (): void => void this.#carryOut().catch(logged('Answering another process'));
    this.#stopListening = this.#store.onChange(carryOut);
    carryOut();
  }

  #release(): void {
    this.#stopListening?.();
    this.#held?.release();
    this.#held = this.#stopListening = undefined;
  }

  async #carryOut(): Promise<void> {
    const open = 'SELECT id, name, args FROM commands WHERE reply IS NULL ORDER BY id';
    for (const { id, name, args } of this.#store.database.all<{
      id: number;
      name: string;
      args: string;
    }>(open)) {
      if (this.#underWay.has(id)) continue;
      const work = this.#reply(name, JSON.parse(args) as JsonObject)
        .then((reply) => {
          const json = JSON.stringify(this.#store.redactor.scrub(reply));
          this.#store.database.run('UPDATE commands SET reply = ? WHERE id = ?', json, id);
        })
        .finally(() => this.#underWay.delete(id));
      this.#underWay.set(id, work);
    }
    await Promise.all(this.#underWay.values());
  }

  async #reply(name: string, args: JsonObject): Promise<Reply> {
    try {
      const handler = this.#handlers.get(name);
      if (!handler)
        throw new InputError(
          'unknown_command',
          `The process that runs this agent is too old for "${name}". Restart it.`,
        );
      return { result: (await handler(args)) ?? null };
    } catch (error) {
      return { problem: toProblem(error) };
    }
  }
}

export function unlessAlreadyRunning(error: unknown): undefined {
  if (error instanceof InputError && error.code === 'already_running') return undefined;
  throw error;
}
