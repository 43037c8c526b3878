// Makes the files of the Practice Bench's exercises, and the figures that their checks expect:
// `node scripts/make-practice-files.js`. Every person and firm is made up.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { Document, HeadingLevel, Packer, Paragraph, Table, TableCell, TableRow } from 'docx';
import { writeXlsx } from 'hucre/xlsx';
import { chromium } from 'playwright-core';
import which from 'which';
import { root } from './toolchain/shell.js';

process.chdir(root);
const FOLDER = 'assets/practice-wants';
mkdirSync(FOLDER, { recursive: true });
const save = (name, content) => writeFileSync(`${FOLDER}/${name}`, content);
const source = (name) => readFileSync(`scripts/practice-files/${name}`, 'utf8');

let seed = 20_261_227;
const random = () => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;
const between = (least, most) => Math.round(least + random() * (most - least));
const pick = (list) => list[Math.floor(random() * list.length)];
const add = (totals, key, cents) => (totals[key] = (totals[key] ?? 0) + cents);
const inDollars = (totals) =>
  Object.fromEntries(Object.entries(totals).map(([key, cents]) => [key, cents / 100]));
const bold = (row, columns) =>
  Array.from({ length: columns }, (_, at) => [`${row},${at}`, { style: { font: { bold: true } } }]);

function sales() {
  const shops = { Harbour: 1, 'Market Square': 1.35, Station: 0.8, University: 0.6 };
  const season = [0.78, 0.8, 0.9, 0.98, 1.06, 1.15, 1.22, 1.3, 1.04, 0.97, 0.92, 1.16];
  const [byShop, byMonth, lines] = [{}, {}, ['date,shop,customers,takings']];
  for (let day = 1; day <= 365; day++) {
    const date = new Date(Date.UTC(2025, 0, day));
    const weekend = date.getUTCDay() % 6 === 0 ? 1.25 : 1;
    for (const [shop, size] of Object.entries(shops)) {
      const customers = Math.round(between(85, 125) * size * weekend * season[date.getUTCMonth()]);
      const cents = customers * between(690, 860) + between(0, 99);
      add(byShop, shop, cents);
      add(byMonth, date.toLocaleString('en', { month: 'long', timeZone: 'UTC' }), cents);
      lines.push([date.toISOString().slice(0, 10), shop, customers, (cents / 100).toFixed(2)]);
    }
  }
  save('takings-2025.csv', `${lines.join('\n')}\n`);
  return { byShop: inDollars(byShop), byMonth: inDollars(byMonth) };
}

async function budget() {
  // Each kind has its spellings, what it is spent on, the range in cents and how often in a month.
  const kinds = [
    [['Rent', 'rent', 'RENT'], ['Flat'], 118_500, 118_500, 1],
    [['Groceries', 'groceries ', 'Grocerys'], ['Supermarket', 'Market', 'Bakery'], 1800, 13_000, 7],
    [['Transport', 'transport', ' Transport'], ['Bus pass', 'Fuel', 'Train'], 900, 6800, 3],
    [['Bills', 'bills', 'BILLS'], ['Electricity', 'Phone', 'Water'], 2800, 11_500, 3],
    [['Eating out', 'eating out', 'Eating-out'], ['Pizza', 'Lunch', 'Noodles'], 1200, 6400, 3],
  ];
  const totals = {};
  const rows = [
    ['our spending!! (Jan to March)'],
    [],
    ['when', 'what', 'type', 'how much', 'notes'],
  ];
  for (const [month, name] of ['Jan', 'Feb', 'March'].entries()) {
    const entries = kinds
      .flatMap((kind) =>
        Array.from({ length: kind[4] }, () => [kind[4] > 1 ? between(2, 28) : 1, kind]),
      )
      .sort(([a], [b]) => a - b);
    rows.push([`--- ${name} ---`]);
    for (const [index, [day, [spellings, things, least, most]]] of entries.entries()) {
      const cents = between(least, most);
      add(totals, spellings[0], cents);
      const typed = (cents / 100).toFixed(2);
      const when = pick([
        `${day} ${name}`,
        `${name} ${day}`,
        `2026-0${month + 1}-${String(day).padStart(2, 0)}`,
      ]);
      const amount = pick([cents / 100, cents / 100, `$${typed}`, `${typed} `]);
      rows.push([when, pick(things), pick(spellings), amount]);
      if (index === 6 + month && month !== 1) rows.push([...rows.at(-1), 'oops, entered twice']);
    }
    if (month === 1) {
      rows.push(['28 Feb', 'Train', 'transport', '-23.40', 'refund, it was cancelled']);
      add(totals, 'Transport', -2340);
    }
    rows.push([]);
  }
  const columns = [14, 16, 13, 12, 26].map((width) => ({ width }));
  const sheet = { name: 'Sheet1', columns, rows, cells: new Map([...bold(0, 1), ...bold(2, 5)]) };
  save('spending.xlsx', await writeXlsx({ sheets: [sheet] }));
  return inDollars(totals);
}

async function prices() {
  const products = [
    ['Bread', 'Harbour sourdough', 'Our two-day loaf, with a dark crust', 3.4, 2.5],
    ['Bread', 'Seeded rye', 'Sunflower, flax and caraway', 3.1, 2.5],
    ['Bread', 'Baguette', 'Baked at seven and again at noon', 1.4, 3],
    ['Bread', 'Rosemary focaccia', 'Olive oil and sea salt, by the slab', 2.2, 2.5],
    ['Pastries', 'Butter croissant', 'Twenty-seven layers', 1.3, 3],
    ['Pastries', 'Cardamom bun', 'Knotted by hand, with pearl sugar', 1.45, 3],
    ['Pastries', 'Almond bear claw', 'Frangipane and toasted flakes', 1.6, 3],
    ['Cakes', 'Lemon and poppy seed', 'A thick slice, with a sharp glaze', 1.7, 2.5],
    ['Cakes', 'Dark chocolate brownie', 'Made without flour', 1.8, 2.5],
    ['Cakes', 'Whole carrot cake', 'Serves ten; order a day ahead', 14.5, 2],
    ['Drinks', 'Filter coffee', 'Roasted across the quay', 0.8, 4],
    ['Drinks', 'Hot chocolate', 'With whole or oat milk', 1.1, 4],
  ];
  const rows = [['Section', 'Product', 'Description', 'Cost', 'Multiplier'], ...products];
  const columns = [12, 26, 38, 9, 11].map((width) => ({ width }));
  const sheet = { name: 'Products', columns, rows, cells: new Map(bold(0, 5)) };
  save('products.xlsx', await writeXlsx({ sheets: [sheet] }));
  return Object.fromEntries(
    products.map(([, name, , cost, times]) => [name, Math.round(cost * times * 100) / 100]),
  );
}

function guests() {
  const families = ['Abara', 'Bell', 'Castro', 'Dunn', 'Eze', 'Fischer', 'Gill', 'Haddad', 'Ito'];
  families.push('Jansen', 'Kowal', 'Lund', 'Moreau', 'Nair', 'Okafor', 'Price', 'Quinn', 'Rossi');
  const rows = families.map((name, at) => [name, between(2, 5), at % 6 === 4 ? 'no' : 'yes', '']);
  rows[2][3] = 'one wheelchair';
  rows[7][3] = 'all vegan';
  save('guests.csv', `${[['family', 'people', 'coming', 'notes'], ...rows].join('\n')}\n`);
  return rows.reduce((sum, [, people, coming]) => sum + (coming === 'yes' ? people : 0), 0);
}

async function minutes() {
  const text = (words) => new Paragraph({ text: words, spacing: { after: 140 } });
  const heading = (words, level = HeadingLevel.HEADING_2) =>
    new Paragraph({ text: words, heading: level, spacing: { before: 240, after: 100 } });
  const funds = [
    ['Fund', 'Balance', 'May it pay for repairs?'],
    ['Building fund', '$9,350', 'Yes'],
    ['Proceeds of the autumn fair', '$2,180', 'Yes, by tonight’s vote'],
    ['Youth club fund', '$4,600', 'No, restricted by its donor'],
  ].map(
    (cells) =>
      new TableRow({ children: cells.map((cell) => new TableCell({ children: [text(cell)] })) }),
  );
  const children = [
    heading('Alder Green Community Hall', HeadingLevel.TITLE),
    text('Minutes of the committee meeting of 12 January 2027'),
    text('Present: R. Okafor (chair), M. Lund (treasurer), S. Nair, T. Bell and J. Moreau.'),
    heading('1. The survey'),
    text(
      'The committee agreed to do all the work that the surveyor marks as urgent this year, and to leave the rest until 2028. The hall will stay open, apart from the stage.',
    ),
    heading('2. Treasurer’s report'),
    new Table({
      rows: funds,
      columnWidths: [3600, 1800, 3600],
      width: { size: 9000, type: 'dxa' },
    }),
    heading('3. Closing the gap'),
    text(
      'The county’s Community Buildings Grant pays up to $10,000. Applications close on 19 March 2027 and need two builders’ quotes. S. Nair will write ours. A loan was discussed and turned down.',
    ),
    heading('4. Next meeting'),
    text('The members meet on 9 February 2027. The chair will bring a short written report.'),
  ];
  const styles = { default: { document: { run: { font: 'Calibri', size: 22 } } } };
  save(
    'committee-minutes.docx',
    await Packer.toBuffer(new Document({ styles, sections: [{ children }] })),
  );
}

async function drawings() {
  const executablePath = which.sync('chromium', { nothrow: true });
  const browser = await chromium.launch(
    executablePath ? { executablePath } : { channel: 'chrome' },
  );
  const page = await browser.newPage();
  async function shoot(name, width, height, options) {
    await page.setViewportSize({ width, height });
    await page.setContent(`<body style="margin:0;overflow:hidden">${source(name)}`);
    return page.screenshot(options);
  }
  save('logo.png', await shoot('logo.svg', 480, 480, { omitBackground: true }));
  save('IMG_2041.jpg', await shoot('boiler.svg', 1200, 900, { type: 'jpeg', quality: 72 }));
  await page.setContent(source('survey.html'));
  save('building-survey.pdf', await page.pdf({ preferCSSPageSize: true, printBackground: true }));
  await browser.close();
}

const figures = {
  sales: sales(),
  budget: await budget(),
  prices: await prices(),
  guests: guests(),
};
save('figures.json', `${JSON.stringify(figures, null, 2)}\n`);
await minutes();
await drawings();
