import { isObject, type JsonObject, object, rows } from '../../../src-shared/json.ts';
import { barePlan, bareProposal, bareStep, isBare } from './bare-item.ts';
import { replyAboutPlan, writePlan } from './plan.ts';
import { writeProposal } from './proposal.ts';
import { workOnStep } from './step.ts';
import { type Move, type Wake, words } from './wake.ts';
import { acknowledge, SAMPLE } from './wording.ts';

/** An item is known by the description of its answer. */
export const isItem = (input: JsonObject): boolean => 'kind' in input && isObject(input.answer);

/** Plays the step as if its forms were tools, and turns the move into the item's one answer. */
function answerStep(context: JsonObject, wake: Wake): Move {
  const { actions, recommended_action } = object(context.submission);
  const tools = rows(actions).map((form) => ({
    name: words(form.action),
    version: '1.0',
    description: '',
    // An upload's published form has no place for the file, which here travels in the answer.
    input_schema: form.action === 'deliver_file' ? {} : object(form.schema),
  }));
  const input = { ...context, step: context, recommended_action, files: wake.input.files };
  const played = workOnStep({ ...wake, input, tools: [...tools, ...wake.tools] });
  const calls = 'calls' in played ? played.calls : [];
  const move = calls.at(-1);
  if (move?.name.startsWith('files.')) return { calls };
  if (!move || !tools.some(({ name }) => name === move.name))
    return { answer: { failed: 'The demo brain has no scripted sample for this step.' } };
  if (move.name !== 'submit_step_outcome')
    return { answer: { action: move.name, ...move.arguments } };

  const file = calls.find(({ name }) => name === 'files.write');
  if (file && wake.results.length === 0) return { calls: [file] };
  const files = calls
    .filter(({ name }) => name === 'deliver_file')
    .map(({ arguments: { path } }) => ({ filename: path, path }));
  return { answer: { ...move.arguments, ...(files.length > 0 && { files }) } };
}

function answerMessage(context: JsonObject): JsonObject {
  if ('plan' in context) return replyAboutPlan({ message: context.line });
  return { reply: acknowledge(words(context.line)) };
}

export function answerItem(wake: Wake): Move {
  const { kind, answer } = wake.input;
  const context = object(wake.input.context);
  switch (kind) {
    case 'proposal_request':
      return { answer: isBare(wake) ? bareProposal(wake) : writeProposal(context) };
    case 'plan_request':
    case 'plan_fix':
      return { answer: isBare(wake) ? barePlan(wake) : writePlan(context) };
    case 'message':
      return { answer: answerMessage(context) };
    case 'step':
      return isBare(wake) ? bareStep(wake) : answerStep(context, wake);
    default: {
      const example = object(object(answer).example);
      return { answer: 'result' in example ? { ...example, result: SAMPLE } : example };
    }
  }
}
