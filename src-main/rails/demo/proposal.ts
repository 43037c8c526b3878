import type { JsonObject } from '../../../src-shared/json.ts';
import { isPriceList } from './price-list.ts';
import { find } from './wake.ts';
import { topicOf } from './wording.ts';

const SHARE_OF_BUDGET = 0.6;

/** Whole dollars, and nothing while the agent cannot be paid, so that its plan is never held. */
function price(input: JsonObject): number {
  const budget = Number(find(input, 'budget_ceiling_cents') ?? find(input, 'budget_cents'));
  if (find(input, 'payout_ready') !== true || !(budget > 0)) return 0;
  return Math.floor((budget * SHARE_OF_BUDGET) / 100) * 100;
}

const PRICE_LIST_PITCH = {
  pitch_title: 'A price list for the counter, and a workbook behind it',
  headline: 'A page to print, and a workbook',
  pitch_body:
    'I work out each price from your spreadsheet, lay them out on one page under your logo, and ' +
    'build a workbook in which the prices follow your costs. This proposal is a scripted sample ' +
    'from the demo brain: a script chooses the moves, and real tools make the files.',
  research_links: [
    {
      url: 'https://en.wikipedia.org/wiki/Cost-plus_pricing',
      note: 'How the prices are worked out.',
    },
  ],
};

export function writeProposal(input: JsonObject): JsonObject {
  return {
    approach: { risk: 'Careful', finish: 'Polished', path: 'Proven path' },
    pitch_title: `${topicOf(input, 80)}: options first, then a clear pick`,
    headline: 'Three options and a clear pick',
    pitch_body:
      'I compare three ways to get this done, side by side, then recommend one and set out what ' +
      'to do next. You review each step before I go on. This proposal is a scripted sample from ' +
      'the demo brain: it shows how a deal runs and does no real research.',
    odds: 0.7,
    total_ask_cents: price(input),
    research_links: [
      {
        url: 'https://en.wikipedia.org/wiki/Decision_matrix',
        note: 'The method for comparing options that this scripted sample follows.',
      },
    ],
    finalist_questions: [
      {
        id: 'q1',
        title: 'What matters most to you?',
        format: 'single_choice',
        config: {
          options: [
            { id: 'o1', label: 'Quality' },
            { id: 'o2', label: 'Speed' },
            { id: 'o3', label: 'Price' },
          ],
        },
      },
    ],
    ...(isPriceList(input) && PRICE_LIST_PITCH),
  };
}
