import type { Fold } from '../../src-shared/events/run.ts';
import type { Thinking, ToolCall, ToolResultBlock, Usage } from '../../src-shared/model.ts';
import type { WakeUsage } from '../../src-shared/run.ts';
import type { Ending } from './capability.ts';
import { Transcript } from './transcript.ts';

export interface ReplyEntry {
  type: 'reply';
  text: string;
  calls: ToolCall[];
  cutOff: boolean;
  usage: Usage;
  /** The run sequence of the request that this answers. */
  requestSeq: number;
  thinking?: Thinking;
  /** The id of the fallback model that wrote it. Absent for the agent's first model. */
  fallback?: string;
  promptTokens?: number;
  /** As `results_whole` on its request. */
  resultsWhole?: true;
}

/** The stored form of a wake. Replaying its entries gives back the `Wake` as it was. */
export type WakeEntry =
  | { type: 'prompt'; texts: string[]; readThrough: number; warnings?: string[] }
  | ({ type: 'fold' } & Fold)
  | ReplyEntry
  | { type: 'effect'; underWay: boolean }
  | {
      type: 'result';
      block: ToolResultBlock;
      keepWhole: boolean;
      end?: Ending;
      failedWrite?: boolean;
    }
  | { type: 'knowledge'; revision: number };

const PROTECTED_WRITE_TRIES = 3;

/** One start or resume of a run: its conversation, its counters and the calls still to make. */
export class Wake {
  readonly transcript = new Transcript();
  entries = 0;
  iterations = 0;
  /** Replies that called no tool. */
  idleReplies = 0;
  /** The run sequence up to which messages from people have been passed on. */
  readThrough = 0;
  knowledgeRevision = 0;
  /** The keys of the warnings about limits and the date that the model has had. */
  readonly warnings = new Set<string>();
  /** True from just before the next call's outside effect until its result is in. */
  effectUnderWay = false;
  ending: Ending | undefined;
  lastReply: ReplyEntry | undefined;
  lastTool: string | undefined;
  /** The conversation's size when the last reply was asked for. */
  charactersAtLastCall = 0;
  readonly usage: WakeUsage = {
    input_tokens: 0,
    output_tokens: 0,
    total_tokens: 0,
    raw: { cached_input_tokens: 0, cache_write_tokens: 0 },
  };
  #callsDone = 0;
  #failedWrites = new Map<string, number>();

  /** The first call of the last reply that has no result yet. */
  get nextCall(): ToolCall | undefined {
    return this.lastReply?.calls[this.#callsDone];
  }

  /** The last reply, if it called no tool and nothing has been said to it yet. */
  get unansweredReply(): ReplyEntry | undefined {
    const newest = this.transcript.messages.at(-1);
    return newest?.role === 'assistant' && !this.nextCall ? this.lastReply : undefined;
  }

  apply(entry: WakeEntry): void {
    this.entries += 1;
    switch (entry.type) {
      case 'prompt':
        for (const text of entry.texts) this.transcript.addText(text);
        this.readThrough = entry.readThrough;
        for (const key of entry.warnings ?? []) this.warnings.add(key);
        return;
      case 'fold':
        return this.transcript.fold(entry);
      case 'reply':
        return this.#applyReply(entry);
      case 'effect':
        this.effectUnderWay = entry.underWay;
        return;
      case 'result':
        return this.#applyResult(entry);
      case 'knowledge':
        this.knowledgeRevision = entry.revision;
    }
  }

  #applyReply(reply: ReplyEntry): void {
    if (!reply.resultsWhole) this.transcript.cutOlderResults();
    this.charactersAtLastCall = this.transcript.characters;
    this.transcript.addReply(reply.text, reply.calls, reply.thinking);
    this.lastReply = reply;
    this.#callsDone = 0;
    this.iterations += 1;
    if (reply.calls.length === 0) this.idleReplies += 1;
    this.usage.input_tokens += reply.usage.input_tokens;
    this.usage.output_tokens += reply.usage.output_tokens;
    this.usage.total_tokens = this.usage.input_tokens + this.usage.output_tokens;
    this.usage.raw.cached_input_tokens += reply.usage.cached_input_tokens;
    this.usage.raw.cache_write_tokens += reply.usage.cache_write_tokens;
  }

  #applyResult({
    block,
    keepWhole,
    end,
    failedWrite,
  }: Extract<WakeEntry, { type: 'result' }>): void {
    this.transcript.addResult(block, keepWhole);
    this.#callsDone += 1;
    this.effectUnderWay = false;
    this.lastTool = block.name;
    const ending = failedWrite ? this.#countFailedWrite(block) : end;
    // The last ending wins, but a wait never undoes a finish.
    const undoesFinish =
      ending?.status === 'waiting' && this.ending && this.ending.status !== 'waiting';
    if (ending && !undoesFinish) this.ending = ending;
  }

  #countFailedWrite({ name, output }: ToolResultBlock): Ending | undefined {
    const failures = (this.#failedWrites.get(name) ?? 0) + 1;
    this.#failedWrites.set(name, failures);
    if (failures < PROTECTED_WRITE_TRIES) return undefined;
    const reason = 'Protected write attempt limit reached';
    return {
      status: 'failed',
      result: { reason, tool: name, failed_attempts: failures, last_error: output },
    };
  }
}
