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
import { recordMessages, recordMilestones } from './milestones.ts';
import { timesHeard } from '../../deals/conversation.ts';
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

/** What one dispatch has read and sent. It is stored, so that a resumed run finds it as it was. */
interface StepAttemptState {
  view: StepView;
  files: JsonObject[];
  /** The unanswered messages that the model has been shown. A reply names no others. */
  shown: OwedMessage[];
  /** The actions of this dispatch that the bench accepted. */
  landed: string[];
  /** Each refused call's action, by its effect key. */
  refused?: Record<string, string>;
  /** The sentence of the bench's last refusal. */
  benchSaid?: string;
}

const STATE_LABEL = 'step';

/** Released versions kept one state a deal, and their open dispatches must still resume. */
function adoptOlderState({ store }: SourceContext, dispatch: Dispatch<StepTask>): void {
  const key = `attention.desk:${dispatch.work.data.deal}`;
  const older = store.state.get<{ dispatch: string }>(key);
  if (older?.dispatch !== dispatch.id) return;
  dispatch.keep(STATE_LABEL, older);
  store.state.set(key, undefined);
}

/** One dispatch's work on a step: what it has read, what it has sent and where it sends. */
export class StepAttempt {
  readonly context: SourceContext;
  readonly dispatch: Dispatch<StepTask>;
  #state: StepAttemptState;

  private constructor(
    context: SourceContext,
    dispatch: Dispatch<StepTask>,
    state: StepAttemptState,
  ) {
    this.context = context;
    this.dispatch = dispatch;
    this.#state = state;
  }

  /** Undefined when the move is no longer the agent's. */
  static async open(
    context: SourceContext,
    dispatch: Dispatch<StepTask>,
  ): Promise<StepAttempt | undefined> {
    const { signal, work } = dispatch;
    const { store } = context;
    adoptOlderState(context, dispatch);
    const kept = dispatch.kept<StepAttemptState>(STATE_LABEL);
    // A run that chose to wait starts a new wake, which must see the step as it is by then.
    const wakes = store.runs.list({ dispatch: dispatch.id, statuses: ['waiting'] }).length > 0;
    if (kept && !wakes) return new StepAttempt(context, dispatch, kept);

    const read = await readStep(context, work.data.deal, signal);
    if (!read || (text(stepOf(read).id) ?? work.data.step) !== work.data.step) return undefined;
    if (!owesAnswer(read) && !isAgentsTurn(read)) return undefined;
    const view = await withWholeHistory(context, work.data.deal, read, signal);
    recordMilestones(context, work.data, work.data, view);
    const files = await downloadFiles(context, dispatch, view);
    const state = {
      view,
      files,
      shown: owedMessages(view),
      landed: kept?.landed ?? [],
    };
    dispatch.keep(STATE_LABEL, state);
    return new StepAttempt(context, dispatch, state);
  }

  get task(): StepTask {
    return this.dispatch.work.data;
  }

  get state(): Readonly<StepAttemptState> {
    return this.#state;
  }

  get memory(): StepMemory {
    return recall(this.context.store.state, this.task);
  }

  /** A fingerprint of the step's outside input, as of what the model has been shown. */
  get outsideInput(): string {
    return fingerprint(outsideInput(this.#state.view, timesHeard(this.context, this.task)));
  }

  note(change: Partial<StepAttemptState>): void {
    this.#state = { ...this.#state, ...change };
    this.dispatch.keep(STATE_LABEL, this.#state);
  }

  noteLanded(action: string): void {
    this.note({ landed: [...new Set([...this.#state.landed, action])] });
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
