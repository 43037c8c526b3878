import { Failure } from '../../../../src-shared/failure.ts';
import { type JsonObject, object, rows } from '../../../../src-shared/json.ts';
import { BenchRefusal, type BenchReply } from '../../../bench/bench.ts';
import { LONGEST_WAIT_MS } from '../../../bench/replies.ts';
import { fingerprint } from '../../fingerprint.ts';
import type { Dispatch, SourceContext } from '../../work.ts';
import { freshKey } from '../asking.ts';
import { draftPath } from '../paths.ts';
import { isEmpty, number } from '../../../bench/wire.ts';
import { type Draft, holdsForm, standingOf } from './draft.ts';
import { isSameForm } from './form.ts';
import type { PlanTask } from './task.ts';

const UNKNOWN_PAUSE_MS = 300_000;
const ENDINGS = ['plan_failed', 'draft_closed'];

const roundsUsed = (draft: Draft): number => number(object(draft.rounds).used) ?? 0;

const standIn = (body: Draft): BenchReply => ({
  ok: true,
  status: 200,
  body,
  code: '',
  sentence: '',
});

/** A refusal that ends or pauses a draft is read as the draft's new state, whatever its shape. */
function stoppedDraft({ body, code, sentence }: BenchReply): Draft | undefined {
  if (code === 'draft_paused') return { ...body, code };
  if (ENDINGS.includes(code)) return { ...body, code, closed: body.closed ?? sentence };
  return body.closed ? body : undefined;
}

/** Undefined only when the bench says that it holds none. Opening a held draft would wipe it. */
export async function readDraft(
  { bench }: SourceContext,
  want: string,
  signal: AbortSignal,
): Promise<Draft | undefined> {
  const path = draftPath(want);
  const reply = await bench.request({ path, query: { kind: 'plan' }, signal });
  if (reply.status === 404 && reply.code === 'no_draft') return undefined;
  const draft = reply.ok ? reply.body : stoppedDraft(reply);
  if (!draft) throw new BenchRefusal(path, reply);
  if (reply.ok && !('draft' in draft || 'ready' in draft || 'closed' in draft))
    throw new Failure(
      'attempt',
      'bench_reply_unusable',
      `The bench's reply to ${path} has no usable draft.`,
    );
  return draft;
}

/** The calls of one dispatch to its plan draft. Each returns the draft as it then stands. */
export class DraftClient {
  readonly #context: SourceContext;
  readonly #dispatch: Dispatch<PlanTask>;
  readonly #path: string;

  constructor(context: SourceContext, dispatch: Dispatch<PlanTask>) {
    this.#context = context;
    this.#dispatch = dispatch;
    this.#path = draftPath(dispatch.work.data.want);
  }

  /** Reads before writing, and opens a draft only when there is none. */
  async heldOrBlank(label: string): Promise<Draft> {
    const { held } = await this.#dispatch.once(label, async () => ({ held: await this.#read() }));
    return held ?? this.#put(`${label}:open`, 'open_plan', {}, () => true, {});
  }

  async send(label: string, form: JsonObject, before: Draft): Promise<Draft> {
    const isTaken = (held: Draft): boolean =>
      holdsForm(held) && (isSameForm(held.form, form) || roundsUsed(held) > roundsUsed(before));
    const held = { form, draft: form };
    const after = await this.#put(label, 'send_plan_form', { form }, isTaken, {
      ...before,
      ...held,
    });
    // A bench that judges the form has it, even if its reply does not show it.
    const isJudged = after.ready === true || rows(after.problems).length > 0;
    return isJudged && !holdsForm(after) ? { ...after, ...held } : { form, ...after };
  }

  /** Signs the held draft. A refusal comes back as the draft that is left to fix. */
  async file(label: string, held: Draft): Promise<Draft | 'filed'> {
    const { proposal, asked } = this.#dispatch.work.data;
    const revision = isEmpty(asked.change_request)
      ? ''
      : `-revision-${fingerprint(asked.change_request).slice(0, 16)}`;
    const base = `draft-plan-${proposal}${revision}`;
    const reply = await this.#dispatch.write(label, {
      action: 'file_plan',
      recovery: 'resend',
      method: 'PUT',
      path: this.#path,
      body: { kind: 'plan', file: true, accept_rules: true },
      key: await this.#dispatch.once(`${label}:key`, () => freshKey(this.#context, base)),
    });
    return reply.ok ? 'filed' : this.#refused(reply, held);
  }

  /** Suspends the dispatch for as long as the pause lasts, so that it spends no try. */
  afterPause(label: string): Promise<Draft> {
    return this.#dispatch.once(label, async () => {
      const now = this.#context.clock.now();
      const draft = await this.#read();
      if (!draft)
        throw new Failure('attempt', 'no_draft', 'The draft expired while it was paused.');
      const standing = standingOf(draft, now);
      if (standing.is !== 'paused') return draft;
      const message = `The bench has paused this plan (${standing.reason}).`;
      const retryAt = Math.min(standing.until ?? now + UNKNOWN_PAUSE_MS, now + LONGEST_WAIT_MS);
      throw new Failure('outage', 'draft_paused', message, { retryAt, scope: 'run' });
    });
  }

  #read(): Promise<Draft | undefined> {
    return readDraft(this.#context, this.#dispatch.work.data.want, this.#dispatch.signal);
  }

  /** A draft edit has no idempotency key, so after a lost reply the draft is read first. */
  async #put(
    label: string,
    action: string,
    body: JsonObject,
    hasLanded: (held: Draft) => boolean,
    ifRefused: Draft,
  ): Promise<Draft> {
    const landed = async (): Promise<BenchReply | undefined> => {
      const held = await this.#read();
      return held && (held.closed || hasLanded(held)) ? standIn(held) : undefined;
    };
    const reply = await this.#dispatch.write(label, {
      action,
      recovery: { landed },
      method: 'PUT',
      path: this.#path,
      body: { kind: 'plan', ...body },
    });
    return reply.ok ? reply.body : this.#refused(reply, ifRefused);
  }

  /** A refusal of the form itself is one more problem for the model to fix. */
  #refused(reply: BenchReply, draft: Draft): Draft {
    const stopped = stoppedDraft(reply);
    if (stopped) return stopped;
    if (![400, 422].includes(reply.status) || !holdsForm(draft))
      throw new BenchRefusal(this.#path, reply);
    const named = rows(reply.body.problems);
    const problems =
      named.length > 0 ? named : [{ key: reply.code, say: reply.sentence, who_fixes: 'agent' }];
    return { ...draft, ready: false, problems, next_fix: reply.body.next_fix ?? null };
  }
}
