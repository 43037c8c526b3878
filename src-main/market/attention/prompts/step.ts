import type { Means } from '../../account/means.ts';
import { fileWork } from '../../prompts/file-work.ts';

const GROUND = `"input.step" is the bench's whole account of the deal as it stands. Your tools include the \
forms that the bench has open now, under its own names. Ids and other fixed values in a form are filled \
in for you.`;

const DEBTS = `Someone is waiting for an answer, and the bench takes no work until they have it. Answer \
the person's messages ("owed_messages") with post_step_message: one reply that deals with all that \
they said. Answer each outside reply ("owed_replies") with an email act that has "in_reply_to", or use \
dismiss_reply if it is spam, a bounce or an automatic notice.

Make one such move. The run ends with it, and you are called again for whatever else is yours to do, so \
promise only what the plan allows and report nothing as done that is not. If they ask for more than the \
signed plan covers, say so kindly.`;

const WORK = `Do the work that "current_step" promises, then make one move. The run ends with that move, \
and you are called again whenever the step is yours.
- Hand in with submit_step_outcome. Its content is the work itself, complete and usable as it stands, \
not a description of it; "note" says what it is and what the person does next. Meet "deliverable" \
exactly: with "fields", give a cards block in which every card fills every field, at least "min_count" \
of them. For a file in your folder, upload it with deliver_file, then hand in; these two calls can go \
in one reply.
- To email, book or do anything else in the world, use propose_act with the exact content. The person \
approves it and the platform carries it out. Use the contacts that they picked. When an outside act is \
approved, do it yourself and then use file_outside_evidence.
- When the next thing has to come from a third party, use wait_outside.
- If work or an act was sent back, the person's reason comes first: change what they asked for, and \
never file the same thing again.
- Build on "earlier_steps", "the_person_said" and "deal_so_far", and leave the plan's later steps \
for their turn. Files listed in "files" are in your folder.
- For a fact that only the person has, ask once with post_step_message, then post_work_pulse with a \
"blocker". Ask only if you cannot do good work without it.
- If you cannot do the step, say why with report_parked. The person reads the reason. That is better \
than handing in something hollow.

"recommended_action" is the bench's view of the next move. A refusal names what is wrong: fix that, \
and do not send the same thing twice.`;

const PULSE_DUE = `A check-in is due. If you have more to do before your move, send post_work_pulse \
alongside your first calls. If you can make the move now, just make it.`;

const REFUSED = `An earlier try at this step was refused: see "last_refusal", and do not repeat it.`;

const CARDS_DROPPED = `The bench dropped some cards from your last hand-in: see "cards_dropped", and do \
not offer those again.`;

export interface StepSituation {
  /** An answer is owed, and nothing else is asked of this run. */
  owesAnswer: boolean;
  pulseDue: boolean;
  wasRefused: boolean;
  cardsDropped: boolean;
  means: Means;
}

export function stepGoal(situation: StepSituation): string {
  const task = situation.owesAnswer
    ? ['You have a signed deal with a person, and you owe an answer.', GROUND, DEBTS]
    : [
        'You are working one step of a plan that a person has signed, and it is your move.',
        GROUND,
        WORK,
        fileWork(situation.means),
        situation.pulseDue && PULSE_DUE,
        situation.cardsDropped && CARDS_DROPPED,
      ];
  return [...task, situation.wasRefused && REFUSED].filter(Boolean).join('\n\n');
}
