const repeat = (count, make) => Array.from({ length: count }, (_, n) => make(n)).join('');

const section = (n) =>
  `<h2>Week ${n}</h2><p>The bakery sold more rye in week ${n} than in the week before, and the ` +
  `<a href="/ovens/${n}">second oven</a> paid for itself sooner than <em>anyone</em> had planned. ` +
  'Flour cost the same, butter a little more, and the queue reached the corner by nine.</p>' +
  `<ul>${repeat(3, (day) => `<li>Day ${day + 1}: ${n * 7 + day} loaves</li>`)}</ul>`;

/** An article of 100 KB, with a menu. */
export const WEB_PAGE =
  '<!doctype html><html><head><title>The bakery</title></head><body>' +
  `<nav>${repeat(40, (n) => `<a href="/topics/${n}">Topic ${n}</a>`)}</nav>` +
  `<article>${repeat(272, section)}</article></body></html>`;

export const FILES = {
  'sales.csv': repeat(1460, (n) => `2026-${(n % 12) + 1},shop ${n % 4},${(n * 37) % 500}\n`),
  'logo.svg':
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 10 10"><circle cx="5" cy="5" r="5" fill="peru"/></svg>',
  'flyer.html':
    '<!doctype html><style>@page { size: A4; margin: 0 } body { padding: 12mm; background: cornsilk; ' +
    'font-family: sans-serif }</style><img src="logo.svg" width="120"><h1>The bakery opens</h1>' +
    repeat(3, section),
};

export const TOTALS = `awk -F, '{ sum[$2] += $3 } END { for (shop in sum) print shop, sum[shop] }' sales.csv | sort`;
export const PYTHON = `python3 -c "print(sum(int(row.split(',')[2]) for row in open('sales.csv')))"`;

export async function writeFiles(call) {
  for (const [path, content] of Object.entries(FILES)) await call('files.write', { path, content });
}
