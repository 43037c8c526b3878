import type { Frame, Page } from 'playwright-core';
import type { Redactor } from '../../runtime/storage.ts';
import { shownText } from './in-page.ts';

const COVERS = {
  fields: 'input:not([type=password]), textarea',
  everything: ':root, body, body > *',
};

type Cover = keyof typeof COVERS;

/** A frame that has not loaded yet has nowhere to run a script, and asking would wait for it. */
export function loadedFrames(page: Page): Frame[] {
  return page.frames().filter((frame) => frame.url() !== '' && !frame.isDetached());
}

/** The text comes here to be judged: sending secrets to the page would give them away. */
async function coverFor(page: Page, scrub: Redactor['scrub']): Promise<Cover | undefined> {
  const shown = await Promise.all(loadedFrames(page).map((frame) => frame.evaluate(shownText)));
  if (shown.some(({ text }) => scrub(text) !== text)) return 'everything';
  return shown.some(({ fields }) => scrub(fields) !== fields) ? 'fields' : undefined;
}

function shoot(page: Page, cover: Cover | undefined): Promise<Buffer> {
  return page.screenshot({
    type: 'jpeg',
    quality: 70,
    timeout: 15_000,
    mask: cover ? loadedFrames(page).map((frame) => frame.locator(COVERS[cover])) : [],
    maskColor: '#8b8d98',
  });
}

/** A JPEG of the page, with whatever shows a secret covered. */
export async function takeScreenshot(page: Page, scrub: Redactor['scrub']): Promise<Buffer> {
  try {
    const cover = await coverFor(page, scrub);
    const picture = await shoot(page, cover);
    if ((await coverFor(page, scrub)) === cover) return picture;
  } catch {
    // The page moved on while it was being read, so nothing says what it shows now.
  }
  return shoot(page, 'everything');
}
