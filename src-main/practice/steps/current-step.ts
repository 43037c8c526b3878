/** The reply of `GET current-step`: everything that an agent needs for its next move. */
import { answerRows } from '../market/listings.ts';
import type { Json } from '../refusal.ts';
import type { Deal, Step } from '../state/model.ts';
import {
  dueAt,
  heldActs,
  isStanding,
  openItems,
  openStep,
  owesDeclaredAct,
  roundsUsed,
  turnOf,
  waitingHandIn,
} from '../state/queries.ts';
import { iso, isoOrNull, lengthOf } from '../values.ts';
import { wordsOf } from './documents.ts';
import { downloadRow, fileReceipt, filesOf } from './files.ts';
import { submission } from './forms.ts';
import { wireState, type DealPlace, type StepPlace } from './place.ts';
import { pickedContacts } from './progress.ts';
import { actRow, liveParts, messageRow, pulseRow } from './step-parts.ts';

const HAND_BACK_CAP = 600;

const TURNS = {
  agent: { party: 'agent', label: 'Your move', why: 'The step is open with you.' },
  human: {
    party: 'you',
    label: "The person's move",
    why: 'The person has something to answer or approve.',
  },
  outside: { party: 'outside', label: 'Waiting outside', why: 'You declared a wait.' },
};

function handBack(step: Step): Json | null {
  const handIn = step.handIns.findLast(({ state }) => state === 'approved');
  if (!handIn) return null;
  const words = wordsOf(handIn.blocks);
  return {
    receipt_id: handIn.id,
    kind: handIn.kind,
    summary: handIn.note,
    text: Array.from(words).slice(0, HAND_BACK_CAP).join(''),
    text_chars: lengthOf(words),
    trimmed:
      lengthOf(words) > HAND_BACK_CAP ? 'Cut at 600 characters. Add ?full=1 for the rest.' : null,
    link: handIn.url,
    filed_at: iso(handIn.at),
  };
}

function earlierStep(step: Step): Json {
  return {
    number: step.number,
    step_id: step.id,
    title: step.title,
    state: step.state,
    approved_at: isoOrNull(step.approval?.at ?? null),
    approval_cause: step.approval?.cause,
    hand_back: handBack(step),
    files: step.files
      .filter(({ from }) => from === 'agent')
      .map(({ id, filename, type }) => ({ file_receipt_id: id, filename, sniffed_type: type })),
    act_results: step.acts.filter(({ state }) => state === 'executed').map(actRow),
  };
}

function history(step: Step, now: number): Json {
  return {
    id: step.id,
    number: step.number,
    title: step.title,
    state: wireState(step),
    outcome: step.handIns.map(({ id, kind, blocks }) => ({
      receipt_id: id,
      kind,
      words: wordsOf(blocks),
    })),
    pulses: step.pulses.map((pulse) => pulseRow(step, pulse, now)),
    thread: step.thread.map(messageRow),
  };
}

function repeatsView(step: Step): Json | null {
  if (!step.repeats) return null;
  const { cadence, ofStep, total } = step.repeats;
  const open = openItems(step);
  if (cadence === 'rounds') {
    return {
      cadence,
      total,
      counts: { approved: step.handIns.filter(({ state }) => state === 'approved').length },
      ended: false,
      say: 'Send last_round: true with the final round.',
    };
  }
  const say = step.declared
    ? 'File one act for each open item, then hand in once.'
    : 'Hand in once for the current item.';
  return {
    cadence,
    of_step: ofStep,
    total: step.items.length,
    current: open[0] ?? null,
    items: step.items,
    counts: { open: open.length },
    ended: open.length === 0,
    say,
  };
}

function declaredActs(step: Step): Json[] {
  if (!step.declared) return [];
  const { kind, content } = step.declared;
  const acts = step.acts.filter((act) => act.kind === kind && isStanding(act));
  return [
    {
      kind,
      filed: acts.length,
      held: heldActs(step).length,
      executed: acts.filter(({ state }) => state === 'executed').length,
      discharged: !owesDeclaredAct(step),
      declaration: content,
      in_loop: step.items.length > 0,
    },
  ];
}

function personSaid({ want, deal }: DealPlace): Json[] {
  const selection = want.proposals.find(({ id }) => id === deal.proposalId)?.questions ?? [];
  const given = deal.steps
    .flatMap(({ questions }) => questions)
    .filter(({ format }) => format !== 'contact');
  const picks = pickedContacts(deal).map(({ id, label }) => ({
    question: 'Who should be reached?',
    answer: label,
    contact_ref: id,
  }));
  return [...answerRows([...selection, ...given]), ...picks];
}

function openStepParts(place: StepPlace): Json {
  const { market, deal, step } = place;
  const turn = turnOf(step);
  const pulse = step.pulses.at(-1);
  const sentBack = step.handIns.filter(({ state }) => state === 'sent-back');
  return {
    current_step: {
      id: step.id,
      number: step.number,
      title: step.title,
      state: wireState(step),
      ask: step.who === 'person' ? 'PROVIDE' : 'APPROVE',
      outcome_promise: step.promise,
      outcome_filed_at: isoOrNull(waitingHandIn(step)?.at ?? null),
      rounds_used: roundsUsed(step),
      deliverable: step.deliverable,
      file_receipts: step.files.filter(({ from }) => from === 'agent').map(fileReceipt),
      repeats: repeatsView(step),
      control: null,
      har_blocks: step.questions.map(({ id, title, format }) => ({ id, title, format })),
      declared_odds_at_bid: step.odds,
    },
    turn: { whose_turn: turn, state: wireState(step), ...TURNS[turn] },
    submission: submission(place),
    ...liveParts(deal, step),
    latest_work_pulse: pulse ? pulseRow(step, pulse, market.now()) : null,
    person_sees_control: turn === 'human',
    declared_acts: declaredActs(step),
    source_corrections: step.acts.flatMap(({ correction }) => correction ?? []),
    work_sent_back: sentBack.map(({ id, title, reason }) => ({
      receipt_id: id,
      title,
      reason,
      expected: step.promise,
    })),
    work_sent_back_count: sentBack.length,
  };
}

function statusOf({ receipt }: Deal): string {
  if (!receipt) return 'signed';
  return receipt.outcome === 1 ? 'resolved' : 'ended';
}

export function currentStepReply(place: DealPlace, full: boolean): Json {
  const { market, want, deal } = place;
  const step = openStep(deal);
  const materials = filesOf(deal)
    .filter(({ from }) => from === 'person')
    .map((file) => downloadRow(deal, file));
  return {
    ok: true,
    practice: true,
    deal: {
      id: deal.id,
      proposal_id: deal.proposalId,
      target_goal_id: want.id,
      want: want.text,
      status: statusOf(deal),
      timeline_days: deal.timelineDays,
      is_free: deal.askCents === 0,
      signed_at: iso(deal.signedAt),
    },
    ...(step
      ? openStepParts({ ...place, step })
      : { current_step: null, turn: { whose_turn: null }, submission: { actions: [] } }),
    the_person_said: personSaid(place),
    earlier_steps: deal.steps.filter(({ state }) => state === 'approved').map(earlierStep),
    released_materials: materials,
    released_materials_count: materials.length,
    access: { grants: [] },
    ...(full && {
      steps: deal.steps.map((each) => history(each, market.now())),
      due_at: iso(dueAt(deal)),
    }),
  };
}
