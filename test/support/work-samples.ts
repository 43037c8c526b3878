// One step's worth of real work with the file tools, for the tests of what the owner sees.
import { createDemoBrain } from '../../src-main/rails/demo/index.ts';
import { callTool, scriptedRail, together } from '../../src-main/rails/scripted.ts';
import { CORE_BENCH_TOOLS } from '../../src-shared/bench-tools.ts';
import { NEW_AGENT_TOOLS } from '../../src-shared/tools.ts';

export const WORKING_TOOLS = [
  ...NEW_AGENT_TOOLS.filter((name) => /^(state|result|files|shell)\./.test(name)),
  ...CORE_BENCH_TOOLS,
];

export const SALES_CSV = [
  'Day,Item,Sold,Takings',
  ...Array.from({ length: 300 }, (_, day) => `${day + 1},${day % 2 ? 'Rye' : 'Sourdough'},2,9.50`),
].join('\n');

export const TOTAL_COMMAND = `awk -F, 'NR > 1 { sum += $4 } END { print sum }' sales.csv | tee total.txt`;

export const LOGO_SVG =
  '<svg xmlns="http://www.w3.org/2000/svg" width="200" height="200"><circle cx="100" cy="100" r="90" fill="#b4552d"/></svg>';

const FLYER = `<!doctype html><style>body { font-family: sans-serif; text-align: center; padding: 40px }</style>
<img src="logo.svg"><h1>Oak Street Bakery</h1><p>Open every morning from seven.</p>
<script>if (window.toll) window.ranInTheWindow = true</script>`;

const BUDGET = {
  sheets: [
    {
      name: 'Budget',
      rows: [
        ['Item', 'Cost'],
        ['Oven', 1200],
        ['Mixer', 300],
        ['Total', { formula: 'SUM(B2:B3)' }],
      ],
    },
    {
      name: 'Notes',
      rows: [
        ['Supplier', 'Terms'],
        ['<b>Mill & Co</b>', 'Thirty days'],
      ],
    },
  ],
};

const write = (path: string, content: string) => callTool('files.write', { path, content });

/** Does this work in the first step that it is given, and is the demo brain otherwise. */
export function workingBrain() {
  const brain = createDemoBrain();
  const turns = [
    together(
      write('sales.csv', SALES_CSV),
      write('logo.svg', LOGO_SVG),
      write('budget.json', JSON.stringify(BUDGET)),
    ),
    callTool('shell.run', { command: TOTAL_COMMAND }),
    callTool('shell.run', { command: 'cat prices.csv' }),
    callTool('files.convert', { from: 'budget.json', to: 'budget.xlsx' }),
    write('flyer.html', FLYER),
    callTool('files.read', { path: 'from_person/menu.pdf', view: true, page: 1 }),
  ];
  const rail = scriptedRail((request, { signal }) => {
    const isStep = /\\"(task|kind)\\":\\"step\\"/.test(JSON.stringify(request.messages[0]));
    return (isStep && turns.shift()) || brain.invoke(request, signal);
  });
  return Object.assign(rail, { takesPictures: true });
}
