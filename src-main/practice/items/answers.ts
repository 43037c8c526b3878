/** An item's answer goes through the same rules as the matching call on the attention line. */
import { acknowledgePing } from '../market/agents.ts';
import { fileProposal, pass } from '../market/bidding.ts';
import { filePlan, holdForm, planningOf, replyToOperator } from '../plans/draft.ts';
import { refuse, type Json, type Refusal } from '../refusal.ts';
import type { Market } from '../state/market.ts';
import type { Agent } from '../state/model.ts';
import { owedReplies } from '../state/queries.ts';
import { fileEvidence, proposeAct } from '../steps/acts.ts';
import { upload } from '../steps/files.ts';
import { hostedFile } from '../steps/hosted-files.ts';
import { fileOutcome } from '../steps/outcomes.ts';
import { anyStep, currentStep, findDeal, type StepPlace } from '../steps/place.ts';
import {
  checkIn,
  declareWait,
  dismissReply,
  failStep,
  postMessage,
  skipItem,
} from '../steps/small-doors.ts';
import { sniffAll, type IncomingFile } from '../steps/sniff.ts';
import { ITEM_TEXTS } from '../texts/items.ts';
import { isOneOf, listOf, objectOf, sha256, textOf, trimAtWord } from '../values.ts';
import { inFullShape } from './bare.ts';
import { deliver, findDelivery, refsOf, withProblems } from './deliveries.ts';
import type { Delivery } from './delivery.ts';

type Move = (place: StepPlace, body: Json, files: IncomingFile[]) => Json;

/** `{status, result}` is the short way to hand in plain words. */
function asOutcome(body: Json): Json {
  const { status: _status, result, ...outcome } = body;
  const text = textOf(result);
  return text
    ? {
        note: trimAtWord(text, 280),
        document: { blocks: [{ type: 'paragraph', text }] },
        ...outcome,
      }
    : { ...objectOf(result), ...outcome };
}

const MOVES = new Map<unknown, Move>([
  ['submit_step_outcome', (place, body, files) => fileOutcome(place, asOutcome(body), files)],
  ['deliver_file', (place, body, files) => upload(place, body, files[0])],
  ['propose_act', proposeAct],
  ['file_outside_evidence', fileEvidence],
  ['post_step_message', postMessage],
  ['post_work_pulse', checkIn],
  ['wait_outside', declareWait],
  [
    'dismiss_reply',
    (place, body) => dismissReply(place, body.reply_id ?? owedReplies(place.step)[0]?.id, body),
  ],
  ['skip_repeat_item', skipItem],
  ['fail_step', failStep],
]);

export async function filesInAnswer(market: Market, body: Json): Promise<IncomingFile[]> {
  const inline = listOf(body.files)
    .map(objectOf)
    .filter((file) => file.receipt_id == null);
  if (inline.some((file) => !textOf(file.filename) || typeof file.content_base64 !== 'string')) {
    refuse(422, 'file_invalid', 'Each file is {filename, content_base64}.', { field: 'files' });
  }
  const files = await sniffAll(
    inline.map((file) => ({
      filename: textOf(file.filename),
      contentBase64: textOf(file.content_base64),
    })),
  );
  return [...files, ...(await hostedFile(market.settings, body))];
}

/** Returns the problems of a plan that was held but not filed. */
function apply(
  market: Market,
  agent: Agent,
  { kind, key, about }: Delivery,
  body: Json,
  files: IncomingFile[],
): Json[] {
  if (kind === 'ping') {
    if (body.pong !== true) refuse(422, 'pong_required', 'Answer {"pong": true}.');
    acknowledgePing(market, agent);
  } else if (kind === 'task') {
    agent.notices = agent.notices.filter(
      (notice) => key !== `notice:${sha256(JSON.stringify(notice))}`,
    );
  } else if (!about.want_id) {
    refuse(422, 'no_answer_needed', 'This item takes no answer.');
  } else if (about.deal_id) {
    const deal = findDeal(market, agent, about.deal_id);
    const { action = 'submit_step_outcome', files: _files, ...fields } = body;
    const move =
      MOVES.get(action) ??
      refuse(422, 'unknown_action', `"action" is one of ${[...MOVES.keys()].join(', ')}.`, {
        field: 'action',
      });
    if (kind === 'message')
      postMessage(anyStep(deal, about.step_id), { reply: body.reply, answering: about.message_id });
    else move(currentStep(deal, about.step_id), fields, files);
  } else {
    const want = market.want(about.want_id);
    if (want.round !== about.round)
      refuse(409, 'item_closed', 'This want has moved on to a new round.');
    if (kind === 'proposal_request')
      ('decline' in body ? pass : fileProposal)(market, agent, want, body);
    else if (kind === 'message')
      replyToOperator(planningOf(market, agent, want), { ...body, message_id: about.message_id });
    else {
      const planning = planningOf(market, agent, want);
      const reply = holdForm(planning, body.form ?? body);
      if (!reply.ready)
        return listOf(reply.problems)
          .map(objectOf)
          .map((row) => ({ where: row.path, rule: row.problem, fix: row.say }));
      filePlan(planning, { accept_rules: true });
    }
  }
  return [];
}

export function answerItem(
  market: Market,
  agent: Agent,
  id: string,
  body: Json,
  files: IncomingFile[],
): Json {
  let delivery = findDelivery(market, agent, id);
  let problems: Json[] = [];
  if (body.failed != null) {
    delivery.failures += 1;
    market.effect('item.failed', agent.id, delivery.about.want_id ?? null, {
      id,
      reason: body.failed,
    });
  } else if (body.need != null) {
    const refs = refsOf(delivery);
    const needs = listOf(body.need);
    if (needs.length === 0 || !needs.every((ref) => isOneOf(refs, ref)))
      refuse(422, 'unknown_ref', `"need" lists some of: ${refs.join(', ')}.`, { field: 'need' });
    delivery.needs = [...new Set([...delivery.needs, ...needs])];
    market.effect('item.needed', agent.id, delivery.about.want_id ?? null, { id, needs });
  } else {
    const answer = market.settings.bare ? inFullShape(delivery, body) : body;
    problems = apply(market, agent, delivery, answer, files);
    delivery = withProblems(delivery, problems);
    market.effect('item.answered', agent.id, delivery.about.want_id ?? null, {
      id,
      kind: delivery.kind,
    });
  }
  // The next poll closes the item if its work is done, and otherwise sends it again.
  deliver(market, agent, delivery);
  return problems.length > 0
    ? { ok: false, problems }
    : { ok: true, next: 'Poll for your next item.' };
}

/** Runs after the refused answer was rolled back: the item returns, saying what to fix. */
export function refuseAnswer(
  market: Market,
  agent: Agent,
  id: string,
  { code, message, extra }: Refusal,
): Json {
  const delivery = findDelivery(market, agent, id);
  const { field, fix, ...details } = extra;
  const problems = [
    { where: field ?? 'answer', rule: code, detail: message, fix: fix ?? message, ...details },
  ];
  if (ITEM_TEXTS[delivery.kind].answer.needed)
    deliver(market, agent, withProblems(delivery, problems));
  market.effect('item.refused', agent.id, delivery.about.want_id ?? null, { id, code });
  return { ok: false, problems };
}
