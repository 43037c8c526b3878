/** The one job that the demo brain really does: a price list from a logo and a spreadsheet. */
import { type JsonObject, object, rows } from '../../../src-shared/json.ts';
import {
  dollars,
  priceListPage,
  priceOf,
  priceWorkbook,
  type Product,
} from './price-list-files.ts';
import { type Assignment, paragraph, sampleFile } from './sample-work.ts';
import { type Call, type Wake, words } from './wake.ts';
import { quotable, SAMPLE, wantOf } from './wording.ts';

const [PAGE, PDF] = ['price-list.html', 'price-list.pdf'];
const [SHEETS, WORKBOOK] = ['prices.json', 'prices.xlsx'];

/** The calls that come next, or the finished work. */
export type Progress = { calls: Call[] } | { paths: string[]; document: JsonObject };

export const isPriceList = (input: JsonObject): boolean =>
  /\bprice list\b.*\blogo and spreadsheet\b/i.test(wantOf(input));

const call = (name: string, args: JsonObject): Call => ({ name, arguments: args });

/** `files.read` gives a sheet as numbered rows of cells between bars. */
function productsIn(sheet: string): Product[] {
  return sheet.split('\n').flatMap((line) => {
    const [, section = '', name = '', description = '', ...figures] = line.split(' | ');
    const [cost = NaN, multiplier = NaN] = figures.map(Number);
    return cost > 0 && multiplier > 0 ? [{ section, name, description, cost, multiplier }] : [];
  });
}

function pricesDocument(products: Product[]): JsonObject {
  const items = [...Map.groupBy(products, ({ section }) => section)].map(([section, group]) => ({
    name: section,
    prices: group.map((product) => `${product.name} ${dollars(priceOf(product))}`).join(', '),
  }));
  const method = `I read ${products.length} products from your spreadsheet, and multiplied each cost by its multiplier.`;
  return {
    title: 'Your prices',
    blocks: [paragraph(method), { type: 'cards', items }, paragraph(SAMPLE)],
  };
}

export function workOnPriceList({ input, tools, results }: Wake, assignment: Assignment): Progress {
  const has = (tool: string): boolean => tools.some(({ name }) => name === tool);
  const outputs = (tool: string): JsonObject[] =>
    results.filter(({ name }) => name === tool).map(({ output }) => object(output));
  const about = (tool: string, path: string): JsonObject | undefined =>
    outputs(tool).find((output) => output.path === path && !output.error);

  const given = rows(input.files)
    .map(({ path }) => words(path))
    .filter((path) => path.startsWith('from_person/'));
  const [logo, sheet] = ['.png', '.xlsx'].map((ending) =>
    given.find((path) => path.endsWith(ending)),
  );
  if (logo && sheet && has('files.read') && outputs('files.read').length === 0)
    return { calls: [logo, sheet].map((path) => call('files.read', { path })) };
  const products = productsIn(words(about('files.read', sheet ?? '')?.content));

  const lacks =
    products.length === 0
      ? 'I had no spreadsheet and logo that I could read with the files.read tool.'
      : !has('files.convert') && 'This agent lacks the files.convert tool.';
  if (object(assignment.deliverable).channel !== 'file') {
    const unread = { blocks: [paragraph(`${lacks} ${SAMPLE}`)] };
    return { paths: [], document: products.length > 0 ? pricesDocument(products) : unread };
  }

  if (!lacks && outputs('files.convert').length === 0) {
    return {
      calls: [
        call('files.write', { path: SHEETS, content: JSON.stringify(priceWorkbook(products)) }),
        call('files.convert', { from: SHEETS, to: WORKBOOK }),
        call('files.write', { path: PAGE, content: priceListPage(products, logo ?? '') }),
        call('files.convert', { from: PAGE, to: PDF }),
      ],
    };
  }
  const made = [PDF, WORKBOOK].filter((path) => about('files.convert', path));
  const finished = (paths: string[], text: string): Progress => ({
    paths,
    document: { title: 'Your price list', blocks: [paragraph(text), paragraph(SAMPLE)] },
  });
  const workbook = made.includes(WORKBOOK)
    ? ' In the workbook each price is a formula: change a cost and it follows.'
    : '';
  if (made.includes(PDF)) {
    if (outputs('files.read').length === 2)
      return { calls: [call('files.read', { path: PDF, view: true })] };
    return finished(
      made,
      `The PDF is ready to print, with your logo and all ${products.length} products.${workbook}`,
    );
  }

  const why = lacks || `${quotable(words(outputs('files.convert').at(-1)?.error), 300)}.`;
  const plain = sampleFile(
    assignment,
    [
      'Price list',
      ...products.map((each) => `${each.name}: ${dollars(priceOf(each))}`),
      SAMPLE,
    ].join('\n'),
  );
  if (has('files.write') && outputs('files.write').length === (lacks ? 0 : 2))
    return { calls: [call('files.write', plain)] };
  return finished(
    [plain.path, ...made],
    `The PDF is plain text with no logo, because I could not draw the page. ${why}${workbook}`,
  );
}
