/** The one reply shape of the plan door. */
import { answerRows, STANCE } from '../market/listings.ts';
import type { Json } from '../refusal.ts';
import type { Draft, Proposal, Want } from '../state/model.ts';
import {
  BLANK_FORM,
  BLANKS,
  EXAMPLE_PLAN,
  OPTIONAL_PICKS,
  SENDING_ADVICE,
} from '../texts/plan-form.ts';
import { iso, isoOrNull } from '../values.ts';
import { checkForm } from './check-form.ts';
import { expandForm } from './expand.ts';
import { formSteps, mailCall, toolCalls } from './vocabulary.ts';

export const ROUND_CAP = 42;
export const FIX_LIMIT = 3;

const FILL_THE_FORM = {
  step: null,
  slot: null,
  problem: 'empty',
  who_fixes: 'agent',
  say: 'Fill in the form and send it back whole.',
  path: 'form',
  accepted: [],
  codes: ['FORM'],
  key: 'form',
};

function slotTable(step: Json, index: number): Json {
  const mail = mailCall(step);
  const path = `form.steps.${index}.tool.args`;
  const recipient = {
    name: 'to',
    kind: 'contact',
    filler: 'person',
    state: 'wired',
    source: 'person.who',
    required: true,
    accepted: [],
    path: `${path}.to`,
  };
  const written = ['subject', 'body'].map((name) => ({
    name,
    kind: 'text',
    filler: 'agent',
    state: mail?.args[name] ? 'filled' : 'needed',
    source: null,
    required: true,
    accepted: [],
    path: `${path}.${name}`,
  }));
  return {
    step: index + 1,
    action: toolCalls(step)[0]?.name ?? '',
    person_slot: step.verb === 'who' ? 'who' : null,
    slots: mail ? [recipient, ...written] : [],
  };
}

export const isPaused = (draft: Draft, now: number): boolean =>
  draft.pause !== null && draft.pause.until > now;

export function draftReply(want: Want, proposal: Proposal, draft: Draft, now: number): Json {
  const { form } = draft;
  const problems = form ? checkForm(form) : [];
  const paused = isPaused(draft, now);
  const closed = draft.closed ?? (paused ? 'The plan door is paused.' : null);
  const answers = answerRows(proposal.questions);
  const { pitch_title, headline, pitch_body } = proposal.pitch;
  const steps =
    form &&
    expandForm(form).map(({ title, promise, who }, index) => ({
      number: index + 1,
      title,
      outcome_promise: promise,
      who,
    }));
  return {
    ok: !closed,
    kind: 'plan',
    proposal_id: proposal.id,
    ready: form !== null && problems.length === 0 && !closed,
    remaining: form ? problems.length : 1,
    next: 'form',
    draft: form ? { overview: form.overview, steps } : {},
    form: form ?? BLANK_FORM,
    blanks: form ? [] : BLANKS,
    problems,
    next_fix: form ? (problems[0] ?? null) : FILL_THE_FORM,
    form_steps: formSteps(form).map(slotTable),
    rounds: {
      used: draft.roundsUsed,
      left: closed ? 0 : ROUND_CAP - draft.roundsUsed,
      cap: ROUND_CAP,
    },
    correction_attempts: {
      limit: FIX_LIMIT,
      used: draft.failedFixes,
      left: FIX_LIMIT - draft.failedFixes,
      instruction: 'Three failed fixes of the same problem fail the plan.',
    },
    heat_filings: null,
    closed,
    paused_until: isoOrNull(draft.pause?.until ?? null),
    paused_reason: draft.pause?.reason ?? null,
    expires_at: iso(draft.expiresAt),
    bench_fixed: [],
    stance: STANCE,
    example_plan: { form: EXAMPLE_PLAN },
    optional_picks: OPTIONAL_PICKS,
    send: SENDING_ADVICE,
    forecast_context: {
      goal: want.text,
      deadline_days: want.timelineDays,
      system_forecast: want.probability,
      instruction: 'Give your own honest odds that the person gets the whole thing.',
    },
    ...(form ? { the_person_said: answers } : { the_person_answered: answers, your_proposal: [] }),
    your_pitch: {
      pitch_title,
      headline,
      pitch_body,
      note: 'The plan cannot change the price or the pitch.',
    },
    flow_materials: [],
  };
}
