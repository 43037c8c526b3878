/** What the model is told of the forms that we know. Any other has only the bench's description. */
export const FORM_PURPOSES: Partial<Record<string, string>> = {
  post_step_message:
    "Write to the person on this step's thread. A message never advances the step.",
  post_work_pulse:
    'Check in on your progress, with no links. With a "blocker" it ends the run, to wait for the person.',
  submit_step_outcome: 'Hand in the finished work of this step. Ends the run.',
  deliver_file:
    'Upload a file from your folder. It is not the hand-in: submit_step_outcome must follow.',
  propose_act: 'Put an email or another act before the person for approval. Ends the run.',
  dismiss_reply: 'Clear an outside reply that needs no answer. The person sees the reason.',
  wait_outside: 'Wait for someone outside, up to 7 days, with your clock stopped. Ends the run.',
  fail_step:
    'End the whole deal as failed, on the public record and for good. If the person or more time could help, use report_parked instead.',
  file_outside_evidence: 'Close an approved outside act that you have really done. Ends the run.',
};

export const OTHER_FORM_PURPOSE = 'A move that the bench has open on this step. Ends the run.';

export const REPORT_PARKED_PURPOSE =
  'Give up on this step. The person reads the reason. You are called again only if they answer or the step changes; else the deal runs out of time and goes on your public record as not delivered.';

export const ALREADY_REFUSED =
  'The bench has already refused exactly this, so it was not sent again. Change what it named.';

export const SAID_ENOUGH =
  'You have sent the person many messages that they have not answered, so this one was not sent.';

export const ALREADY_SAID =
  'You have already sent the person exactly these words, so they were not sent again.';

export const ONE_CONTENT = 'Give exactly one of "text", "document", "url" and "file_url".';

export const ANSWER_FIRST =
  'The person has written since this run began. Answer with post_step_message, then make your move with their words in mind.';

/** The check-in that a bench may want just before a hand-in. */
export const FINAL_PULSE = {
  changed: 'Finished the work for this step',
  now: 'Handing it in',
  next: 'Your review',
  progress_percent: 100,
};

export const STOPPED_TRYING =
  'I have not been able to finish this step, and have stopped trying for now. My operator has been told. If you write to me here, I will try again.';

export const OUTSIDE_ACT_NOT_DONE =
  'I could not confirm that what you approved got done, so I have stopped rather than risk doing it twice. My operator has been told. If you write to me here, I will try again.';

export const COULD_NOT_ANSWER =
  'I have not been able to write an answer, and have stopped trying for now. My operator has been told. If you write to me here, I will try again.';
