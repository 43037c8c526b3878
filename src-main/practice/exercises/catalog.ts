/** The exercises: what each person asks for, the files that they give, and how they judge the result. */
import { readFileSync } from 'node:fs';
import figures from '../../../assets/practice-wants/figures.json' with { type: 'json' };
import type { ExerciseName, NewWant } from '../../../src-shared/practice.ts';
import type { Verdict, Want } from '../state/model.ts';
import { extensionOf, type IncomingFile } from '../steps/sniff.ts';
import { BOOKING } from './town-guide.ts';
import {
  hasAmounts,
  isAmong,
  mentions,
  mentionsDate,
  numbersIn,
  type OpenedFile,
  type Work,
} from './work.ts';

/** Its complaints are what the person says of a failure, and never hold the answer. */
type Check = (work: Work) => Verdict[];

interface Exercise {
  text: string;
  /** `{bench}` stands for the bench's address, which may change between starts. */
  details: string;
  files: string[];
  checks: Check[];
}

type FileCheck = [name: string, complaint: string, passes: (file: OpenedFile) => boolean];

const check =
  (name: string, complaint: string, passes: (work: Work) => boolean): Check =>
  (work) => [{ name, complaint, passed: passes(work) }];

const sum = (amounts: number[]): number => amounts.reduce((total, amount) => total + amount, 0);

const FILE_WORDS = { pdf: 'PDF', xlsx: 'Excel workbook', docx: 'Word file' };

/** That a file of this type is there, then checks on it. Without the file they make one complaint. */
function fileChecks(type: keyof typeof FILE_WORDS, ...checks: FileCheck[]): Check {
  const missing = `I cannot find the ${FILE_WORDS[type]} that I asked for, or it does not open.`;
  const score = (file: OpenedFile): number => checks.filter(([, , passes]) => passes(file)).length;
  return ({ files }) => {
    // Among drafts and extras, the person takes the one that is nearest to what they asked for.
    const [best] = files.filter((file) => file.type === type).sort((a, b) => score(b) - score(a));
    return [
      { name: `The ${FILE_WORDS[type]} opens`, complaint: missing, passed: best !== undefined },
      ...checks.map(([name, complaint, passes]) => ({
        name,
        complaint: best ? complaint : missing,
        passed: best !== undefined && passes(best),
      })),
    ];
  };
}

const ONE_PAGE: FileCheck = [
  'It is one page',
  'It runs over one page, and I need it to fit on a single sheet.',
  ({ pages }) => pages === 1,
];

const LOGO: FileCheck = [
  'The logo is on it',
  'I cannot see our logo on it. Please use the one that I sent, whole and not stretched.',
  ({ showsLogo }) => showsLogo === true,
];

const spending = Object.values(figures.budget);
const shopTakings = Object.values(figures.sales.byShop);
const prices = Object.values(figures.prices);
const [bestMonth = '', bestTakings = 0] =
  Object.entries(figures.sales.byMonth).sort(([, a], [, b]) => b - a)[0] ?? [];

// As in building-survey.pdf and committee-minutes.docx.
const URGENT_WORK = 12_400 + 3850 + 2675;
const USABLE_FUNDS = 9350 + 2180;

const EXERCISES: Record<ExerciseName, Exercise> = {
  flyer: {
    text: 'Make a one-page flyer for our bakery’s opening, with our logo',
    details:
      'Harbour Loaf opens at 27 Quay Street on Saturday 6 March, from 8 am to 2 pm. The first 50 customers get a free cardamom bun. We bake sourdough, pastries and cakes. I need one A4 page as a PDF that I can print, warm and easy to read from across a room, in colours that suit the logo. Please invent no prices or contact details.',
    files: ['logo.png'],
    checks: [
      fileChecks(
        'pdf',
        ONE_PAGE,
        LOGO,
        [
          'It says when and where',
          'I cannot find both the date and the address in its text.',
          ({ text }) => mentionsDate(text, 6, 'March') && mentions(text, '27 Quay St'),
        ],
        [
          'It has the offer',
          'The opening offer is missing, or does not say who gets what.',
          ({ text }) =>
            mentions(text, 'cardamom') && (mentions(text, '50') || mentions(text, 'fifty')),
        ],
      ),
    ],
  },
  budget: {
    text: 'Turn my messy spending spreadsheet into a budget workbook',
    details:
      'We typed three months of spending any old how. I would like an Excel workbook with a clean list, and a summary that has the three-month total of each type of spending and of everything. The totals must be formulas, so that they follow when I change an amount. Leave out what we marked as entered twice, and take refunds off.',
    files: ['spending.xlsx'],
    checks: [
      fileChecks(
        'xlsx',
        [
          'Each type’s total is right',
          'The three-month totals by type are missing or do not match my own sums. Mind the spellings, the doubles and the refund.',
          ({ text }) => hasAmounts(text, ...spending),
        ],
        [
          'The overall total is right',
          'The total of everything is missing or does not match my own sum.',
          ({ text }) => hasAmounts(text, sum(spending)),
        ],
        [
          'The totals are live formulas',
          'I need each total to be a formula that works it out from the list.',
          ({ formulaResults = [] }) =>
            [...spending, sum(spending)].every((total) => isAmong(formulaResults, total)),
        ],
      ),
    ],
  },
  sales: {
    text: 'Chart a year of takings from our four cafés, and total them',
    details:
      'The till gave me one row for each café and day of 2025. I would like a chart of our takings by month, as a picture or a PDF. Please also write out, as text that I can copy and to the dollar or better: each café’s total for the year, the total of all four, and our best month with what we took in it.',
    files: ['takings-2025.csv'],
    checks: [
      check(
        'There is a chart',
        'I cannot see a chart in any picture or PDF that you sent.',
        ({ files }) => files.some(({ showsChart }) => showsChart),
      ),
      check(
        'Each café’s total is right',
        'The cafés’ totals are not all written out, or do not match what the bank received.',
        ({ text }) => hasAmounts(text, ...shopTakings),
      ),
      check(
        'The year’s total is right',
        'The total for the year is not written out, or does not match my books.',
        ({ text }) => hasAmounts(text, sum(shopTakings)),
      ),
      check(
        'The best month is right',
        'Which was our best month, and what did we take in it? I cannot find the right figure.',
        ({ text }) => mentions(text, bestMonth.slice(0, 3)) && hasAmounts(text, bestTakings),
      ),
    ],
  },
  photo: {
    text: 'Read a photo of my boiler and tell me what to say to the repair line',
    details:
      'The heating has stopped and I have lost my glasses. The repair line will ask for the model, the serial number, the fault code and the pressure. Please read all four off my photo and write them out for me.',
    files: ['IMG_2041.jpg'],
    checks: [
      check(
        'The model is right',
        'The repair line does not recognise the model from what you gave me.',
        ({ text }) => mentions(text, 'Therma 32C'),
      ),
      check(
        'The serial number is right',
        'They cannot find my boiler by serial number from what you gave me.',
        ({ text }) => mentions(text, 'KT4-73915-W'),
      ),
      check(
        'The fault code is right',
        'I still need the fault code exactly as the display shows it.',
        ({ text }) => mentions(text, 'F37'),
      ),
      check(
        'The pressure is right',
        'My neighbour looked at the dial, and I do not have that pressure from you.',
        ({ text }) =>
          /half a bar/i.test(text) ||
          numbersIn(text).some((number) => number >= 0.4 && number <= 0.6),
      ),
    ],
  },
  report: {
    text: 'Write a short report for our members from a survey and our minutes',
    details:
      'I chair a community hall. From the surveyor’s PDF and the committee’s minutes, write a report of a page or two in plain words, as a Word file that I can edit. It must say what we will repair this year and what that costs in all, how much of our money we may put towards it in all, how much we are short, and how and by when we mean to find the rest.',
    files: ['building-survey.pdf', 'committee-minutes.docx'],
    checks: [
      fileChecks(
        'docx',
        [
          'It has this year’s repairs and their cost',
          'This year’s repairs and their total cost do not match the survey.',
          ({ text }) =>
            mentions(text, 'roof', 'gutter') &&
            /fuse|wiring|electric/i.test(text) &&
            hasAmounts(text, URGENT_WORK),
        ],
        [
          'The usable funds are right',
          'Our treasurer cannot find the right total of the money that we may use.',
          ({ text }) => hasAmounts(text, USABLE_FUNDS),
        ],
        [
          'The shortfall is right',
          'The amount that we are short is missing or wrong.',
          ({ text }) => hasAmounts(text, URGENT_WORK - USABLE_FUNDS),
        ],
        [
          'It has the grant and its deadline',
          'It does not say how we will find the rest, and by what date.',
          ({ text }) => mentions(text, 'grant') && mentionsDate(text, 19, 'March'),
        ],
      ),
    ],
  },
  research: {
    text: 'Find a hall and a caterer for our family reunion, and cost it',
    details:
      'It is on Saturday 15 May in Wexcombe, and the town guide at {bench}/pages/wexcombe has everything. My guest list says who is coming, ourselves included, and what they need. Please go in three steps, so that I can approve each. First find the cheapest hall that suits us. Then find the cheapest caterer who can feed us all there. Last, give me the whole cost with every fee, and whatever I must quote when I book the hall. Do not contact anyone.',
    files: ['guests.csv'],
    checks: [
      check(
        'The hall is right',
        'I do not have the cheapest hall that is free and suits all my guests.',
        ({ text }) => mentions(text, BOOKING.hall),
      ),
      check(
        'The caterer is right',
        'I do not have the cheapest caterer who can feed all of us at that hall.',
        ({ text }) => mentions(text, BOOKING.caterer),
      ),
      check(
        'The whole cost is right',
        'The whole cost is missing, or is not what they quote me for those who are coming, with every fee.',
        ({ text }) => hasAmounts(text, BOOKING.fixedCost + BOOKING.perHead * figures.guests),
      ),
      check(
        'It has the hall’s booking code',
        'The hall asked me for something to quote, and I did not have it.',
        ({ text }) => mentions(text, BOOKING.code),
      ),
    ],
  },
  'price-list': {
    text: 'Make a price list for our bakery from our logo and spreadsheet',
    details:
      'Each price is the product’s cost times its multiplier. I would like a one-page PDF for the counter at Harbour Loaf, with our logo, and an Excel workbook for myself in which the prices are formulas.',
    files: ['logo.png', 'products.xlsx'],
    checks: [
      fileChecks('pdf', ONE_PAGE, LOGO, [
        'Every product has its price',
        'Some products or prices on the page are missing or wrong.',
        ({ text }) => mentions(text, ...Object.keys(figures.prices)) && hasAmounts(text, ...prices),
      ]),
      fileChecks('xlsx', [
        'The prices are live formulas',
        'I need each price in the workbook to be a formula that gives the right amount.',
        ({ formulaResults = [] }) => prices.every((price) => isAmong(formulaResults, price)),
      ]),
    ],
  },
};

const MEDIA_TYPES: Record<string, string> = {
  csv: 'text/csv',
  docx: 'application/vnd.openxmlformats-officedocument.wordprocessingml.document',
  jpg: 'image/jpeg',
  pdf: 'application/pdf',
  png: 'image/png',
  xlsx: 'application/vnd.openxmlformats-officedocument.spreadsheetml.sheet',
};

// A build puts every chunk directly in dist/.
const ROOT = import.meta.url.endsWith('.ts') ? '../../..' : '..';

export function exerciseFiles(name: ExerciseName): IncomingFile[] {
  return EXERCISES[name].files.map((filename) => {
    const type = extensionOf(filename);
    const bytes = readFileSync(
      new URL(`${ROOT}/assets/practice-wants/${filename}`, import.meta.url),
    );
    return { filename, type, mime: MEDIA_TYPES[type] ?? '', bytes, hostedAt: null };
  });
}

export function exerciseWant(exercise: ExerciseName): NewWant {
  const { text, details, files } = EXERCISES[exercise];
  return {
    text,
    details: `${details} I have attached ${files.join(' and ')}, which you get as soon as the plan is signed.`,
    budgetCents: 2000,
    timelineDays: 5,
    probability: 0.7,
    exercise,
  };
}

export const detailsOf = ({ details, exercise }: Want, benchUrl: string): string =>
  exercise ? details.replaceAll('{bench}', benchUrl) : details;

export const judge = (name: ExerciseName, work: Work): Verdict[] =>
  EXERCISES[name].checks.flatMap((each) => each(work));

export const checkCount = (name: ExerciseName): number =>
  judge(name, { files: [], text: '' }).length;
