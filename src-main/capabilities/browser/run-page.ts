import type { ElementHandle, JSHandle, Page } from 'playwright-core';
import { InputError } from '../../../src-shared/failure.ts';
import type { JsonObject } from '../../../src-shared/json.ts';
import type { Redactor } from '../../runtime/storage.ts';
import { pageOf } from '../text/page-of.ts';
import type { GuardProxy } from './guard-proxy.ts';
import {
  describeControls,
  type ElementFacts,
  type PageElement,
  visibleControls,
  visibleText,
} from './in-page.ts';
import { loadedFrames } from './screenshot.ts';

interface Control {
  facts: ElementFacts;
  list: JSHandle<PageElement[]>;
  index: number;
}

const TEXT_CHARACTERS = 20_000;
const MOST_ELEMENTS = 200;
const LABEL_CHARACTERS = 300;
const MOST_OPTIONS = 60;
const MOST_POPUPS = 5;
const MOST_HAPPENINGS = 5;
const ACTION_TIMEOUT_MS = 15_000;
const LOAD_TIMEOUT_MS = 30_000;

const shorten = (text: string): string => text.slice(0, LABEL_CHARACTERS).toWellFormed();

function brief({ label, value, options, ...rest }: ElementFacts): JsonObject {
  return {
    ...rest,
    label: shorten(label),
    ...(value ? { value: shorten(value) } : {}),
    ...(options ? { options: options.slice(0, MOST_OPTIONS).map(shorten) } : {}),
  };
}

/** One run's page. A popup takes its place until the popup closes. */
export class RunPage {
  private readonly pages: Page[] = [];
  private readonly happenings = new Set<string>();
  private controls = new Map<string, Control>();
  private readonly proxy: GuardProxy;
  private readonly scrub: Redactor['scrub'];

  constructor(page: Page, proxy: GuardProxy, scrub: Redactor['scrub']) {
    this.proxy = proxy;
    this.scrub = scrub;
    this.adopt(page);
  }

  isOpen(): boolean {
    return this.pages.some((page) => !page.isClosed());
  }

  current(): Page {
    const page = this.pages.findLast((candidate) => !candidate.isClosed());
    if (!page) throw new InputError('no-page', 'The page has closed. Call browser.open.');
    return page;
  }

  /** What the model could not see for itself since it last asked: refusals, dialogs, popups. */
  takeHappenings(): string[] {
    const taken = [...this.happenings];
    this.happenings.clear();
    return taken;
  }

  async open(url: URL): Promise<JsonObject> {
    const page = this.current();
    this.controls.clear();
    const response = await page.goto(url.href, { waitUntil: 'domcontentloaded' });
    return { status: response?.status() ?? null, title: shorten(this.scrub(await page.title())) };
  }

  /** Looks a second time when the page moved on during the first. */
  observe(offset: number): Promise<JsonObject> {
    return this.look(offset).catch(() => this.look(offset));
  }

  async click(ref: string): Promise<void> {
    const page = this.current();
    await (await this.find(ref)).click().catch((error: unknown) => {
      // A button that closes its window has worked, though nothing is left to say so.
      if (!page.isClosed()) throw error;
    });
    await this.settle();
  }

  async type(ref: string, text: string, submit: boolean): Promise<void> {
    const element = await this.find(ref);
    if (this.controls.get(ref)?.facts.tag === 'select') await element.selectOption(text);
    else await element.fill(text);
    if (submit) await element.press('Enter');
    await this.settle();
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.pages.map((page) => page.close()));
  }

  private async look(offset: number): Promise<JsonObject> {
    const page = this.current();
    await this.settle();
    const texts: string[] = [];
    const controls: Control[] = [];
    for (const frame of loadedFrames(page)) {
      try {
        texts.push(await frame.evaluate(visibleText));
        const list = await frame.evaluateHandle(visibleControls);
        const described = this.scrub(await list.evaluate(describeControls));
        for (const [index, facts] of described.entries()) controls.push({ facts, list, index });
      } catch (error) {
        // Advertising frames come and go while a page is read.
        if (frame === page.mainFrame()) throw error;
      }
    }
    const { text, more } = pageOf(this.scrub(texts.join('\n\n').trim()), offset, TEXT_CHARACTERS);
    // On a crowded page, fields and buttons get the places before links do.
    const isLink = ({ facts }: Control): number => Number(facts.tag === 'a');
    const kept = new Set(
      controls.toSorted((a, b) => isLink(a) - isLink(b)).slice(0, MOST_ELEMENTS),
    );
    const shown = controls.filter((control) => kept.has(control));
    this.controls = new Map(shown.map((control, index) => [`e${index + 1}`, control]));
    return {
      title: shorten(this.scrub(await page.title())),
      text,
      ...more,
      elements: [...this.controls].map(([ref, { facts }]) => ({ ref, ...brief(facts) })),
      ...(controls.length > shown.length
        ? { elements_left_out: controls.length - shown.length }
        : {}),
    };
  }

  private async find(ref: string): Promise<ElementHandle> {
    const control = this.controls.get(ref);
    const handle = await control?.list.getProperty(String(control.index)).catch(() => undefined);
    const element = handle?.asElement();
    if (element) return element;
    throw new InputError('unknown-ref', `The page has no ${ref} now. Call browser.observe again.`);
  }

  /** A page that loads slowly is no reason to fail an action that has already happened. */
  private async settle(): Promise<void> {
    await this.current()
      .waitForLoadState('domcontentloaded', { timeout: ACTION_TIMEOUT_MS })
      .catch(() => undefined);
  }

  private note(happening: string): void {
    if (this.happenings.size < MOST_HAPPENINGS) this.happenings.add(shorten(this.scrub(happening)));
  }

  private adopt(page: Page): void {
    this.pages.push(page);
    page.setDefaultTimeout(ACTION_TIMEOUT_MS);
    page.setDefaultNavigationTimeout(LOAD_TIMEOUT_MS);
    page.on('crash', () => void page.close().catch(() => undefined));
    page.on('requestfailed', (request) => {
      const refusal = this.proxy.refusalOf(request.url());
      if (refusal) this.note(refusal);
    });
    page.on('dialog', (dialog) => {
      this.note(`A dialog was accepted: ${dialog.message()}`);
      dialog.accept().catch(() => undefined);
    });
    page.on('popup', (popup) => {
      if (this.pages.filter((open) => !open.isClosed()).length > MOST_POPUPS) {
        popup.close().catch(() => undefined);
        return;
      }
      this.note('A new window opened, and is now the page that you see.');
      this.controls.clear();
      this.adopt(popup);
    });
  }
}
