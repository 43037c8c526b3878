import { once } from 'node:events';
import { availableParallelism } from 'node:os';
import { fileURLToPath } from 'node:url';
import { findElectron } from '../../../scripts/toolchain/electron.js';
import { say, stop } from '../../../scripts/toolchain/shell.js';
import { smallPdf } from '../../support/small-pdf.ts';
import { WEB_PAGE } from '../hands/inputs.js';
import { ELECTRON_FLAGS } from '../support/electron.js';
import { end, launch } from '../support/processes.js';
import { now } from '../support/sampling.js';
import { scratchHome } from '../support/scratch.js';
import { serveSite } from '../support/site.js';

export const FULL = { reads: 2000 };
export const QUICK = { reads: 100 };

export const TARGETS = { deaths: 0, failed_reads: 0 };

export const LABELS = {
  deaths: 'Processes that died',
  failed_reads: 'Reads that failed or gave the wrong text',
  'in_node.right': 'Right reads in Node',
  'in_electron.right': "Right reads in Electron's main process",
  'in_node.seconds': 'Node, s',
  'in_electron.seconds': 'Electron, s',
};

const SHORT_PAGE = ['/line', 'One line'];
const PDF = ['/pdf', 'The second page'];
const PAGES = [...Array(4).fill([SHORT_PAGE, PDF]).flat(), ['/article', 'Week 9'], PDF];

async function soak(program, flags, input) {
  const script = fileURLToPath(new URL('reader.js', import.meta.url));
  const start = now();
  let tally = { right: 0 };
  const child = launch(program, [script, JSON.stringify(input), ...flags], {
    env: scratchHome(),
    stdio: ['ignore', 2, 2, 'ipc'],
  }).on('message', (latest) => (tally = latest));
  const [code] = await once(child, 'close');
  return { right: tally.right, died: code !== 0, seconds: (now() - start) / 1000 };
}

export async function measure({ reads }) {
  const electron = findElectron();
  if (electron.problem) stop(electron.problem);
  const site = await serveSite({
    '/line': ['text/html', '<p>One line</p>'],
    '/article': ['text/html', WEB_PAGE],
    '/pdf': ['application/pdf', smallPdf('The first page', 'The second page')],
  });
  const input = { site, reads, pages: PAGES };
  const spinners = Array.from({ length: availableParallelism() }, () =>
    launch(process.execPath, ['-e', 'for (;;);'], { stdio: 'ignore', timeout: 30 * 60_000 }),
  );
  say(`${reads} reads in Node…`);
  const inNode = await soak(process.execPath, [], input);
  say(`${reads} reads in Electron…`);
  const headless = process.platform === 'linux' ? ['--ozone-platform=headless'] : [];
  const inElectron = await soak(electron.executable, [...ELECTRON_FLAGS, ...headless], input);
  await Promise.all(spinners.map(end));
  return {
    deaths: Number(inNode.died) + Number(inElectron.died),
    failed_reads: 2 * reads - inNode.right - inElectron.right,
    in_node: inNode,
    in_electron: inElectron,
    electron: electron.version,
  };
}
