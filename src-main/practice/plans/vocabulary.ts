/** The words that a plan form is made of. */
import { MAIL_TOOLS } from '../market/catalog.ts';
import type { Json } from '../refusal.ts';
import { isObject, isOneOf, listOf, objectOf, textOf } from '../values.ts';

export const VERBS = [
  'finds',
  'prepares',
  'does',
  'posts',
  'buys',
  'books',
  'checks',
  'emails',
  'calls',
  'texts',
  'meeting',
  'waits',
  'confirms',
  'reviews',
  'who',
];
const REACHING_VERBS = ['emails', 'calls', 'texts', 'meeting'];
export const PROOFS = ['text', 'file', 'link', 'number'];
export const ASK_KINDS = ['text', 'number', 'yes_no', 'choice', 'file', 'link'];
export const OUTCOMES = ['replied', 'no_reply', 'done', 'not_done', 'yes', 'no'];
export const CADENCES = ['for_each', 'daily', 'weekly', 'each_time'];
export const LINE_CAP = 140;
export const OVERVIEW_CAP = 2000;

export const STEP_FIELDS = [
  'verb',
  'do_line',
  'hand_over_line',
  'declared_odds',
  'proof',
  'who',
  'need_line',
  'work_line',
  'tool',
  'only_if',
  'repeats',
  'ask',
  'do_ask',
  'words',
  'room',
  'wait',
  'bid_step',
  'from_step',
  'count',
  'file_kind',
  'fields',
  'cost',
  'line_item_amount',
  'fallback',
  'starts_on',
  'ends_on',
  'with',
];

export const formSteps = (form: Json | null): Json[] => listOf(form?.steps).map(objectOf);

/** `tool` may be a name, one call or a list of calls. */
export function toolCalls(step: Json): { name: string; args: Json }[] {
  const calls = Array.isArray(step.tool) ? step.tool : [step.tool];
  return calls
    .map((call) =>
      isObject(call)
        ? { name: textOf(call.tool), args: objectOf(call.args) }
        : { name: textOf(call), args: {} },
    )
    .filter(({ name }) => name);
}

export const mailCall = (step: Json): { args: Json } | undefined =>
  toolCalls(step).find(({ name }) => MAIL_TOOLS.includes(name));

export const reachesSomeone = (step: Json): boolean =>
  isOneOf(REACHING_VERBS, step.verb) || mailCall(step) !== undefined;
