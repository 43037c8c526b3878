// The jobs of a render process, whichever browser it has.
import { writeSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { InputError } from '../../../src-shared/failure.ts';
import { OUT_OF_MEMORY, serveJobs } from '../../system/helper-jobs.ts';
import { MAX_FILE_BYTES } from '../../runtime/run-files.ts';
import type { Size } from '../formats/picture.ts';
import { DECLARES_PAGE_SIZE, FIT_SVG } from './in-page.ts';
import { evaluate, loadPage, SCREEN } from './load-page.ts';
import { PageSite } from './page-site.ts';
import { megabytesOf } from './process-memory.ts';
import type { PageSource, PictureOptions } from './renderer.ts';
import { checkPage, scaleFor } from './size.ts';
import { type Browser, type DevTools, devToolsOf, type Tab } from './tab.ts';

export interface Drawing {
  base64: string;
  /** Absent for a PDF, which is also what a page with a CSS page size gives for a picture. */
  pages?: number;
  problems: string[];
}

export interface DrawingOrder {
  source: PageSource;
  /** Without it, the page is printed. */
  picture?: PictureOptions;
}

export type RenderJobs = { draw(order: DrawingOrder): Promise<Drawing> };

const MEMORY_LIMIT_MB = 1536;
/** Only Linux tells a process's memory without starting a program. */
const MEMORY_CHECK_MS = process.platform === 'linux' ? 100 : 500;

async function fitSvg(page: DevTools): Promise<Size> {
  const answer = (await evaluate(page, FIT_SVG)) as Partial<Size> | string | undefined;
  const { width = 0, height = 0 } = typeof answer === 'string' ? {} : (answer ?? {});
  if (width >= 1 && height >= 1) return { width: Number(width), height: Number(height) };
  const cause = typeof answer === 'string' ? answer.trim().slice(0, 300) : 'it has no size';
  throw new InputError('unreadable', `The SVG is not valid: ${cause}.`);
}

async function capture(page: DevTools, area: Size & { y: number }, options: PictureOptions) {
  const clip = { x: 0, ...area, scale: scaleFor(area, options) };
  const shot = { format: 'png', clip, captureBeyondViewport: true } as const;
  return (await page.send('Page.captureScreenshot', shot)).data;
}

async function pictureOfSvg(page: DevTools, size: Size, options: PictureOptions) {
  checkPage(options.page, 1);
  if (options.page === undefined) {
    const color = { r: 0, g: 0, b: 0, a: 0 };
    await page.send('Emulation.setDefaultBackgroundColorOverride', { color });
  }
  return { base64: await capture(page, { y: 0, ...size }, options), pages: 1 };
}

async function pictureOfScreen(page: DevTools, options: PictureOptions) {
  const { cssContentSize } = await page.send('Page.getLayoutMetrics');
  const height = Math.max(SCREEN.height, Math.ceil(cssContentSize.height));
  const pages = Math.ceil(height / SCREEN.height);
  checkPage(options.page, pages);
  const y = ((options.page ?? 1) - 1) * SCREEN.height;
  const shown = options.page ? Math.min(SCREEN.height, height - y) : height;
  return { base64: await capture(page, { y, width: SCREEN.width, height: shown }, options), pages };
}

async function drawIn(tab: Tab, site: PageSite, picture?: PictureOptions): Promise<Drawing> {
  const page = devToolsOf(tab);
  const problems = await loadPage(page, site);
  const svgSize = site.type === 'svg' ? await fitSvg(page) : undefined;
  let drawn: Omit<Drawing, 'problems'>;
  if (picture && svgSize) drawn = await pictureOfSvg(page, svgSize, picture);
  else if (picture && !(await evaluate(page, DECLARES_PAGE_SIZE)))
    drawn = await pictureOfScreen(page, picture);
  else drawn = { base64: await tab.print() };
  if (Buffer.byteLength(drawn.base64, 'base64') > MAX_FILE_BYTES)
    throw new InputError('file-too-large', 'The result is over the limit of 50 MiB a file.');
  return { ...drawn, problems: [...problems] };
}

function crashOf(tab: Tab): Promise<never> {
  const problem = 'The page crashed the browser, most likely by using too much memory.';
  return new Promise((_resolve, reject) =>
    tab.events.on('Inspector.targetCrashed', () => reject(new InputError('memory-limit', problem))),
  );
}

/** A page's memory is in the browser's other processes, which `serveJobs` does not watch. */
async function watchMemory(browser: Browser, signal: AbortSignal): Promise<void> {
  for (;;) {
    await delay(MEMORY_CHECK_MS, undefined, { signal });
    const megabytes = await megabytesOf(await browser.processIds()).catch(() => 0);
    if (megabytes <= MEMORY_LIMIT_MB || signal.aborted) continue;
    writeSync(2, `${OUT_OF_MEMORY} ${MEMORY_LIMIT_MB}\n`);
    process.kill(process.pid, 'SIGKILL');
  }
}

/** Draws pages for the process that started this one, each in a tab of its own. */
export function serveDrawings(browser: Browser): void {
  // A tab takes long to open, so the next one is opened while nobody waits.
  let nextTab = browser.openTab();
  const jobs: RenderJobs = {
    async draw({ source, picture }) {
      const site = await PageSite.open(source);
      const tab = await nextTab;
      const done = new AbortController();
      watchMemory(browser, done.signal).catch(() => undefined);
      try {
        return await Promise.race([drawIn(tab, site, picture), crashOf(tab)]);
      } finally {
        await tab.close();
        done.abort();
        nextTab = delay(0).then(() => browser.openTab());
      }
    },
  };
  serveJobs(jobs, { memoryMb: MEMORY_LIMIT_MB });
}
