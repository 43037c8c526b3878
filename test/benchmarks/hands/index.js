import { findElectron } from '../../../scripts/toolchain/electron.js';
import { say, stop } from '../../../scripts/toolchain/shell.js';
import { findBrowser } from '../../../src-main/capabilities/browser/find-browser.ts';
import { askScript } from '../support/processes.js';
import { interleave, medians } from '../support/sampling.js';
import { scratchHome } from '../support/scratch.js';
import { serveSite } from '../support/site.js';
import { WEB_PAGE } from './inputs.js';

export const FULL = { rounds: 3, samples: 30, slowSamples: 10, restSeconds: 60 };
export const QUICK = { rounds: 1, samples: 10, slowSamples: 5, restSeconds: 35 };

export const TARGETS = {
  page_ratio: 2,
  shell_ratio: 2,
  electron_flyer_ratio: 1.5,
  browser_flyer_ratio: 1.5,
  memory_ratio: 1.1,
  helpers_left: 0,
};

export const LABELS = {
  page_ratio: 'A 100 KB page ÷ the bare parse',
  shell_ratio: 'A shell command ÷ the bare sandbox',
  electron_flyer_ratio: 'A flyer ÷ a bare print, Electron',
  browser_flyer_ratio: 'A flyer ÷ a bare print, Chromium',
  memory_ratio: 'Memory a minute later ÷ idle, PSS',
  helpers_left: 'Helper processes left by then',
  'ms.page': 'The page, ms',
  'bare_ms.page': 'Its bare parse, ms',
  'ms.totals': 'The command, ms',
  'bare_ms.totals': 'In the bare sandbox, ms',
  'ms.echo': '`echo`, ms',
  'bare_ms.echo': '`echo` in the bare sandbox, ms',
  'ms.python': '`python3`, ms',
  'bare_ms.python': '`python3` in the bare sandbox, ms',
  'ms.electron': 'The flyer on Electron, ms',
  'bare_ms.electron': 'Its bare print, ms',
  'first_ms.electron': 'The first flyer, with the start, ms',
  'ms.browser': 'The flyer on Chromium, ms',
  'bare_ms.browser': 'Its bare print there, ms',
  'mb.idle': 'Idle, MB',
  'mb.busy': 'With every helper warm, MB',
  'mb.after': 'A minute later, MB',
};

export async function measure({ rounds, samples, slowSamples, restSeconds }) {
  if (process.platform !== 'linux') stop('This benchmark reads memory from /proc: it needs Linux.');
  const electron = findElectron();
  if (electron.problem) stop(electron.problem);
  if (!(await findBrowser(scratchHome()))) stop('This benchmark needs Chromium: install it.');
  const site = await serveSite({ '/page': ['text/html', WEB_PAGE] });

  const ask = (script, input, program) => {
    const env = { ...scratchHome(), ...(program && { ELECTRON_RUN_AS_NODE: '1' }) };
    return askScript(new URL(script, import.meta.url), { site, ...input }, env, program);
  };
  const fast = { samples, warmUp: 10 };
  const slow = { samples: slowSamples, warmUp: 2 };
  const timed = await interleave(rounds, {
    page: () => ask('timing.js', { work: 'page', ...fast }),
    totals: () => ask('timing.js', { work: 'totals', ...fast }),
    echo: () => ask('timing.js', { work: 'echo', ...fast }),
    python: () => ask('timing.js', { work: 'python', ...slow }),
    electron: () => ask('timing.js', { work: 'flyer', ...slow }, electron.executable),
    browser: () => ask('timing.js', { work: 'flyer', ...slow }),
  });
  say('Measuring memory at rest…');
  const { idle, busy, after } = await ask('memory.js', { restSeconds }, electron.executable);

  const ratio = medians(timed, 'ratio');
  return {
    page_ratio: ratio.page,
    shell_ratio: ratio.totals,
    electron_flyer_ratio: ratio.electron,
    browser_flyer_ratio: ratio.browser,
    memory_ratio: after.pssMb / idle.pssMb,
    helpers_left: after.processes - idle.processes,
    ms: medians(timed, 'ours'),
    bare_ms: medians(timed, 'bare'),
    first_ms: medians(timed, 'first'),
    mb: { idle: idle.pssMb, busy: busy.pssMb, after: after.pssMb },
    page_bytes: Buffer.byteLength(WEB_PAGE),
    electron: electron.version,
  };
}
