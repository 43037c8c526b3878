/** What the person can do. The owner and the scripted person go through the same rules. */
import type { PersonAction, PracticeQuestion } from '../../../src-shared/practice.ts';
import { exerciseFiles } from '../exercises/catalog.ts';
import { endBidding, postWant, repost } from '../market/wants.ts';
import { reopenPlan } from '../plans/draft.ts';
import { refuse } from '../refusal.ts';
import type { Market } from '../state/market.ts';
import type { Act, Message, Step, Want } from '../state/model.ts';
import {
  activeDeal,
  heldActs,
  liveProposals,
  openStep,
  selectedProposal,
  waitingHandIn,
} from '../state/queries.ts';
import { approveAct, sendActBack } from '../steps/acts.ts';
import { filesOf, storeFile } from '../steps/files.ts';
import type { StepPlace } from '../steps/place.ts';
import { approveHandIn, closeStep, resolveDeal, signDeal } from '../steps/progress.ts';
import type { IncomingFile } from '../steps/sniff.ts';
import { newId, textOf } from '../values.ts';
import { allowedActions, sentEmail, wantSummary } from './views.ts';

type WantAction = Exclude<PersonAction, { type: 'post-want' }>;

const personsMessage = (market: Market, text: string, owed = true): Message => ({
  id: newId('m'),
  who: 'person',
  text,
  at: market.now(),
  owed,
});

function readAnswer({ title, format, options }: PracticeQuestion, given: string): string {
  if (format === 'yes_no') {
    return /^(yes|no)$/i.test(given)
      ? given.toLowerCase()
      : refuse(422, 'answer_invalid', `Answer "${title}" with yes or no.`);
  }
  if (options.length === 0) return given;
  const picks = format === 'contact' ? given.split(',').map(textOf) : [given];
  if (!picks.every((pick) => options.some(({ id }) => id === pick)))
    refuse(422, 'answer_invalid', `Answer "${title}" with one of its options.`);
  return picks.join(',');
}

function recordAnswers(questions: PracticeQuestion[], answers: Record<string, string> = {}): void {
  for (const question of questions) {
    const given = textOf(answers[question.id]);
    if (given) question.answer = readAnswer(question, given);
  }
}

function provide(
  place: StepPlace,
  answers: Record<string, string> | undefined,
  files: IncomingFile[],
): void {
  const { market, want, deal, step } = place;
  recordAnswers(step.questions, answers);
  for (const file of files) storeFile(place, 'person', file.filename, file);
  // An agent may ask for the files that came with the want.
  const given = (want.exercise ? filesOf(deal) : step.files).filter(
    ({ from }) => from === 'person',
  );
  for (const question of step.questions) {
    if (question.format === 'file')
      question.answer = given.map(({ filename }) => filename).join(', ') || null;
    if (question.answer === null)
      refuse(
        422,
        'answer_required',
        `"${question.title}" still needs ${question.format === 'file' ? 'a file' : 'an answer'}.`,
      );
  }
  closeStep(market, want, deal, step, { cause: 'person' });
}

function heldAct(step: Step, actId: string): Act {
  return (
    heldActs(step).find(({ id }) => id === actId) ??
    refuse(409, 'act_not_held', 'That act is no longer waiting for you.')
  );
}

function actOnStep(place: StepPlace, action: WantAction, files: IncomingFile[]): void {
  const { market, want, deal, step } = place;
  switch (action.type) {
    case 'approve':
      return approveHandIn(market, want, deal, step, {
        cause: 'person',
        satisfaction: action.satisfaction,
      });
    case 'send-back':
      Object.assign(waitingHandIn(step) ?? {}, { state: 'sent-back', reason: action.reason });
      return;
    case 'approve-act':
      return approveAct(place, heldAct(step, action.actId));
    case 'send-back-act':
      return sendActBack(step, heldAct(step, action.actId), action.reason);
    case 'provide':
      return provide(place, action.answers, files);
    case 'attach':
      for (const file of files) storeFile(place, 'person', file.filename, file);
      return;
    case 'message':
      step.thread.push(personsMessage(market, action.text));
      return;
    case 'outside-reply': {
      const email = sentEmail(step);
      if (email)
        step.replies.push({
          id: newId('in'),
          actId: email.id,
          from: textOf(email.content.to),
          text: action.text,
          at: market.now(),
          answeredAt: null,
        });
      step.wait = null;
      return;
    }
    case 'nudge':
      step.wait = null;
      return;
    case 'fail-step':
      return resolveDeal(market, want, deal, 'failed', action.reason);
    default:
  }
}

function releaseFiles(market: Market, want: Want): void {
  const deal = activeDeal(want);
  const step = openStep(deal);
  if (!want.exercise || !deal || !step) return;
  for (const file of exerciseFiles(want.exercise))
    storeFile({ market, want, deal, step }, 'person', file.filename, file);
}

function actBeforeSigning(market: Market, want: Want, action: WantAction): void {
  const proposal = selectedProposal(want);
  if (action.type === 'select') {
    const chosen =
      liveProposals(want).find(({ id }) => id === action.proposalId) ??
      refuse(409, 'proposal_not_active', 'That proposal is no longer on offer.');
    recordAnswers(chosen.questions, action.answers);
    want.selectedId = chosen.id;
    want.status = 'planning';
  } else if (action.type === 'repost') {
    repost(market, want);
  } else if (action.type === 'close-want') {
    endBidding(want);
    want.status = 'closed';
  } else if (action.type === 'message') {
    proposal?.thread.push(personsMessage(market, action.text));
  } else if (action.type === 'accept-plan' && proposal?.filedPlan) {
    signDeal(market, want, proposal, proposal.filedPlan.form);
    releaseFiles(market, want);
  } else if (action.type === 'request-plan-change' && proposal) {
    const message = personsMessage(market, action.text, false);
    proposal.thread.push(message);
    proposal.changeRequest = { id: message.id, text: action.text };
    proposal.changesRequested += 1;
    reopenPlan({ market, want, proposal });
  }
}

function actOnWant(market: Market, action: WantAction, files: IncomingFile[]): Want {
  const want = market.want(action.wantId);
  if (!allowedActions(want).includes(action.type)) {
    refuse(409, 'not_possible_now', `That is not possible now. ${wantSummary(want).standing}`);
  }
  const deal = activeDeal(want);
  const step = openStep(deal);
  if (action.type === 'set-script') {
    want.script = action.script;
    // Asking for a shipped want to be played is asking for it to be worked now.
    if (want.seeded) want.invite = action.script !== null;
  } else if (deal && step) actOnStep({ market, want, deal, step }, action, files);
  else actBeforeSigning(market, want, action);
  return want;
}

export function applyAction(market: Market, action: PersonAction, files: IncomingFile[]): Want {
  const want =
    action.type === 'post-want' ? postWant(market, action.want) : actOnWant(market, action, files);
  market.effect(`person.${action.type}`, null, want.id);
  return want;
}
