import { resolve } from 'node:path';
import { z } from 'zod';
import type { Approval } from '../../src-shared/controls.ts';
import type { JournalEvent } from '../../src-shared/events/index.ts';
import { Failure, InputError } from '../../src-shared/failure.ts';
import type { JsonObject } from '../../src-shared/json.ts';
import { Approvals } from '../controls/approvals.ts';
import { Refusal } from '../controls/decision.ts';
import { escapeBraces } from '../controls/inject-context.ts';
import { ActiveRun } from '../runtime/active-run.ts';
import {
  type Capability,
  defineCapability,
  type ToolContext,
  type ToolOutcome,
} from '../runtime/capability.ts';
import { systemClock } from '../system/clock.ts';
import { sha256 } from '../runtime/event-hash.ts';
import { newRunId, type Runtime } from '../runtime/runtime.ts';
import type { Storage } from '../runtime/storage.ts';
import { type AgentStore, openAgentStore, openPassingStore } from '../store/agent-store.ts';
import { takeLease } from '../store/lease.ts';
import { Operator, requireRun } from '../host/operator.ts';
import { learnEnvironmentSecrets } from '../core/secrets.ts';
import {
  type AgentOptions,
  type AgentResult,
  checkOptions,
  REACHES,
  runtimeFor,
  specFor,
  toolsBehind,
  withOutput,
} from './agent-options.ts';
import { checkedObjectSchema, checkedToolName } from './define-tool.ts';
import { followRun } from './event-stream.ts';

export interface AgentRunOptions {
  /** Values for tools and controls. The model sees one only where it is injected. */
  context?: JsonObject;
  /** Aborting stops the run, which `resume` can take up again. */
  signal?: AbortSignal;
  /** Naming a run makes a repeated call continue it, or return its result, rather than start anew. */
  id?: string;
}

export interface RunStream<Output> extends AsyncIterable<JournalEvent> {
  readonly id: string;
  readonly result: Promise<AgentResult<Output>>;
  cancel(): void;
}

export interface AgentToolOptions {
  name?: string;
  description: string;
  /** The sub-agent gets these arguments as its prompt. Defaults to one `task` string. */
  input?: z.ZodType<JsonObject>;
}

/** An agent made in code. It runs on the loop, journal and controls that the app runs on. */
export class DefinedAgent<Output = string> implements AsyncDisposable {
  readonly #options: AgentOptions<Output>;
  /** A sub-agent works in its parent's journal, so there is a runtime for each that it has met. */
  readonly #runtimes = new WeakMap<Storage, Runtime>();
  readonly #running = new Map<Promise<unknown>, AbortController>();
  #store: Promise<AgentStore> | undefined;

  constructor(options: AgentOptions<Output>) {
    checkOptions(options);
    this.#options = options;
  }

  /** Its journal, runs, spend and inbox. */
  storage(): Promise<Storage> {
    return (this.#store ??= this.#openStore().catch((error: unknown) => {
      this.#store = undefined;
      throw error;
    }));
  }

  /** Failures are in the result: look at `status`, then `suspension` or `result.reason`. */
  run(prompt: string, options: AgentRunOptions = {}): Promise<AgentResult<Output>> {
    return this.stream(prompt, options).result;
  }

  /** Takes up a suspended or stopped run at its first unfinished call. Context is not stored: pass it again. */
  async resume(
    runId: string,
    options: Omit<AgentRunOptions, 'id'> = {},
  ): Promise<AgentResult<Output>> {
    return this.run(requireRun(await this.storage(), runId).goal, { ...options, id: runId });
  }

  /** Starts a run, and yields its events and its sub-agents' as they are recorded. */
  stream(
    prompt: string,
    { context, signal, id = newRunId() }: AgentRunOptions = {},
  ): RunStream<Output> {
    const stop = new AbortController();
    const finished = new AbortController();
    const begun = this.storage().then((storage) => ({
      storage,
      afterSeq: storage.journal.head().seq,
    }));
    const result = begun
      .then(({ storage }) =>
        this.#runtime(storage).run(specFor(this.#options, prompt, context), {
          id,
          signal: signal ? AbortSignal.any([signal, stop.signal]) : stop.signal,
        }),
      )
      .then((run) => withOutput(this.#options, run));
    const settled = (): void => {
      finished.abort();
      this.#running.delete(result);
    };
    this.#running.set(result, stop);
    result.then(settled, settled);
    return {
      id,
      result,
      cancel: () => stop.abort(),
      async *[Symbol.asyncIterator]() {
        const { storage, afterSeq } = await begun;
        yield* followRun(storage, id, afterSeq, finished.signal);
      },
    };
  }

  /** This agent as another's tool: a fresh conversation, nested in the caller's timeline and on its budgets. */
  asTool({ name = this.#options.name, description, input }: AgentToolOptions): Capability {
    const { tools = [], injectContext } = this.#options;
    if (input) checkedObjectSchema(`The input of ${name}`, input);
    const tool = defineCapability({
      name: checkedToolName(name),
      description,
      reach: REACHES.find((reach) => tools.some((tool) => tool.reach === reach)) ?? 'read-only',
      // Called again, it resumes the same sub-run, which repeats no effect of its own.
      repeatable: true,
      input: input ?? z.strictObject({ task: z.string() }),
      execute: (args, context) => {
        const task = input ? JSON.stringify(args) : String(args.task);
        return this.#runFor(context, injectContext ? escapeBraces(task) : task);
      },
    });
    toolsBehind.set(tool, tools);
    return tool;
  }

  async approvals(): Promise<Approval[]> {
    return new Approvals(await this.storage()).pending();
  }

  /** Answers a call that a tool policy asked about. `resume` the run afterwards. */
  async decide(approvalId: string, approved: boolean, comment?: string): Promise<void> {
    new Approvals(await this.storage()).decide(approvalId, approved, comment);
  }

  /** An operator message, which a Supported run's model reads on its next turn. */
  async message(runId: string, text: string): Promise<void> {
    await new Operator(await this.storage(), () => Promise.resolve()).message(runId, text);
  }

  /** Stops what is running, resumable, and closes the journal. */
  async close(): Promise<void> {
    for (const stop of this.#running.values()) stop.abort();
    await Promise.allSettled(this.#running.keys());
    const store = await this.#store?.catch(() => undefined);
    this.#store = undefined;
    store?.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  async #runFor(
    { run: parent, effectKey, signal }: ToolContext,
    goal: string,
  ): Promise<ToolOutcome> {
    if (!(parent instanceof ActiveRun))
      throw new InputError('no_parent', 'An agent works as a tool only inside a run.');
    const spec = {
      ...specFor(this.#options, goal),
      purpose: 'subagent' as const,
      title: this.#options.name,
      parent,
    };
    const runtime = this.#runtime(parent.deps.storage);
    const id = sha256(effectKey).slice(0, 32);
    const running = runtime.run(spec, { id, signal });
    // The caller does not wait for a call that it cut off. One that timed out is never resumed.
    parent.onWakeEnd(id, async () => {
      const { suspension } = await running;
      if (suspension && signal.reason instanceof Refusal)
        runtime.abandon(id, signal.reason.message);
    });
    const run = await running;
    signal.throwIfAborted();
    if (run.suspension) {
      const { kind, code, message, scope, retry_at: retryAt } = run.suspension;
      throw new Failure(kind === 'needs-owner' ? kind : 'outage', code, message, {
        scope,
        retryAt,
      });
    }
    return { output: run.result ?? {}, isError: run.status !== 'completed' };
  }

  #runtime(storage: Storage): Runtime {
    const runtime = this.#runtimes.get(storage) ?? runtimeFor(this.#options, storage);
    this.#runtimes.set(storage, runtime);
    return runtime;
  }

  async #openStore(): Promise<AgentStore> {
    const { directory, clock = systemClock } = this.#options;
    const store = directory
      ? await openAgentStore(resolve(directory), { clock })
      : openPassingStore({ clock });
    learnEnvironmentSecrets(process.env, store.redactor);
    if (!directory) return store;
    const lease = await takeLease(resolve(directory));
    if (!lease) {
      store.close();
      throw new InputError(
        'already_running',
        `Another agent is using ${directory}. Close it, or give this one a folder of its own.`,
      );
    }
    return {
      ...store,
      close() {
        store.close();
        lease.release();
      },
    };
  }
}

export function defineAgent<Output = string>(options: AgentOptions<Output>): DefinedAgent<Output> {
  return new DefinedAgent(options);
}
