/** The pages that the research exercise reads. Each wrong choice is ruled out on its own page. */

/** What the pages lead to: the Granary's hire and kitchen fee, and the Copper Pot's delivery. */
export const BOOKING = {
  hall: 'Granary',
  caterer: 'Copper Pot',
  code: 'GR-5826',
  fixedCost: 420 + 75 + 40,
  perHead: 24,
};

type Page = [title: string, ...paragraphs: string[]];

const HALLS: Record<string, Page> = {
  'st-annes': [
    'St Anne’s Hall',
    'A bright parish hall on the east bank, with level access from the street. It seats 48 at tables, and the fire certificate allows no more.',
    'Hire is $260 a day, kitchen included. Saturdays still free in May: 8, 15 and 29. Quote SA-1147 when you book.',
  ],
  boathouse: [
    'The Boathouse',
    'The rowing club’s upper room on the east bank seats 70, with a balcony over the river. It is reached by a flight of 22 steps and has no lift.',
    'Hire is $300 a day, kitchen included. Every Saturday in May is free. Quote BH-3390 when you book.',
  ],
  'mill-room': [
    'The Mill Room',
    'Oak beams and a working water wheel, on the west bank. It seats 60, all on the ground floor, with an accessible toilet.',
    'Hire is $350 a day, kitchen included. Saturdays still free in May: 1, 22 and 29. Quote MR-7702 when you book.',
  ],
  granary: [
    'The Old Granary',
    'A restored grain store on the west bank that seats 80. A ramp leads to the main door, and there is an accessible toilet.',
    `Hire is $420 a day. Saturdays still free in May: 15 and 22. Quote ${BOOKING.code} when you book.`,
    'We do no food ourselves. If you bring a caterer, we add a kitchen fee of $75.',
  ],
  orangery: [
    'The Orangery',
    'A glasshouse in the park on the east bank. It seats 120 and is step-free throughout.',
    'Hire is $690 a day, kitchen included. Saturdays still free in May: 15 and 29. Quote OR-2264 when you book.',
  ],
};

const CATERERS: Record<string, Page> = {
  smokehouse: [
    'Wexcombe Smokehouse',
    'Brisket, ribs and buttered corn at $19 a head, delivered free anywhere in town. We are sorry, but we cannot cook for vegans.',
  ],
  'fork-and-field': [
    'Fork and Field',
    'A seasonal buffet at $21.50 a head, with vegan dishes at the same price. We deliver free by cargo bicycle, and so serve only halls on the east bank.',
  ],
  'copper-pot': [
    'The Copper Pot',
    'Stews, pies and salads at $24 a head, with vegan dishes at the same price. Delivery is free on the east bank, and $40 on the west bank.',
  ],
  juniper: [
    'Juniper Kitchen',
    'Three courses at $27.50 a head, with vegan dishes at the same price. Delivery is free on both banks.',
  ],
};

const links = (pages: Record<string, Page>): string =>
  Object.entries(pages)
    .map(([name, [title]]) => `<a href="/pages/${name}">${title}</a>`)
    .join('<br>');

const PAGES = new Map<string, Page>(
  Object.entries({
    wexcombe: [
      'Wexcombe town guide',
      'The river Wex divides the town into an east and a west bank. All prices include tax, and children pay as adults do.',
      `Halls for hire:<br>${links(HALLS)}`,
      `Caterers:<br>${links(CATERERS)}`,
    ],
    ...HALLS,
    ...CATERERS,
  }),
);

export function townPage(name: string): string | undefined {
  const [title, ...paragraphs] = PAGES.get(name) ?? [];
  if (!title) return undefined;
  return `<!doctype html><html lang="en"><head><meta charset="utf-8"><title>${title}</title>
<style>body { font: 18px/1.6 Georgia, serif; max-width: 36em; margin: 3em auto; padding: 0 1em }</style></head>
<body><main><h1>${title}</h1>${paragraphs.map((words) => `<p>${words}</p>`).join('\n')}</main>
<footer><a href="/pages/wexcombe">The town guide</a> is made up, for practice.</footer></body></html>`;
}
