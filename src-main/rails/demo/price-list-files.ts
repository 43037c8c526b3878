/** The sources of the demo's two files, as a model would write them for `files.convert`. */
import type { JsonObject } from '../../../src-shared/json.ts';

export interface Product {
  section: string;
  name: string;
  description: string;
  cost: number;
  multiplier: number;
}

export const priceOf = ({ cost, multiplier }: Product): number =>
  Math.round(cost * multiplier * 100) / 100;
export const dollars = (amount: number): string => `$${amount.toFixed(2)}`;

const escaped = (text: string): string =>
  text.replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`);

export function priceWorkbook(products: Product[]): JsonObject {
  const money = { width: 11, format: '$#,##0.00' };
  const rows = products.map(({ section, name, cost, multiplier }, index) => [
    section,
    name,
    cost,
    multiplier,
    { formula: `ROUND(C${index + 2}*D${index + 2},2)`, bold: true },
  ]);
  return {
    sheets: [
      {
        name: 'Prices (scripted sample)',
        columns: [{ width: 12 }, { width: 28 }, money, { width: 11 }, money],
        rows: [['Section', 'Product', 'Cost', 'Multiplier', 'Price'], ...rows],
      },
    ],
  };
}

const STYLE = `
@page { size: A4; margin: 0 }
body { margin: 0; height: 297mm; display: flex; flex-direction: column; overflow: hidden;
  background: #fdf8ee; color: #17324d; font: 12pt/1.35 Inter, sans-serif }
header { padding: 15mm 0 9mm; text-align: center }
img { width: 50mm }
h1 { margin: 5mm 0 1mm; font-size: 34pt; letter-spacing: -0.5pt }
header p { margin: 0; color: #b34e1c; font-size: 11pt; letter-spacing: 2pt; text-transform: uppercase }
main { flex: 1; display: grid; grid-template-columns: 1fr 1fr; gap: 9mm 14mm; align-content: start; padding: 3mm 18mm }
h2 { margin: 0; padding-bottom: 2mm; border-bottom: 2pt solid #f2b134; color: #1d6470; font-size: 17pt }
dl { display: grid; grid-template-columns: 1fr auto; margin: 4.5mm 0 0; font-weight: 600 }
dd { margin: 0; color: #b34e1c }
small { grid-column: 1 / 3; color: #566573; font-size: 10pt; font-weight: 400 }
footer { padding: 6mm; background: #17324d; color: #fbf1dc; font-size: 9pt; text-align: center }`;

export function priceListPage(products: Product[], logo: string): string {
  const entry = (product: Product): string =>
    `<dl><dt>${escaped(product.name)}</dt><dd>${dollars(priceOf(product))}</dd><small>${escaped(product.description)}</small></dl>`;
  const sections = [...Map.groupBy(products, ({ section }) => section)].map(
    ([section, group]) =>
      `<section><h2>${escaped(section)}</h2>\n${group.map(entry).join('\n')}</section>`,
  );
  return `<!doctype html>
<meta charset="utf-8"><title>Price list</title>
<style>${STYLE}</style>
<header><img src="${escaped(logo)}" alt="Logo"><h1>From our counter</h1><p>Price list</p></header>
<main>${sections.join('\n')}</main>
<footer>A scripted sample, made for practice by the Toll Harness demo brain.</footer>
`;
}
