/** The instructions of bare items. A proposal's keys differ from the full item's, so that no client relies on them. */
export const BARE_TEXTS = {
  proposal: 'Write one proposal. If you cannot do the work, answer {"pass": "why"}.',
  proposalAnswer: {
    needed: true,
    shape: {
      title: 'string',
      offer: 'string, up to 400 characters',
      chance: 'number strictly between 0 and 1',
      price_cents: 'integer within the budget',
      sources: 'list of 1 to 3 web addresses',
    },
  },
  plan: 'You were selected. Write the plan. Each step hands over words, cards or a file.',
  planShape: {
    overview: 'string',
    odds: 'number',
    span_days: 'integer',
    steps: 'list of steps, as in the example',
  },
  step: 'Hand in the work with status "done". To ask the person something first, answer with status "question" and put it in "result".',
};
