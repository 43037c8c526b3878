import { isObject } from '../../src-shared/json.ts';
import type { Message, ModelRequest, ToolCall } from '../../src-shared/model.ts';
import type { ActiveRun } from './active-run.ts';
import { type ModelCall, through } from './control.ts';
import { enterUnanswered, meteredCall } from './metering.ts';
import { pictureFilesOf } from './pictures.ts';
import { systemText } from './prompts/loop.ts';
import type { ModelReply } from './rail.ts';
import type { Finish } from './run-spec.ts';
import type { Toolset } from './toolset.ts';
import { newCallId, taggedCalls, writtenCalls } from './written-calls.ts';

const EXPECTS: Record<Finish['by'], ModelRequest['expects']> = {
  result: 'tool-call',
  tool: 'tool-call',
  answer: 'object',
  text: 'text',
};

/** A request, and whatever shows that its call has ended. */
const CALL_KINDS = [
  'model.request',
  'model.response',
  'model.unanswered',
  'model.error',
  'run.suspended',
] as const;

function withoutThinking({ role, content }: Message): Message {
  return { role, content };
}

/** Asks the model for its next reply, through the model controls, and records both sides. */
export class ModelTurns {
  readonly #run: ActiveRun;
  readonly #tools: Toolset;
  readonly #system: string;
  /** Hashes of the parts that every request of this wake shares. */
  readonly #storedParts = new Map<unknown, string>();
  readonly #callIds = new Set<string>();
  #requestSeq = 0;
  #railReply: ModelReply | undefined;

  constructor(run: ActiveRun, tools: Toolset) {
    this.#run = run;
    this.#tools = tools;
    this.#system = run.deps.storage.redactor.scrub(systemText(run.spec.finish.by, run.spec.system));
    for (const block of run.wake.transcript.messages.flatMap(({ content }) => content)) {
      if (block.type === 'tool_call') this.#callIds.add(block.id);
    }
  }

  /** The size of what every request holds besides the conversation. */
  get fixedCharacters(): number {
    return this.#system.length + JSON.stringify(this.#tools.definitions).length;
  }

  readonly #promptCharacters = (): number =>
    this.fixedCharacters + this.#run.wake.transcript.characters;

  /** Enters the call that was in flight when the last process to work this wake died. */
  async enterInterruptedCall(): Promise<void> {
    const run = this.#run;
    const query = { run: run.id, kinds: CALL_KINDS, newestFirst: true, limit: 1 };
    const [last] = run.deps.storage.journal.read(query);
    if (last?.kind === 'model.request')
      await enterUnanswered(run, { promptCharacters: this.#promptCharacters, waitedMs: 0 });
  }

  async take(signal: AbortSignal): Promise<void> {
    const run = this.#run;
    const request: ModelRequest = {
      system: this.#system,
      messages: run.wake.transcript.messages.slice(),
      tools: this.#tools.within(run.deps.rail.mostTools, run.deps.storage.inbox),
      expects: EXPECTS[run.spec.finish.by],
      ...pictureFilesOf(run.deps.storage.artifacts, run.wake.transcript),
    };
    const call: ModelCall = { boundary: 'model', run, request, signal };
    const controlled = await through(run.deps.controls.model, call, (inner) =>
      this.#invoke(inner, inner.request.messages !== request.messages),
    );
    const reply = this.#understand(controlled);
    const { text, toolCalls: calls, usage, cutOff = false, thinking, promptTokens } = reply;
    const logged = calls.map((each) => this.#tools.logged(each));
    if (text !== this.#railReply?.text || calls !== this.#railReply.toolCalls) {
      run.note('model.amended', { text, tool_calls: logged });
    }
    run.advance({
      type: 'reply',
      text,
      calls,
      cutOff,
      usage,
      requestSeq: this.#requestSeq,
      thinking,
      fallback: run.fallback?.id,
      promptTokens,
      resultsWhole: true,
    });
    for (const { id, name, arguments: args } of logged) {
      run.note('tool.called', { call_id: id, name, arguments: args }, 'intelligence');
    }
    run.commit();
  }

  async #invoke({ request, signal }: ModelCall, rewritten: boolean): Promise<ModelReply> {
    const run = this.#run;
    signal.throwIfAborted();
    this.#recordRequest(request, rewritten);
    const { reply: raw, meter } = await meteredCall(
      run,
      (inner) => run.deps.rail.invoke(request, inner),
      signal,
      this.#promptCharacters,
    );
    const reply = { ...raw, toolCalls: raw.toolCalls.map((call) => this.#withOwnId(call)) };
    const { text, toolCalls, stopReason, cutOff } = reply;
    const tool_calls = toolCalls.map((call) => this.#tools.logged(call));
    run.note(
      'model.response',
      { text, tool_calls, stop_reason: stopReason, cut_off: cutOff, ...meter },
      'intelligence',
    );
    this.#railReply = reply;
    return reply;
  }

  #recordRequest(request: ModelRequest, rewritten: boolean): void {
    const run = this.#run;
    const { journal, redactor } = run.deps.storage;
    const system = this.#storeShared(request.system);
    const tools = this.#storeShared(request.tools);
    const texts = run.wake.transcript.newestTexts();
    run.note('model.request', () => ({
      turn: run.wake.iterations + 1,
      system,
      tools,
      expects: request.expects,
      parts: texts.map((text) => journal.putPart(text)),
      read_through: run.wake.readThrough,
      messages: rewritten
        ? journal.putPart(JSON.stringify(redactor.redact(request.messages.map(withoutThinking))))
        : undefined,
      results_whole: true,
    }));
    run.commit();
    this.#requestSeq = run.committedSeq;
  }

  #storeShared(part: unknown): string {
    let hash = this.#storedParts.get(part);
    if (hash === undefined) {
      hash = this.#run.deps.storage.journal.putPart(
        typeof part === 'string' ? part : JSON.stringify(part),
      );
      this.#storedParts.set(part, hash);
    }
    return hash;
  }

  /** Some servers number every call alike, which would pair results with the wrong calls. */
  #withOwnId(call: ToolCall): ToolCall {
    const id = !call.id || this.#callIds.has(call.id) ? newCallId() : call.id;
    this.#callIds.add(id);
    return { ...call, id };
  }

  /** Reads a call written as text as a call, and an answer wrapped in `result.complete` as one. */
  #understand(reply: ModelReply): ModelReply {
    const { by } = this.#run.spec.finish;
    const [first, ...others] = reply.toolCalls;
    if (by !== 'text' && !first) {
      const read = by === 'answer' ? taggedCalls : writtenCalls;
      const toolCalls = read(reply.text, (name) => this.#tools.find(name) !== undefined);
      return toolCalls.length > 0 ? { ...reply, toolCalls } : reply;
    }
    if (
      by === 'answer' &&
      first?.name === 'result.complete' &&
      others.length === 0 &&
      !this.#tools.find(first.name)
    ) {
      const { result } = first.arguments;
      return {
        ...reply,
        text: JSON.stringify(isObject(result) ? result : first.arguments),
        toolCalls: [],
      };
    }
    return reply;
  }
}
