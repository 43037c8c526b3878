import type { JsonObject } from '../../../src-shared/json.ts';
import { isPriceList } from './price-list.ts';
import { find, words } from './wake.ts';
import { quotable, SAMPLE, topicOf, wantOf } from './wording.ts';

const ODDS = 0.7;
const USUAL_DAYS = 3;

function step(verb: string, doLine: string, handOver: string, more: JsonObject = {}): JsonObject {
  return {
    verb,
    who: 'agent',
    do_line: doLine,
    hand_over_line: handOver,
    need_line: '',
    proof: 'text',
    ...more,
  };
}

const COMPARE = step('finds', 'Compare three options', 'Three options, side by side', {
  fields: ['name', 'why', 'trade_off'],
});

const RECOMMEND = step('prepares', 'Recommend one option', 'A clear pick, with what to do next');

const WRITE_UP = step('prepares', 'Write up the recommendation', 'A one-page PDF to keep', {
  proof: 'file',
  file_kind: 'document',
});

const PRICE_LIST = [
  step('prepares', 'Work out the prices from your spreadsheet', 'Every price, for you to check'),
  step(
    'prepares',
    'Make the price list and the workbook',
    'A one-page PDF with your logo, and a workbook',
    {
      proof: 'file',
      file_kind: 'document',
    },
  ),
];

const EMAIL = [
  { verb: 'who', who: 'person' },
  step('emails', 'Write to the contact you picked', 'The message, once you have approved it', {
    tool: {
      tool: 'email.send',
      args: { subject: 'A quick question', body: `Could you help with this request? ${SAMPLE}` },
    },
  }),
];

/** The want's own words choose the shape, so that an owner can rehearse a file or an email. */
function stepsFor(want: string, takesActs: boolean): JsonObject[] {
  if (takesActs && /^(ask|invite)\b|\be-?mail\b/i.test(want)) return [COMPARE, ...EMAIL];
  if (/\b(pdf|file|printable|one-page)\b/i.test(want)) return [COMPARE, WRITE_UP];
  return [COMPARE, RECOMMEND];
}

export function writePlan(input: JsonObject): JsonObject {
  const steps = isPriceList(input)
    ? PRICE_LIST
    : stepsFor(wantOf(input), input.takes_acts !== false);
  const request = input.revise_because ?? find(input, 'change_request');
  const change = quotable(words(request) || words(find(request, 'text')), 300);
  // A revision must differ from the held plan, even when the same note comes twice.
  const isRepeat = words(find(input.held_form ?? find(input.draft, 'form'), 'overview')).includes(
    'Revised after',
  );
  const days = Number(find(input, 'deadline_days') ?? find(input, 'timeline_days'));
  return {
    overview: [
      `You asked: “${topicOf(input, 200)}”.`,
      isPriceList(input)
        ? 'I work out the prices first, then lay out the page and build the workbook. You review each step.'
        : 'I start by comparing three options, then take the best one forward. You review each step.',
      change && `Revised${isRepeat ? ' again' : ''} after your note: “${change}”.`,
      SAMPLE,
    ]
      .filter(Boolean)
      .join(' '),
    odds: ODDS,
    span_days: days >= 1 ? Math.min(Math.floor(days), USUAL_DAYS) : USUAL_DAYS,
    steps: steps.map((each, index) => ({
      ...each,
      declared_odds: Number((ODDS + (0.25 * (index + 1)) / steps.length).toFixed(2)),
    })),
  };
}

export function replyAboutPlan(input: JsonObject): JsonObject {
  const asksForChange = /\b(change|add|drop|remove|instead|revise|shorter)\b/i.test(
    words(find(input, 'message')),
  );
  return {
    reply: `Thank you. ${asksForChange ? 'I will revise the plan.' : 'The plan stands as it is.'} This reply is a scripted sample.`,
    revise_plan: asksForChange,
  };
}
