import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { WantRound } from '../../../src-shared/market.ts';
import { customerOf, dealFolder, isOneOff } from '../../runtime/deal-of.ts';
import type { RunHandle } from '../../runtime/run-handle.ts';
import { logged } from '../../system/log.ts';
import type { SecretAccess } from '../secret-access.ts';
import { launchBrowser, type LaunchedBrowser, type LaunchOptions } from './launch.ts';
import { ProfileBrowser } from './profile-browser.ts';
import { copyProfile, removeProfile } from './profiles.ts';
import type { RunPage } from './run-page.ts';

export interface BrowserOptions extends LaunchOptions {
  /** Without it `browser.type_secret` is not offered. */
  secrets?: SecretAccess;
  /** How long the browser stays open after its last page closed. */
  idleMs?: number;
  /** Told why the browser would not start, and given undefined when it does. */
  onLaunch?(problem: string | undefined): void;
  /** Their profiles are removed when another deal gets one. */
  endedDeals?(): WantRound[];
}

const ONE_OFF_PREFIX = 'once-';

const profileNameOf = (deal: WantRound): string =>
  (isOneOff(deal) ? ONE_OFF_PREFIX : '') + dealFolder(deal);

/** One agent's browser. Goals use the owner's profile, and each deal a copy of it that is its own. */
export class LocalBrowser {
  /** May be replaced. What concerns the launch applies from the next one. */
  options: BrowserOptions;
  private readonly owners = new ProfileBrowser(this, () => launchBrowser(this.options));
  /** By the name of the profile. */
  private readonly deals = new Map<string, ProfileBrowser>();

  constructor(options: BrowserOptions) {
    this.options = options;
  }

  readonly scrub = <Value>(value: Value): Value => this.options.secrets?.scrub(value) ?? value;

  isRunning(): boolean {
    return [this.owners, ...this.deals.values()].some((browser) => browser.isRunning());
  }

  /** The run's page, opened if it has none. */
  openPage(run: RunHandle): Promise<RunPage> {
    return this.browserOf(run).openPage(run);
  }

  pageOf(run: RunHandle): Promise<RunPage> {
    return this.browserOf(run).pageOf(run);
  }

  closePage(run: RunHandle): Promise<void> {
    return this.browserOf(run).closePage(run);
  }

  /** The next page starts it again. */
  async close(): Promise<void> {
    await Promise.all([this.owners, ...this.deals.values()].map((browser) => browser.close()));
  }

  private get dealProfiles(): string {
    return `${this.options.profileDirectory}-of-deals`;
  }

  private browserOf(run: RunHandle): ProfileBrowser {
    const deal = customerOf(run.subject);
    if (!deal) return this.owners;
    const name = profileNameOf(deal);
    const browser = this.deals.get(name) ?? new ProfileBrowser(this, () => this.launchDeal(name));
    this.deals.set(name, browser);
    return browser;
  }

  private async launchDeal(name: string): Promise<LaunchedBrowser> {
    const profileDirectory = join(this.dealProfiles, name);
    const launch = (): Promise<LaunchedBrowser> =>
      launchBrowser({ ...this.options, profileDirectory });
    if (existsSync(profileDirectory)) return launch();

    await this.removeUnwanted().catch(logged('Removing the browser profiles of ended deals'));
    const liveCookies = await this.owners.settle();
    await copyProfile(this.options.profileDirectory, profileDirectory, liveCookies !== undefined);
    const browser = await launch();
    if (liveCookies)
      await browser.context.addCookies(liveCookies).catch(logged("Copying the owner's cookies"));
    return browser;
  }

  private async removeUnwanted(): Promise<void> {
    if (!existsSync(this.dealProfiles)) return;
    const ended = new Set(this.options.endedDeals?.().map(profileNameOf));
    for (const name of await readdir(this.dealProfiles)) {
      const browser = this.deals.get(name);
      if (browser?.isRunning() || !(ended.has(name) || name.startsWith(ONE_OFF_PREFIX))) continue;
      this.deals.delete(name);
      await browser?.close();
      await removeProfile(join(this.dealProfiles, name));
    }
  }
}
