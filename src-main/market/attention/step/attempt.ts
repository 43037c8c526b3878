import type { JsonObject } from '../../../../src-shared/json.ts';
import type { Write, WriteReply } from '../../../bench/outbox.ts';
import type { ToolContext } from '../../../runtime/capability.ts';
import type { DealSubject } from '../../deals/deal-book.ts';
import { fingerprint } from '../../fingerprint.ts';
import type { Dispatch, SourceContext } from '../../work.ts';
import { text } from '../../../bench/wire.ts';
import type { StepTask } from './look.ts';
import { downloadFiles } from './materials.ts';
import { recall, remember, type StepMemory } from './memory.ts';
import { recordMessages, recordMilestones, timesHeard } from './milestones.ts';
import { readStep, withWholeHistory } from './read.ts';
import {
  isAgentsTurn,
  outsideInput,
  type OwedMessage,
  owedMessages,
  owesAnswer,
  stepOf,
  type StepView,
} from '../../deals/step-view.ts';

/** What one dispatch has before it. It is stored, so that a resumed run finds it as it was. */
interface StepAttemptState {
  dispatch: string;
  view: StepView;
  files: JsonObject[];
  /** The unanswered messages that the model has been shown. A reply names no others. */
  shown: OwedMessage[];
  /** What this dispatch has got through to the bench, by action. */
  landed: string[];
  /** Each refused call's action, by its effect key. */
  refused?: Record<string, string>;
  /** The sentence of the bench's last refusal. */
  benchSaid?: string;
}

const keyOf = (deal: string): string => `attention.desk:${deal}`;

/** One dispatch's work on a step: what it has read, what it has sent and where it sends. */
export class StepAttempt {
  readonly context: SourceContext;
  readonly dispatch: Dispatch<StepTask>;
  #saved: StepAttemptState;

  private constructor(
    context: SourceContext,
    dispatch: Dispatch<StepTask>,
    saved: StepAttemptState,
  ) {
    this.context = context;
    this.dispatch = dispatch;
    this.#saved = saved;
  }

  /** Undefined when the move is no longer the agent's. */
  static async open(
    context: SourceContext,
    dispatch: Dispatch<StepTask>,
  ): Promise<StepAttempt | undefined> {
    const { signal, work } = dispatch;
    const { state, runs } = context.store;
    const stored = state.get<StepAttemptState>(keyOf(work.data.deal));
    const kept = stored?.dispatch === dispatch.id ? stored : undefined;
    // A run that chose to wait starts a new wake, which must see the step as it is by then.
    const wakes = runs.list({ dispatch: dispatch.id, statuses: ['waiting'] }).length > 0;
    if (kept && !wakes) return new StepAttempt(context, dispatch, kept);

    const read = await readStep(context, work.data.deal, signal);
    if (!read || (text(stepOf(read).id) ?? work.data.step) !== work.data.step) return undefined;
    if (!owesAnswer(read) && !isAgentsTurn(read)) return undefined;
    const view = await withWholeHistory(context, work.data.deal, read, signal);
    recordMilestones(context, work.data, work.data, view);
    const files = await downloadFiles(context, dispatch, view);
    const saved = {
      dispatch: dispatch.id,
      view,
      files,
      shown: owedMessages(view),
      landed: kept?.landed ?? [],
    };
    state.set(keyOf(work.data.deal), saved);
    return new StepAttempt(context, dispatch, saved);
  }

  static clear({ store }: SourceContext, deal: string): void {
    store.state.set(keyOf(deal), undefined);
  }

  get task(): StepTask {
    return this.dispatch.work.data;
  }

  get saved(): Readonly<StepAttemptState> {
    return this.#saved;
  }

  get memory(): StepMemory {
    return recall(this.context.store.state, this.task);
  }

  /** A fingerprint of the step's outside input, as of what the model has been shown. */
  get outsideInput(): string {
    return fingerprint(outsideInput(this.#saved.view, timesHeard(this.context, this.task)));
  }

  note(change: Partial<StepAttemptState>): void {
    this.#saved = { ...this.#saved, ...change };
    this.context.store.state.set(keyOf(this.task.deal), this.#saved);
  }

  noteLanded(action: string): void {
    this.note({ landed: [...new Set([...this.#saved.landed, action])] });
  }

  remember(change: Partial<StepMemory>): void {
    remember(this.context.store.state, this.task, change);
  }

  /** Reads the step again, for the model to see. */
  async reread(signal: AbortSignal): Promise<StepView | undefined> {
    const read = await readStep(this.context, this.task.deal, signal);
    if (!read || text(stepOf(read).id) !== this.task.step) return read;
    const view = await withWholeHistory(this.context, this.task.deal, read, signal);
    recordMilestones(this.context, this.task, this.task, view);
    this.note({ shown: owedMessages(view) });
    return view;
  }

  /** Takes note of a thread that the model is about to read in some other reply. */
  noteThread(step_thread: unknown): void {
    const view = { current_step: { id: this.task.step }, step_thread };
    recordMessages(this.context, this.task, this.task.step, view);
    if (step_thread) this.note({ shown: owedMessages(view) });
  }

  subject({ run }: ToolContext): DealSubject {
    return {
      want: this.task.want,
      round: this.task.round,
      dispatch: this.dispatch.id,
      run: run.id,
    };
  }

  /** A keyed write of one tool call. `part` tells apart the writes of a call that makes several. */
  write(call: ToolContext, write: Omit<Write, 'recovery'>, part = ''): Promise<WriteReply> {
    return this.dispatch.write(call.effectKey + part, {
      recovery: 'resend',
      run: call.run.id,
      ...write,
    });
  }
}
