/** Acts: the agent proposes, the person approves the exact content, the bench pretends to run it. */
import { isDeepStrictEqual } from 'node:util';
import { ACT_KINDS } from '../market/catalog.ts';
import { refuse, type Json } from '../refusal.ts';
import type { Act, Step } from '../state/model.ts';
import {
  approvedOutsideAct,
  isStanding,
  openItems,
  owedMessages,
  owedReplies,
  owesDeclaredAct,
  waitingHandIn,
} from '../state/queries.ts';
import {
  isEmail,
  isObject,
  isWebAddress,
  isWhole,
  lengthOf,
  listOf,
  objectOf,
  requiredText,
  textOf,
} from '../values.ts';
import { checkContent } from './content-rules.ts';
import { filesOf } from './files.ts';
import { requireNoOwedReply, type StepPlace } from './place.ts';
import { addAct, addHandIn, closeStep, pickedContacts } from './progress.ts';

const timeOf = (value: unknown): number =>
  Date.parse(textOf(isObject(value) ? value.dateTime : value));

function issuesOf(kind: string, content: Json): Json[] {
  const required = content.in_reply_to ? ['body_text'] : (ACT_KINDS[kind]?.required ?? []);
  const issues = required
    .filter((slot) => !textOf(content[slot]) && !isObject(content[slot]))
    .map((slot) => ({ slot, problem: 'empty', accepted: 'text' }));
  const check = (slot: string, passes: boolean, accepted: string): void => {
    if (content[slot] != null && !passes) issues.push({ slot, problem: 'wrong_kind', accepted });
  };
  check('to', false, 'nothing: name the recipient with contact_ref');
  check('body_text', lengthOf(textOf(content.body_text)) <= 4000, 'up to 4000 characters');
  check('start', !Number.isNaN(timeOf(content.start)), 'an ISO time');
  check('end', timeOf(content.end) > timeOf(content.start), 'an ISO time after start');
  check('duration_min', isWhole(content.duration_min, 15, 240), '15 to 240');
  check('offer_count', isWhole(content.offer_count, 1, 5), '1 to 5');
  if (kind === 'meeting') check('with', isEmail(content.with), "the invitee's email address");
  return issues;
}

function recipientOf({ deal }: StepPlace, content: Json): string {
  const contacts = pickedContacts(deal);
  const picked = contacts.find(({ id }) => id === content.contact_ref);
  const found = objectOf(content.found_contact);
  if (picked) return picked.email;
  if (textOf(found.name) && isEmail(found.email) && isWebAddress(found.source_url))
    return textOf(found.email);
  return refuse(
    422,
    'contact_required',
    'Name a contact that the person picked with contact_ref, or give found_contact {name, email, source_url}.',
    {
      contacts: contacts.map(({ id, label }) => ({ contact_ref: id, label })),
    },
  );
}

function answerReply({ market, step }: StepPlace, content: Json): Json {
  const reply =
    owedReplies(step).find(({ id }) => id === content.in_reply_to) ??
    refuse(422, 'reply_not_owed', 'in_reply_to names no reply that is owed.');
  reply.answeredAt = market.now();
  return {
    to: reply.from,
    subject: `Re: ${textOf(step.acts.find(({ id }) => id === reply.actId)?.content.subject)}`,
  };
}

function loopItemOf(step: Step, kind: string, named: unknown): string | null {
  if (step.items.length === 0 || kind !== step.declared?.kind) return null;
  const open = openItems(step).map(({ item }) => item);
  return (
    open.find((item) => item === named) ??
    refuse(422, 'repeat_item_not_open', 'Name one of the open items in repeat_item.', {
      open_items: open,
    })
  );
}

function refileCorrected({ market, step }: StepPlace, correction: unknown): Act {
  const stale =
    step.acts.find((act) => act.correction && isDeepStrictEqual(act.correction, correction)) ??
    refuse(409, 'correction_not_open', 'No such correction is waiting.');
  stale.correction = null;
  return addAct(step, stale.kind, stale.content, stale.repeatItem, market.now());
}

function fileAct(place: StepPlace, body: Json): Act {
  const { market, step } = place;
  const { kind = 'email', repeat_item: namedItem, ...content } = body;
  if (typeof kind !== 'string' || !Object.hasOwn(ACT_KINDS, kind))
    refuse(422, 'unknown_kind', 'Use one of the listed kinds.', { kinds: Object.keys(ACT_KINDS) });
  const answering = kind === 'email' && content.in_reply_to != null;
  if (!answering) {
    if (step.who === 'person' || waitingHandIn(step))
      refuse(422, 'out_of_turn_filing', 'This step is with the person.');
    requireNoOwedReply(step);
  }
  const issues = issuesOf(kind, content);
  if (issues.length > 0)
    refuse(422, 'invalid_act', `Fix ${issues.map(({ slot }) => slot).join(', ')}.`, { issues });
  for (const [field, value] of Object.entries(content)) checkContent(field, textOf(value));
  const item = answering ? null : loopItemOf(step, kind, namedItem);
  const addressed = answering
    ? answerReply(place, content)
    : kind === 'email'
      ? { to: recipientOf(place, content) }
      : {};
  const whole = { ...content, ...addressed };
  for (const earlier of step.acts.filter((act) => act.kind === kind && act.repeatItem === item)) {
    const same = isDeepStrictEqual(earlier.content, whole);
    if ((same && isStanding(earlier)) || (earlier.state === 'held' && !answering))
      refuse(409, 'duplicate_act', 'Such an act already stands. File nothing.', {
        act_id: earlier.id,
      });
    if (same && earlier.state === 'sent_back')
      refuse(422, 'act_unchanged', 'The person sent this very act back. Change it.', {
        reason: earlier.note,
      });
  }
  step.wait = null;
  return addAct(step, kind, whole, item, market.now());
}

export function proposeAct(place: StepPlace, body: Json): Json {
  const act = body.source_correction
    ? refileCorrected(place, body.source_correction)
    : fileAct(place, body);
  place.market.effect('act.filed', place.deal.agentId, place.want.id, body);
  return { ok: true, act_id: act.id, kind: act.kind, status: act.state };
}

function execute({ market, want, deal, step }: StepPlace, act: Act): void {
  act.state = 'executed';
  act.executedAt = market.now();
  const item = step.items.find((each) => each.item === act.repeatItem);
  if (item) item.status = 'done';
  market.effect('act.executed', deal.agentId, want.id, { kind: act.kind, ...act.content });
}

/** True when the acts were the whole of the step, so that the agent has nothing to hand in. */
function actsFinishStep(step: Step): boolean {
  const promisesMore = step.deliverable?.channel !== 'text' || step.deliverable.fields.length > 0;
  return step.declared?.byPlatform === true && !owesDeclaredAct(step) && !promisesMore;
}

export function approveAct(place: StepPlace, act: Act): void {
  const { market, want, deal, step } = place;
  if (act.kind === 'outside') {
    act.state = 'approved';
    return;
  }
  execute(place, act);
  if (
    act.kind === step.declared?.kind &&
    actsFinishStep(step) &&
    owedMessages(step.thread).length === 0
  ) {
    closeStep(market, want, deal, step, { cause: 'actions_complete' });
  }
}

export function sendActBack(step: Step, act: Act, reason: string): void {
  act.state = 'sent_back';
  act.note = reason;
  const reply = step.replies.find(({ id }) => id === act.content.in_reply_to);
  if (reply) reply.answeredAt = null;
}

function checkEvidence({ deal }: StepPlace, body: Json): void {
  const links = listOf(body.links);
  const receipts = listOf(body.receipt_ids);
  const uploads = filesOf(deal).map(({ id }): unknown => id);
  const checks: [string, boolean, string][] = [
    ['summary', isWhole(lengthOf(textOf(body.summary)), 10, 2000), '10 to 2000 characters'],
    ['links', links.length <= 5 && links.every(isWebAddress), 'up to 5 http(s) addresses'],
    [
      'receipt_ids',
      receipts.length <= 5 && receipts.every((id) => uploads.includes(id)),
      "up to 5 of this deal's uploads",
    ],
  ];
  for (const [field, passes, need] of checks)
    if (!passes) refuse(422, 'invalid_evidence', `${field} takes ${need}.`, { field });
  checkContent('summary', textOf(body.summary));
}

export function fileEvidence(place: StepPlace, body: Json): Json {
  const { market, want, deal, step } = place;
  const act = approvedOutsideAct(step);
  if (!act) {
    const last =
      step.acts.findLast(({ kind }) => kind === 'outside') ??
      refuse(422, 'no_outside_act', 'This step has no outside act.');
    if (last.state === 'executed')
      refuse(409, 'already_done', 'This act already has its evidence.');
    refuse(409, 'not_allowed_yet', 'The person has not approved this act.');
  }
  checkEvidence(place, body);
  act.evidence = [textOf(body.summary), ...listOf(body.links)].join('\n');
  execute(place, act);
  market.effect('evidence.filed', deal.agentId, want.id, body);
  if (actsFinishStep(step)) {
    const blocks = step.acts.flatMap(({ evidence }) =>
      evidence ? [{ type: 'paragraph' as const, text: evidence }] : [],
    );
    addHandIn(step, market.now(), {
      kind: 'evidence',
      note: 'The agent reports that this is done.',
      blocks,
      lastRound: true,
    });
  }
  return {
    ok: true,
    act_id: act.id,
    kind: act.kind,
    state: act.state,
    witness: 'person',
    next: 'Read current-step again.',
  };
}

export function withdrawDeclaration({ market, want, deal, step }: StepPlace, body: Json): Json {
  const reason = requiredText(body, 'reason', 280);
  if (!step.declared || step.declared.kind !== body.kind)
    refuse(422, 'not_declared', 'The plan declared no act of that kind on this step.');
  for (const act of step.acts) {
    if (act.kind === body.kind && (act.state === 'held' || act.state === 'approved'))
      Object.assign(act, { state: 'stopped', note: reason });
  }
  for (const item of openItems(step)) item.status = 'skipped';
  step.declared = null;
  market.effect('act.withdrawn', deal.agentId, want.id, body);
  return { ok: true };
}
