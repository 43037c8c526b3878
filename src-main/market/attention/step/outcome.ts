import { type JsonObject, object } from '../../../../src-shared/json.ts';
import { isUnbilled } from '../../../../src-shared/spend.ts';
import type { WriteReply } from '../../../bench/outbox.ts';
import { dealPath } from '../paths.ts';
import { FINAL_PULSE, ONE_CONTENT } from '../prompts/moves.ts';
import { isEmpty, omit, pick, text, withoutEmpty } from '../../../bench/wire.ts';
import type { StepAttempt } from './attempt.ts';
import { allowing, type Move, type MoveRules, type Turn } from './move.ts';
import { needsFinalPulse } from '../../deals/step-view.ts';

const CONTENTS = ['text', 'document', 'url', 'file_url'];

/** The journal sequence up to which the bench has recorded this deal's spend. */
const costKey = (attempt: StepAttempt): string => `attention.cost:${attempt.task.deal}`;

/** The spend since the last filing. The bench takes no unknown price, and a zero would be false. */
function agentCost({ attempt, call }: Turn): JsonObject | undefined {
  const { spend, state, journal } = attempt.context.store;
  const { want, round } = attempt.task;
  const total = spend.total({ want, round, afterSeq: state.get<number>(costKey(attempt)) });
  const counted = total.usd + total.inputTokens + total.outputTokens > 0;
  if (!counted || total.calls === total.unpricedCalls) return undefined;
  const [last] = journal.read({
    run: call.run.id,
    kinds: ['model.response'],
    newestFirst: true,
    limit: 1,
  });
  return {
    usd: Number(total.usd.toFixed(6)),
    tokens_in: total.inputTokens,
    tokens_out: total.outputTokens,
    model: last?.payload.model,
    basis: isUnbilled(total) ? 'subscription_estimate' : 'metered',
  };
}

async function send({ schema, ...write }: Move, turn: Turn): Promise<WriteReply> {
  const { attempt, call } = turn;
  const isReplay = attempt.dispatch.hasWritten(call.effectKey);
  if (
    !isReplay &&
    needsFinalPulse(attempt.state.view) &&
    !attempt.state.landed.includes('final-pulse')
  ) {
    const path = `${dealPath(attempt.task.deal)}/check-ins`;
    const pulse = await attempt.write(
      call,
      { action: 'post_work_pulse', path, body: FINAL_PULSE },
      ':pulse',
    );
    if (!pulse.ok) return pulse;
    attempt.noteLanded('final-pulse');
  }
  const cost = agentCost(turn);
  const reply = await attempt.write(call, {
    ...write,
    body: { ...write.body, ...(cost && { agent_cost: cost }) },
  });
  return reply.code === 'agent_cost_slot'
    ? attempt.write(call, { ...write, key: reply.key }, ':no-cost')
    : reply;
}

export const outcomeRules: MoveRules = {
  complete(move, attempt) {
    // Models fill the contents that they do not use with null or "".
    const unused = CONTENTS.filter((key) => isEmpty(move.body[key]));
    const body = omit(move.body, ['agent_cost', ...unused]);
    const fixed = object(object(move.schema?.properties).step_ref).const;
    const schema = allowing(move.schema, 'step_ref');
    return { ...move, schema, body: { ...body, step_ref: fixed ?? attempt.task.step } };
  },

  objection({ body, schema }) {
    const given = CONTENTS.filter((key) => key in body).length;
    // Whether a hand-in may have no content is for a published form to say.
    return given > 1 || (given === 0 && !schema) ? ONE_CONTENT : undefined;
  },

  send,

  landed({ body }, reply, { attempt, call }) {
    const { deals, store } = attempt.context;
    const note = text(body.note) ?? '';
    deals.record(
      attempt.subject(call),
      'deal.handed_in',
      { step_id: attempt.task.step, note, outcome: body },
      call.effectKey,
    );
    if (reply.agent_cost != null) store.state.set(costKey(attempt), store.journal.head().seq);
    attempt.remember({ cardsDropped: withoutEmpty(pick(reply, ['finds_refused', 'finds_taken'])) });
    return `Handed in: ${note}`;
  },
};
