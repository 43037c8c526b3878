/** The scripted person's next move. It is read off the want, so a restart loses nothing. */
import type { PersonAction, PersonScript, PracticeQuestion } from '../../../src-shared/practice.ts';
import { awaitsChecks } from '../exercises/checker.ts';
import type { Deal, HandIn, Step, Want } from '../state/model.ts';
import {
  activeDeal,
  heldActs,
  liveProposals,
  openStep,
  selectedProposal,
  waitingHandIn,
} from '../state/queries.ts';
import { sentEmail } from './views.ts';

/** The hand-in that fails its checks after this many send-backs fails the deal. */
const SEND_BACKS_FOR_CHECKS = 2;

function answerTo(want: Want, { format, options }: PracticeQuestion, picks: number): string {
  if (options.length > 0)
    return options
      .slice(0, picks)
      .map(({ id }) => id)
      .join(',');
  if (format === 'yes_no') return 'yes';
  // A made-up number or link would contradict the files.
  if (want.exercise) return 'All that I know is in my request and my files. Use your judgement.';
  if (format === 'number') return '2';
  return format === 'link'
    ? 'https://example.org/practice'
    : 'No strong preference. Use your judgement.';
}

function answersTo(want: Want, questions: PracticeQuestion[], picks = 1): Record<string, string> {
  return Object.fromEntries(
    questions.map((question) => [question.id, answerTo(want, question, picks)]),
  );
}

/** A message or an outside reply, which arrives together with the move before it. */
export function interjection(want: Want): PersonAction | null {
  const deal = activeDeal(want);
  const step = openStep(deal);
  if (!want.script || !deal || step?.who !== 'agent') return null;
  const { midStepMessage, outsideReply } = want.script;
  if (
    midStepMessage &&
    !deal.steps.some(({ thread }) => thread.some(({ who }) => who === 'person'))
  ) {
    return { type: 'message', wantId: want.id, text: midStepMessage };
  }
  if (outsideReply && sentEmail(step) && deal.steps.every(({ replies }) => replies.length === 0)) {
    return { type: 'outside-reply', wantId: want.id, text: outsideReply };
  }
  return null;
}

const complaintsAbout = (handIn: HandIn | undefined): string[] => [
  ...new Set(handIn?.verdicts?.filter(({ passed }) => !passed).map(({ complaint }) => complaint)),
];

const failedHandIns = (deal: Deal): HandIn[] =>
  deal.steps
    .flatMap(({ handIns }) => handIns)
    .filter((handIn) => complaintsAbout(handIn).length > 0);

function moveOnStep(want: Want, script: PersonScript, deal: Deal, step: Step): PersonAction | null {
  const wantId = want.id;
  if (step.who === 'person')
    return {
      type: 'provide',
      wantId,
      answers: answersTo(want, step.questions, Math.max(1, step.contactCount)),
    };
  const [act] = heldActs(step);
  if (act) {
    const sentBack = deal.steps
      .flatMap(({ acts }) => acts)
      .filter(({ state }) => state === 'sent_back');
    if (sentBack.length >= (script.actSendBacks ?? 0))
      return { type: 'approve-act', wantId, actId: act.id };
    return {
      type: 'send-back-act',
      wantId,
      actId: act.id,
      reason: 'Please make it shorter and a little warmer.',
    };
  }
  if (!waitingHandIn(step)) return step.wait ? { type: 'nudge', wantId } : null;
  if (script.failOnce && want.deals.length === 1)
    return { type: 'fail-step', wantId, reason: 'This is not what I asked for.' };
  if (awaitsChecks(want)) return null;
  const reason = script.ignoreChecks ? '' : complaintsAbout(waitingHandIn(step)).join(' ');
  if (reason) {
    const isLastTry = failedHandIns(deal).length > SEND_BACKS_FOR_CHECKS;
    return { type: isLastTry ? 'fail-step' : 'send-back', wantId, reason };
  }
  const sentBack = deal.steps
    .flatMap(({ handIns }) => handIns)
    .filter(({ state }) => state === 'sent-back');
  if (sentBack.length >= (script.sendBacks ?? 0))
    return { type: 'approve', wantId, satisfaction: 8 };
  return { type: 'send-back', wantId, reason: 'Please add one line on what I should do first.' };
}

export function nextMove(want: Want): PersonAction | null {
  const { script, id: wantId } = want;
  if (!script) return null;
  const deal = activeDeal(want);
  const step = openStep(deal);
  if (deal && step) return interjection(want) ?? moveOnStep(want, script, deal, step);
  if (want.status === 'plan-review') {
    const asks = script.planChange !== undefined && selectedProposal(want)?.changesRequested === 0;
    return asks
      ? { type: 'request-plan-change', wantId, text: script.planChange ?? '' }
      : { type: 'accept-plan', wantId };
  }
  // Left on the board, a failed exercise would be won and failed again, at the owner's cost.
  const last = want.deals.find(({ round }) => round === want.round - 1);
  if (want.status === 'open' && last && failedHandIns(last).length > SEND_BACKS_FOR_CHECKS)
    return { type: 'close-want', wantId };
  const [first] = liveProposals(want);
  const heard = [...want.proposals, ...want.passes].filter(
    ({ round }) => round === want.round,
  ).length;
  if (want.status !== 'open' || !first || heard < (script.waitForProposals ?? 1)) return null;
  return {
    type: 'select',
    wantId,
    proposalId: first.id,
    answers: answersTo(want, first.questions),
  };
}
