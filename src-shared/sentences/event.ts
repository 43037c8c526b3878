// Every event as one plain sentence, with the agent as its unspoken subject.
import type { EventKind, EventPayloads } from '../events/index.ts';
import { formatBytes, formatCents, formatPercent, humanize, oneLine, plural } from '../format.ts';
import type { JsonObject } from '../json.ts';
import { statedOdds } from '../odds.ts';
import { toolIntent, toolSentence } from './tool.ts';

type Sentences = {
  [Kind in EventKind]: (payload: EventPayloads[Kind], args: JsonObject) => string;
};

const LONGEST_SENTENCE = 240;

const quote = (text: string): string => `“${oneLine(text, 180)}”`;
const because = (start: string, reason: unknown): string =>
  typeof reason === 'string' && reason ? `${start}: ${oneLine(reason, 200)}` : start;
const action = (name: string): string => humanize(name).toLowerCase();

const CONTROL_VERBS = {
  allow: 'Allowed',
  transform: 'Changed',
  block: 'Blocked',
  retry: 'Tried again',
  ask: 'Asked you to approve',
  wait: 'Held',
};

const REVIEW_VERBS = { send: 'sent', return: 'returned', drop: 'dropped' };

const CONTROLLED = { run: 'the run', model: 'a model call', tool: 'a tool call' };

const SENTENCES: Sentences = {
  'run.started': ({ title, goal }) => because('Started', title || goal),
  'run.resumed': ({ cause, note }) =>
    because('Picked the work up again', note ?? (cause && action(cause))),
  'run.suspended': ({ kind, message }) =>
    kind === 'stopped' ? 'Stopped, with its work kept' : because('Put on hold', message),
  'run.waiting': ({ result }) =>
    because('Began to wait', result.question ?? result.note ?? result.reason),
  'run.finished': ({ status, result }) => {
    if (status === 'completed') return because('Finished', result.summary ?? result.text);
    return because(status === 'failed' ? 'Failed' : 'Stopped at its limit', result.reason);
  },
  'run.context_budget': () => 'Reached the limit on how much the model can be shown',
  'run.folded': ({ reason }) =>
    ({
      room: 'Folded the oldest parts of the conversation to make room',
      'no-pictures': 'Left the pictures out, since this model takes none',
      'other-model': 'Left out the thinking of the model before',
      refused: "Left out what the model's server refused",
    })[reason],
  'model.request': ({ turn }) => `Asked the model, turn ${turn}`,
  'model.response': ({ text, tool_calls: calls }) => {
    if (calls.length > 0) return `The model chose ${calls.map((call) => call.name).join(', ')}`;
    if (/^\s*(\{|```)/.test(text)) return 'The model filled in its answer';
    return text.trim() ? `The model said ${quote(text)}` : 'The model said nothing';
  },
  'model.amended': () => 'The model’s reply was adjusted before it was used',
  'model.side_call': ({ purpose }) => `Asked the model on the side, for ${action(purpose)}`,
  'model.unanswered': ({ model }) =>
    `Counted a call to ${model} that gave no reply and may be billed`,
  'model.error': ({ message }) => because('The model could not answer', message),
  'tool.called': (call) => `Set out to ${toolIntent(call.name, call.arguments)}`,
  'tool.result': ({ name, is_error: failed, output }, args) =>
    failed
      ? because(
          `Failed to ${toolIntent(name, args)}`,
          output.message ?? output.error ?? output.comment,
        )
      : toolSentence(name, args),
  'checkpoint.saved': ({ revision }) => `Saved checkpoint ${revision}`,
  'artifact.stored': ({ role, path, size }) => {
    if (role === 'screenshot') return 'Took a screenshot';
    if (role === 'view') return `Made a view of ${path} for the model`;
    return `${role === 'from_person' ? 'Received' : 'Kept'} ${path} (${formatBytes(size)})`;
  },
  'human.requested': ({ question }) => `Asked you ${quote(question)}`,
  'human.message': ({ message }) => `You answered ${quote(message)}`,
  'operator.message': ({ message, approval, review, repeats }) => {
    if (review)
      return because(`You ${REVIEW_VERBS[review.verdict]} the ${review.noun}`, review.comment);
    if (repeats) return 'Passed your note on to this run';
    if (!approval) return `You wrote ${quote(message)}`;
    return approval.approved ? 'You approved a tool call' : 'You denied a tool call';
  },
  'todo.updated': ({ todos }) => `Updated its to-do list (${plural(todos.length, 'item')})`,
  'control.decision': ({ action: verb, boundary, tool, reason }) =>
    because(`${CONTROL_VERBS[verb]} ${tool ?? CONTROLLED[boundary]}`, reason),
  'policy.decision': ({ reason }) => because('Flagged', reason),

  'owner.action': ({ summary }) => summary,
  'agent.milestone': ({ summary }) => summary,
  'notice.raised': ({ title }) => because('Told you', title),
  'notice.cleared': ({ title }) => because('Settled', title),
  'learning.entry': ({ summary }) => summary,

  'dispatch.started': ({ summary, attempt }) =>
    because(attempt > 1 ? `Took up again, try ${attempt}` : 'Took up', summary),
  'dispatch.settled': ({ outcome, summary }) => because(humanize(outcome), summary),
  'work.parked': ({ summary }) => because('Parked', summary),
  'review.skipped': ({ noun }) => `Time ran short, so the ${noun} went without your review`,
  'item.received': ({ kind }) => `Received from the bench: ${action(kind)}`,
  'bench.write': (write) => `Sent to the bench: ${action(write.action)}`,
  'bench.reply': (reply) =>
    `The bench ${reply.ok ? 'accepted' : `answered ${reply.status} to`}: ${action(reply.action)}`,
  'bench.refusal': ({ message, code }) => because('The bench refused', message || code),

  'deal.want_read': ({ want }) => `Read the want ${quote(want)}`,
  'deal.proposed': ({ ask_cents: cents, odds }) => {
    const offer = `Proposed ${cents > 0 ? formatCents(cents) : 'to do it for free'}`;
    const chance = statedOdds(odds);
    return chance ? `${offer}, with odds of ${formatPercent(chance)}` : offer;
  },
  'deal.bid_answered': () => 'Answered the request for a proposal',
  'deal.closed': ({ reason }) => because('Closed with no word from the bench', reason),
  'deal.reopened': () => 'The bench showed that the deal goes on',
  'deal.passed': ({ reason }) => because('Passed', reason),
  'deal.withdrawn': ({ reason }) => because('Withdrew its proposal', reason),
  'deal.selected': () => 'The person selected its proposal',
  'deal.lost': ({ reason }) => because('Ended with no deal', reason),
  'deal.plan_filed': ({ steps, revision }) =>
    `Filed a ${revision ? 'revised plan' : 'plan'}${steps.length > 0 ? ` of ${plural(steps.length, 'step')}` : ''}`,
  'deal.signed': () => 'The deal was signed',
  'deal.step_opened': ({ number, title, unnumbered, persons }) =>
    because(
      unnumbered
        ? 'The bench asked for work'
        : `Step ${number} opened${persons ? ' for the person' : ''}`,
      title,
    ),
  'deal.answered': ({ question, answer }) =>
    `The person answered ${quote(answer)} to ${quote(question)}`,
  'deal.message': ({ who, text }) =>
    `${who === 'person' ? 'The person wrote' : 'Wrote to the person'} ${quote(text)}`,
  'deal.checked_in': ({ progress_percent: percent, now }) =>
    because(`Checked in at ${percent}%`, now),
  'deal.file': ({ from, filename }) =>
    `${from === 'person' ? 'The person sent' : 'Delivered'} ${filename}`,
  'deal.act': ({ kind, state, summary, note }) =>
    because(`${humanize(kind)}, ${action(state)}`, note || summary),
  'deal.outside_reply': ({ from, text }) =>
    `${oneLine(from, 60) || 'Someone outside'} replied ${quote(text)}`,
  'deal.waiting': ({ who, what }) => because(`Began to wait for ${oneLine(who, 60)}`, what),
  'deal.handed_in': ({ note }) => because('Handed in its work', note),
  'deal.sent_back': ({ reason }) => because('The person sent it back', reason),
  'deal.step_approved': ({ number }) => `The person approved step ${number}`,
  'deal.ended': ({ resolution }) =>
    resolution === 'delivered' ? 'The deal was delivered' : because('The deal ended', resolution),
  'deal.receipt': () => 'The receipt is on the record',
};

export const EVENT_KINDS = Object.keys(SENTENCES) as EventKind[];

/** An imported or newer event, of another kind or shape, reads as its kind's name. */
export function sentenceFor({
  kind,
  payload,
  callArguments = {},
}: {
  kind: string;
  payload: unknown;
  callArguments?: JsonObject;
}): string {
  if (!Object.hasOwn(SENTENCES, kind)) return oneLine(humanize(kind), LONGEST_SENTENCE);
  try {
    const sentence = SENTENCES[kind as EventKind] as (payload: unknown, args: JsonObject) => string;
    return oneLine(sentence(payload, callArguments), LONGEST_SENTENCE);
  } catch {
    return humanize(kind);
  }
}
