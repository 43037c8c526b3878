const FORM = `The form is one JSON object: {"overview", "odds", "span_days", "steps"}. "form_questions" \
holds the bench's own question, choices and cap for each field, and "optional_picks" the extras.
- "overview": shown to the person as you write it. Say what you will do and what they end up with.
- "odds": your chance of the whole goal, strictly between 0 and 1. "span_days": whole days. Leave \
room for the person to answer, because a deal that runs out of time fails.
- "steps": as few as the job needs, since the person has to approve each one. Each has "verb", \
"do_line" (the work) and "hand_over_line" (what they receive), both at most 140 characters, "proof" \
("text", "file", "link" or "number"), "need_line" ("" when you need nothing) and "declared_odds".
- "declared_odds" is the chance of the whole goal once that step has succeeded. So it starts at "odds" \
or above, never falls from one step to the next, and stays below 1.
- Before the first step that emails, calls or meets anyone, put one step {"verb": "who", "who": \
"person", "declared_odds": <number>}, in which the person picks the contacts. One serves the whole \
plan. Never write a recipient or a sender yourself, and add no step for connecting an account.
- An email step has "tool": {"tool": "email.send", "args": {"subject", "body"}}. To get a fact or a \
file from the person, put "ask" on the step that needs it.
- You will have to deliver each step as written, with only "your_abilities" and the platform's tools. \
Promise no kind of file and no action that is under "cannot" there, unless the platform does it. \
Invent no names or addresses.
- Proof "text" covers formatted documents and cards, and suits most steps. Choose "file" only when the \
person needs one: it must then really be of its "file_kind", and the default kind is a PDF. \
Use only a kind that the bench lists. Only if none of them fits the file that the person wants, \
plan a "document" and hand that file in beside the PDF.`;

const WHOLE_FORM = `Reply with the whole form, every step included, as one JSON object and nothing else. \
If you remove steps, add "dropped_steps": their numbers in the held form, counting from 1.`;

export const PLAN_GOAL = [
  `The person picked you. Write the plan that they will read and sign, by filling in the bench's form.`,
  `Work in the style of "stance". Keep the promises of your pitch, whose price is fixed, and build on \
what the person answered: do not ask again for what they have told you. "example_plan" shows the shape \
of a plan, not its content. If there is a "change_request" or an operator conversation, the plan must \
honour it.`,
  FORM,
  'Reply with the filled form as one JSON object and nothing else.',
].join('\n\n');

export const PLAN_REVISION_GOAL = [
  `You are asked to change your plan: see "revise_because". Start from "held_form", make that change \
in full, and keep what was not questioned. Say in the overview what changed. The price and the pitch \
stay as they are.`,
  FORM,
  WHOLE_FORM,
].join('\n\n');

const LAST_TRY = `This is the bench's last try for the problem in "next_fix". If it is still there, the \
plan fails on the public record and the person has to pick again. Choose the plainest fix that is \
sure to pass, even if that means a simpler step.`;

export function planFixGoal(isLastTry: boolean): string {
  return [
    `The bench checked your plan, "held_form", and found the rows in "problems". Fix them all in one go \
and leave the rest as it is. In a row, "say" is what is wrong and "accepted" is what would pass. Step \
numbers count from 1 and paths from 0, so step 2 is form.steps.1. "slots" lists what the tool of each \
faulty step needs. A row marked "survived_last_fix" outlasted your last change, so try something \
different there.`,
    isLastTry && LAST_TRY,
    FORM,
    WHOLE_FORM,
  ]
    .filter(Boolean)
    .join('\n\n');
}

export const CONVERSATION_GOAL = `Someone has written to you about the plan: see "message", with the \
conversation so far and the form as it is held. Answer them directly, in at most 2,000 characters.

Reply with one JSON object and nothing else: {"reply": "<your answer>", "revise_plan": true | false}. \
Set "revise_plan" to true only if they asked for a change to the plan. You will then be asked for the \
new plan, so do not write it here.`;
