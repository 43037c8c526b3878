/** The moves that are open to the agent now, with the recommended one first. */
import type { Json } from '../refusal.ts';
import type { Deal, Step } from '../state/model.ts';
import {
  approvedOutsideAct,
  openItems,
  owedMessages,
  owedReplies,
  owesDeclaredAct,
  roundsUsed,
  turnOf,
} from '../state/queries.ts';
import type { StepPlace } from './place.ts';
import { pickedContacts } from './progress.ts';
import {
  actSchema,
  choice,
  fixed,
  link,
  list,
  object,
  outcomeSchema,
  text,
  WAIT_KINDS,
} from './schemas.ts';
import { PULSE_CADENCE, stepDoor } from './step-parts.ts';

export interface Form extends Json {
  action: string;
  template: Json;
}

function form(
  action: string,
  endpoint: string,
  result: string,
  schema: Json,
  template: Json = {},
  more: Json = {},
): Form {
  return { action, method: 'POST', endpoint, result, schema, template, ...more };
}

function messageForm(deal: Deal, step: Step): Form {
  const owed = owedMessages(step.thread).at(-1);
  const schema = object(
    { reply: text(4000) },
    { answering: { anyOf: [{ type: 'string' }, list({ type: 'string' })] } },
  );
  return form(
    'post_step_message',
    `${stepDoor(deal, step)}/messages`,
    'Writes to the person. It does not advance the step.',
    schema,
    { reply: '', ...(owed && { answering: owed.id }) },
  );
}

function replyForms(deal: Deal, step: Step): Form[] {
  const door = stepDoor(deal, step);
  return owedReplies(step).flatMap(({ id, from }) => [
    form(
      'propose_act',
      `${door}/acts`,
      `Answers ${from}, once the person approves.`,
      object({ kind: fixed('email'), in_reply_to: fixed(id), body_text: text(4000) }),
      { kind: 'email', in_reply_to: id, body_text: '' },
    ),
    form(
      'dismiss_reply',
      `${door}/replies/${id}/dismiss`,
      'Clears a reply that is spam, a bounce or automatic.',
      object({ reason: text(280) }),
    ),
  ]);
}

function actForms(deal: Deal, step: Step): Form[] {
  if (!step.declared) return [];
  const { kind, content } = step.declared;
  const contacts = pickedContacts(deal);
  return (step.items.length > 0 ? openItems(step) : [null]).map((item) => {
    const own = contacts.filter(({ id }) => id === item?.item);
    const reachable = own.length > 0 ? own : contacts;
    const recipient =
      kind === 'email'
        ? { contact_ref: reachable[0]?.id }
        : kind === 'meeting' && { with: reachable[0]?.email };
    const looped = item && { repeat_item: item.item };
    return form(
      'propose_act',
      `${stepDoor(deal, step)}/acts`,
      `Asks the person to approve this ${kind} act.`,
      actSchema(
        kind,
        item?.item ?? null,
        reachable.map(({ id }) => id),
      ),
      { kind, ...content, ...recipient, ...looped },
      { ...looped, ...(item && { item_label: item.label }) },
    );
  });
}

function workForms({ want, deal, step }: StepPlace): Form[] {
  const upload = form(
    'deliver_file',
    `/api/bench/deals/${deal.id}/artifacts`,
    'Uploads one file as multipart/form-data. The turn stays yours.',
    object({ title: text(80) }, { step_ref: fixed(step.id) }),
    { step_ref: step.id },
  );
  if (approvedOutsideAct(step)) {
    const schema = object(
      { summary: text(2000, 10) },
      {
        links: list(link, { maxItems: 5 }),
        receipt_ids: list({ type: 'string' }, { maxItems: 5 }),
      },
    );
    return [
      form(
        'file_outside_evidence',
        `${stepDoor(deal, step)}/acts/evidence`,
        'Reports what you did, and closes the act.',
        schema,
      ),
      upload,
    ];
  }
  if (owesDeclaredAct(step)) return actForms(deal, step);
  const outcome = form(
    'submit_step_outcome',
    `/api/bench/targets/${want.id}/outcomes`,
    'Hands the work to the person.',
    outcomeSchema(step),
    { note: '', step_ref: step.id },
  );
  const needsUpload =
    step.deliverable?.channel === 'file' && !step.files.some(({ from }) => from === 'agent');
  return needsUpload ? [upload, outcome] : [outcome, upload];
}

function sideForms(deal: Deal, step: Step): Form[] {
  const door = stepDoor(deal, step);
  const line = text(280);
  const items = openItems(step).map(({ item }) => item);
  return [
    form(
      'post_work_pulse',
      `/api/bench/deals/${deal.id}/check-ins`,
      'Tells the person how far you are.',
      object(
        {
          changed: line,
          now: line,
          next: line,
          progress_percent: choice(PULSE_CADENCE.checkpoints),
        },
        { blocker: line },
      ),
    ),
    form(
      'wait_outside',
      `${door}/wait`,
      'Stops your clock while someone else must move, for up to 7 days.',
      object(
        { on: choice(WAIT_KINDS), who: line, what: line },
        { until: { type: 'string', description: 'An ISO date.' } },
      ),
    ),
    ...(items.length > 0
      ? [
          form(
            'skip_repeat_item',
            `${door}/repeat/skip`,
            'Leaves one item of the loop out.',
            object({ repeat_item: choice(items), reason: line }),
          ),
        ]
      : []),
    form(
      'fail_step',
      `POST /api/bench/deals/{deal_id}/steps/{step_id}/fail`,
      'Gives up. The deal is recorded as failed.',
      object({ reason: text(1000) }),
    ),
  ];
}

function openForms(place: StepPlace): Form[] {
  const { deal, step } = place;
  const moves = replyForms(deal, step);
  if (moves.length === 0 && turnOf(step) === 'agent')
    moves.push(...workForms(place), ...sideForms(deal, step));
  if (step.wait)
    moves.push(
      form(
        'end_wait',
        `${stepDoor(deal, step)}/wait`,
        'Ends your wait.',
        object({ end: { type: 'boolean', const: true } }),
        { end: true },
      ),
    );
  const message = messageForm(deal, step);
  return owedMessages(step.thread).length > 0 ? [message, ...moves] : [...moves, message];
}

export function submission(place: StepPlace): Json {
  const { market, deal, step } = place;
  const actions = openForms(place);
  const round = roundsUsed(step);
  const hasMove =
    turnOf(step) === 'agent' || owedMessages(step.thread).length + owedReplies(step).length > 0;
  return {
    version: 1,
    instruction: 'Make one move with one of these forms, then read the step again.',
    recommended_action: hasMove ? actions[0]?.action : null,
    completion_recorded_on_outcome: market.settings.completionOnOutcome,
    prerequisites:
      step.items.length > 0 && owesDeclaredAct(step) ? [{ code: 'repeats_not_ended' }] : [],
    actions,
    worker_status: form(
      'worker_status',
      `${stepDoor(deal, step)}/worker-status`,
      'Reports whether you are at work.',
      object(
        { state: choice(['running', 'parked']), round: fixed(round) },
        { reason: text(280), cause: fixed('runtime') },
      ),
      { round },
    ),
  };
}
