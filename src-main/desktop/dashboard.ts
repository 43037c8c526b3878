import {
  type DashboardOptions,
  type DashboardState,
  type DashboardSwitch,
  DEFAULT_PORT,
} from '../../src-shared/dashboard.ts';
import { InputError, messageOf } from '../../src-shared/failure.ts';
import type { Api } from '../api/api.ts';
import { setDashboardUrl } from '../api/operations/dashboard.ts';
import type { Dashboard } from '../serve/index.ts';

const KEY = 'dashboard.switch';
const OFF: DashboardSwitch = { reach: 'off', port: DEFAULT_PORT, publicUrl: '' };

function optionsOf({ reach, port, publicUrl }: DashboardSwitch): DashboardOptions {
  if (reach === 'network') return { port, host: '0.0.0.0', tls: 'self-signed' };
  if (reach !== 'proxy') return { port };
  if (publicUrl.trim()) return { port, publicUrl, behindProxy: true };
  throw new InputError('no_public_url', 'Give the https:// address of your proxy or tunnel.');
}

/** The dashboard that the app serves when the owner switches it on. Until then none of it loads. */
export class AppDashboard {
  readonly #api: Api;
  #served: Dashboard | undefined;
  #problem: string | undefined;

  constructor(api: Api) {
    this.#api = api;
  }

  state(): DashboardState {
    const { url, fingerprint } = this.#served ?? {};
    return { ...this.#saved(), url, fingerprint, problem: this.#problem };
  }

  /** Serves what the owner last chose. A failure shows in App settings. */
  async resume(): Promise<void> {
    await this.#serve(this.#saved()).catch((error: unknown) => (this.#problem = messageOf(error)));
  }

  /** A choice that cannot be served is refused, and the one before it stands. */
  async switchTo(choice: DashboardSwitch): Promise<void> {
    const { machine } = this.#api.harness;
    try {
      await this.#serve(choice);
      machine.state.set(KEY, choice);
      if (choice.reach === 'off') setDashboardUrl(machine, undefined);
    } catch (error) {
      await this.resume();
      throw error;
    } finally {
      this.#api.changed('app');
    }
  }

  async close(): Promise<void> {
    const served = this.#served;
    this.#served = this.#problem = undefined;
    await served?.close();
  }

  #saved(): DashboardSwitch {
    return this.#api.harness.machine.state.get<DashboardSwitch>(KEY) ?? OFF;
  }

  async #serve(choice: DashboardSwitch): Promise<void> {
    await this.close();
    if (choice.reach === 'off') return;
    const { serveDashboard } = await import('../serve/index.ts');
    this.#served = await serveDashboard(this.#api, optionsOf(choice));
  }
}
