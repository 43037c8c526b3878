import type { Cookie } from 'playwright-core';
import { InputError } from '../../../src-shared/failure.ts';
import type { RunHandle } from '../../runtime/run-handle.ts';
import type { Redactor } from '../../runtime/storage.ts';
import { firstLine } from '../text/first-line.ts';
import type { LaunchedBrowser } from './launch.ts';
import { RunPage } from './run-page.ts';
import { logged } from '../../system/log.ts';

/** What the browsers of one agent have in common. */
interface Shared {
  readonly options: { idleMs?: number; onLaunch?(problem: string | undefined): void };
  readonly scrub: Redactor['scrub'];
}

const IDLE_MS = 60_000;

/** The browser of one profile: started for its first page, and closed when it has had none for a while. */
export class ProfileBrowser {
  private readonly shared: Shared;
  private readonly start: () => Promise<LaunchedBrowser>;
  private launched: Promise<LaunchedBrowser> | undefined;
  private closing: Promise<void> = Promise.resolve();
  private idleTimer: NodeJS.Timeout | undefined;
  private readonly pages = new Map<string, Promise<RunPage>>();

  constructor(shared: Shared, start: () => Promise<LaunchedBrowser>) {
    this.shared = shared;
    this.start = start;
  }

  isRunning(): boolean {
    return this.launched !== undefined;
  }

  /** The run's page, opened if it has none. */
  async openPage(run: RunHandle): Promise<RunPage> {
    const existing = await this.pages.get(run.id)?.catch(() => undefined);
    if (existing?.isOpen()) return existing;
    clearTimeout(this.idleTimer);
    const opening = this.launch().then(
      async ({ context, proxy }) => new RunPage(await context.newPage(), proxy, this.shared.scrub),
    );
    this.pages.set(run.id, opening);
    run.onWakeEnd('browser', () => this.closePage(run));
    return opening;
  }

  async pageOf(run: RunHandle): Promise<RunPage> {
    const page = await this.pages.get(run.id)?.catch(() => undefined);
    if (page?.isOpen()) return page;
    throw new InputError('no-page', 'No page is open; a wait closes it. Call browser.open.');
  }

  async closePage(run: RunHandle): Promise<void> {
    const page = this.pages.get(run.id);
    this.pages.delete(run.id);
    if (page && this.pages.size === 0)
      this.idleTimer = setTimeout(
        () => void this.close(),
        this.shared.options.idleMs ?? IDLE_MS,
      ).unref();
    await (await page?.catch(() => undefined))?.close();
  }

  /** The next page starts it again. */
  close(): Promise<void> {
    clearTimeout(this.idleTimer);
    const launched = this.launched;
    this.launched = undefined;
    this.pages.clear();
    if (launched)
      this.closing = launched
        .then(({ context }) => context.close())
        .catch(logged('Closing the browser'));
    return this.closing;
  }

  /**
   * Closes the browser, which writes its profile out. One that a run is using stays open, and gives
   * its cookies instead.
   */
  async settle(): Promise<Cookie[] | undefined> {
    const inUse = this.pages.size > 0 ? await this.launched?.catch(() => undefined) : undefined;
    if (inUse) return inUse.context.cookies();
    await this.close();
    return undefined;
  }

  private launch(): Promise<LaunchedBrowser> {
    if (this.launched) return this.launched;
    const forget = (): void => {
      if (this.launched === launched) this.launched = undefined;
    };
    // A profile can be open in only one browser, so the last must be gone first.
    const launched: Promise<LaunchedBrowser> = this.closing
      .then(() => this.start())
      .then(
        (browser) => {
          browser.context.on('close', forget);
          this.shared.options.onLaunch?.(undefined);
          return browser;
        },
        (error: unknown) => {
          forget();
          const problem = `The browser would not start: ${firstLine(error)}`;
          this.shared.options.onLaunch?.(problem);
          throw new InputError('no-browser', problem);
        },
      );
    this.launched = launched;
    return launched;
  }
}
