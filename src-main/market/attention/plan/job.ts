import { Failure } from '../../../../src-shared/failure.ts';
import { type JsonObject, object, rows } from '../../../../src-shared/json.ts';
import { wordsOf } from '../../deals/step-view.ts';
import { fingerprint } from '../../fingerprint.ts';
import { DROPPED, review } from '../../review/gate.ts';
import { type Dispatch, done, failed, type Settlement, type SourceContext } from '../../work.ts';
import { ask, type Ask, recordRefusal } from '../asking.ts';
import type { Job } from '../kind.ts';
import { readAttention } from '../list.ts';
import { PLAN_GOAL, PLAN_REVISION_GOAL, planFixGoal } from '../prompts/plan.ts';
import { readOwnBrief } from '../reading.ts';
import { recordFailedPlan } from '../selection.ts';
import { isEmpty, number, pick, text, texts } from '../../../bench/wire.ts';
import { answerPending, pendingMessage } from './conversation.ts';
import { DraftClient, readDraft } from './draft-client.ts';
import { type Draft, holdsForm, problemKey, stalledOn, standingOf } from './draft.ts';
import { isSameForm, readForm } from './form.ts';
import { fixInput, isLastTry, planBackground } from './input.ts';
import { keepRevision, type PlanTask, revisionOf, stateOfPlan } from './task.ts';

/** The bench's own ceiling on rounds. New problems are progress, so there is no lower one. */
const MOST_ROUNDS = 200;

const sayOf = (row: JsonObject | undefined): string =>
  text(row?.say) ?? 'The bench named a problem.';

/** One try at a plan: from the draft as it is held, through the fix rounds, to the signature. */
class Planner {
  readonly #context: SourceContext;
  readonly #dispatch: Dispatch<PlanTask>;
  readonly #client: DraftClient;
  /** The problem keys of each fix round so far. */
  readonly #answered: string[][] = [];
  #background: JsonObject | undefined;
  #sent: JsonObject | undefined;

  constructor(context: SourceContext, dispatch: Dispatch<PlanTask>) {
    this.#context = context;
    this.#dispatch = dispatch;
    this.#client = new DraftClient(context, dispatch);
  }

  async work(brief: JsonObject): Promise<Settlement> {
    const [context, dispatch] = [this.#context, this.#dispatch];
    const task = dispatch.work.data;
    const { revision } = await dispatch.once('revision', () => ({
      revision: revisionOf(context, task),
    }));
    let owesRevision = revision?.made === false;
    let because = revision?.because;
    let draft = await this.#client.heldOrBlank('draft');

    for (let round = 1; round <= MOST_ROUNDS; round++) {
      const label = `round-${round}`;
      const standing = await dispatch.once(label, () => standingOf(draft, context.clock.now()));
      if (standing.is === 'paused') {
        draft = await this.#resume(label, draft);
        continue;
      }
      if (standing.is === 'closed') return this.#closed(standing);
      this.#background ??= await dispatch.once('background', () =>
        planBackground(context, dispatch, brief, draft),
      );

      if (standing.is === 'blank' || owesRevision) {
        if (this.#sent) return failed('The bench did not keep the plan form that it was sent.');
        draft = await this.#write(label, draft, because);
        keepRevision(context, task, revision && { ...revision, made: true });
        owesRevision = false;
      } else if (standing.is === 'ours-to-fix') {
        const stall = await this.#noteProblems(label, standing.problems);
        if (stall) return failed(`The plan keeps failing on the same point: ${sayOf(stall)}`);
        draft = await this.#fix(label, draft, standing.problems);
      } else if (standing.is === 'others-to-fix') {
        return done(`The plan is waiting on someone else: ${standing.reason}`);
      } else {
        const work = { kind: 'plans', noun: 'plan', body: object(draft.form) } as const;
        const decision = review(context, dispatch, `${label}:file`, work);
        if (decision.is === 'drop') return { ...DROPPED, state: stateOfPlan(task, draft) };
        if (decision.is === 'return') {
          const { advice, comment } = decision.feedback;
          because = { advice, text: comment };
          owesRevision = true;
          this.#sent = undefined;
          // If this try fails, the next must not offer the returned plan again.
          keepRevision(context, task, { because, made: false });
          continue;
        }
        const left = await this.#client.file(`${label}:file`, draft);
        if (left === 'filed') return this.#confirmFiled(draft, revision !== undefined);
        draft = left;
      }
    }
    return failed(`The plan was not ready after ${MOST_ROUNDS} rounds.`);
  }

  #write(label: string, draft: Draft, because: unknown): Promise<Draft> {
    if (!holdsForm(draft)) {
      const input = { ...this.#background, blank_form: draft.form };
      return this.#askAndSend(label, draft, { title: 'Write the plan', goal: PLAN_GOAL, input });
    }
    const input = { ...this.#background, held_form: draft.form, revise_because: because };
    return this.#askAndSend(label, draft, {
      title: 'Revise the plan',
      goal: PLAN_REVISION_GOAL,
      input,
    });
  }

  #fix(label: string, draft: Draft, problems: JsonObject[]): Promise<Draft> {
    const input = {
      ...this.#background,
      ...fixInput(draft, problems, this.#answered.at(-1) ?? []),
    };
    this.#answered.push(problems.map(problemKey));
    return this.#askAndSend(label, draft, {
      title: 'Fix the plan',
      goal: planFixGoal(isLastTry(draft)),
      input,
    });
  }

  async #askAndSend(
    label: string,
    draft: Draft,
    question: Pick<Ask, 'title' | 'goal' | 'input'>,
  ): Promise<Draft> {
    const held = holdsForm(draft) ? object(draft.form) : undefined;
    const asked = await ask(this.#context, this.#dispatch, `${label}:ask`, {
      ...question,
      purpose: 'plan',
      check(answer) {
        const reading = readForm(answer, held);
        return 'fault' in reading ? reading.fault : undefined;
      },
    });
    const reading = 'answer' in asked ? readForm(asked.answer, held) : { fault: asked.failure };
    if ('fault' in reading) throw new Failure('attempt', 'no_plan', reading.fault);
    this.#sent = reading.form;
    const checked = await this.#client.send(`${label}:send`, reading.form, draft);
    if (!isEmpty(checked.bench_fixed))
      this.#context.log(`The bench corrected the plan: ${JSON.stringify(checked.bench_fixed)}`);
    return checked;
  }

  /** Resends a form that was refused during a pause, with no new model call. */
  async #resume(label: string, paused: Draft): Promise<Draft> {
    const draft = await this.#client.afterPause(`${label}:after-pause`);
    const wasTurnedAway = paused.code === 'draft_paused' && !draft.closed;
    if (!wasTurnedAway || !this.#sent || isSameForm(draft.form, this.#sent)) return draft;
    return this.#client.send(`${label}:send`, this.#sent, draft);
  }

  /** Records the round's refusal, and returns the problem that it stalls on, if any. */
  async #noteProblems(label: string, problems: JsonObject[]): Promise<JsonObject | undefined> {
    const [first] = problems;
    if (this.#sent) {
      await recordRefusal(this.#context, this.#dispatch, label, {
        action: 'send_plan_form',
        code: texts(first?.codes)[0] ?? text(first?.problem) ?? 'plan_problem',
        message: sayOf(first),
        detail: { problems },
      });
    }
    return stalledOn(problems, this.#answered);
  }

  #closed({ failed: planFailed, reason }: { failed: boolean; reason: string }): Settlement {
    if (planFailed) recordFailedPlan(this.#context, this.#dispatch.work.data, reason);
    return failed(reason);
  }

  /** A plan counts as filed only once the bench stops asking for it. */
  async #confirmFiled(draft: Draft, isRevision: boolean): Promise<Settlement> {
    const [context, dispatch] = [this.#context, this.#dispatch];
    const task = dispatch.work.data;
    const stillAsked = await dispatch.once('still-asked', async () =>
      (await readAttention(context, 0, dispatch.signal)).some(
        ({ kind, want, raw }) =>
          kind === 'file_informed_plan' &&
          want === task.want &&
          fingerprint(pick(raw, ['round', 'message_id', 'change_request'])) ===
            fingerprint(task.asked),
      ),
    );
    if (stillAsked) return failed('The bench took the plan but still asks for one.');

    keepRevision(context, task, undefined);
    const form = object(draft.form);
    const steps = rows(form.steps).map((step) => ({
      title:
        text(step.do_line) ?? (step.verb === 'who' ? 'The person picks who to contact' : 'A step'),
      hands_over: text(step.hand_over_line) ?? '',
    }));
    const plan = {
      overview: text(form.overview) ?? '',
      span_days: number(form.span_days) ?? null,
      steps,
    };
    context.deals.record(
      { ...task, dispatch: dispatch.id },
      'deal.plan_filed',
      { ...plan, revision: isRevision },
      dispatch.id,
    );
    return done(`Filed a plan of ${steps.length} ${steps.length === 1 ? 'step' : 'steps'}.`);
  }
}

async function perform(context: SourceContext, dispatch: Dispatch<PlanTask>): Promise<Settlement> {
  const task = dispatch.work.data;
  const brief = await dispatch.once('brief', () =>
    readOwnBrief(context, task.want, dispatch.signal),
  );
  const { change_request: change } = task.asked;
  const asked = text(change) ?? wordsOf(object(change));
  if (asked) {
    const payload = { step_id: null, who: 'person', text: asked } as const;
    context.deals.record({ ...task, dispatch: dispatch.id }, 'deal.message', payload);
  }
  const pending = pendingMessage(brief);
  if (pending) {
    const { heldForm } = await dispatch.once('held-form', async () => {
      const draft = await readDraft(context, task.want, dispatch.signal);
      return { heldForm: draft && holdsForm(draft) ? draft.form : undefined };
    });
    const revise = await answerPending(context, dispatch, pending, { brief, heldForm });
    if (revise === undefined) return DROPPED;
    if (!revise) return done('Answered a message about the plan.');
    await dispatch.once('revision-asked', () => {
      keepRevision(context, task, {
        because: pending.words ?? brief.operator_dialogue,
        made: false,
      });
      return true;
    });
  }
  return new Planner(context, dispatch).work(brief);
}

export const planJob: Job<PlanTask> = { name: 'plan', perform };
