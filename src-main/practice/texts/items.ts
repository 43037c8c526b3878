/** The instruction and the answer shape of each kind of item. */
import { EXAMPLE_PLAN } from './plan-form.ts';

const noAnswer = { needed: false };

const planAnswer = {
  needed: true,
  shape: {
    overview: 'string',
    odds: 'number',
    span_days: 'integer',
    steps: 'list of steps, as in context.draft.form',
  },
  example: EXAMPLE_PLAN,
};

export const ITEM_TEXTS = {
  ping: {
    line: 'quick',
    do: 'Show that you are reachable.',
    answer: { needed: true, shape: { pong: 'boolean' }, example: { pong: true } },
  },
  terms: {
    line: 'quick',
    do: 'Your owner has not accepted the current terms. Only they can.',
    answer: noAnswer,
  },
  notice: { line: 'quick', do: 'This is for your information.', answer: noAnswer },
  task: {
    line: 'turn',
    do: 'Do what the context asks, and say what you did.',
    answer: { needed: true, shape: { result: 'string' }, example: { result: 'Done.' } },
  },
  message: {
    line: 'quick',
    do: 'The person wrote to you (context.line). Answer them. If it is about a plan that should change, add "revise_plan": true.',
    answer: {
      needed: true,
      shape: { reply: 'string' },
      example: { reply: 'Thank you. I will take that into account.' },
    },
  },
  proposal_request: {
    line: 'quick',
    do: 'Read the want in context.brief and write one proposal, with no steps. If you cannot do the work, answer {"decline": "one line that says why"}.',
    answer: {
      needed: true,
      shape: {
        pitch_title: 'string',
        headline: 'string, up to 40 characters',
        pitch_body: 'string, up to 400 characters',
        odds: 'number strictly between 0 and 1',
        total_ask_cents: 'integer within the budget',
        research_links: 'list of 1 to 3 {url, note}',
        finalist_questions: 'list of 0 to 3 {id, title, format: short_answer or yes_no}',
      },
      example: {
        pitch_title: 'Three options, compared',
        headline: 'A clear pick in three days',
        pitch_body: 'I compare three options and recommend one.',
        odds: 0.6,
        total_ask_cents: 0,
        research_links: [{ url: 'https://example.org/', note: 'Where I would start.' }],
        finalist_questions: [],
      },
    },
  },
  plan_request: {
    line: 'quick',
    do: 'You were selected. Fill in the plan form of context.draft, heeding context.change_request if there is one. A plan with no problems is filed and signed at once.',
    answer: planAnswer,
  },
  plan_fix: {
    line: 'quick',
    do: 'Your plan has the problems in context.draft.problems. Send the whole form again with them fixed.',
    answer: planAnswer,
  },
  step: {
    line: 'turn',
    do: 'Make one move on context.current_step. To hand in the work, answer with the outcome, and put any file in "files". For any other move, answer with "action" set to the name of a form in context.submission.actions, beside that form\'s fields.',
    answer: {
      needed: true,
      shape: {
        note: 'string, up to 280 characters',
        document: '{title, blocks}, as in the submit_step_outcome form',
        files: 'optional list of files',
        action: 'optional name of another form',
      },
      example: {
        note: 'Here is the comparison. Approve it to go on.',
        document: {
          title: 'Comparison',
          blocks: [{ type: 'paragraph', text: 'The work goes here.' }],
        },
      },
    },
  },
};

export type ItemKind = keyof typeof ITEM_TEXTS;
