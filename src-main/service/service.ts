import { existsSync, rmSync } from 'node:fs';
import { basename } from 'node:path';
import { InputError } from '../../src-shared/failure.ts';
import { replaceFile } from '../system/atomic-write.ts';
import type { ServiceManager } from './service-manager.ts';
import type { ServiceSpec } from './unit-text.ts';
import { dashboardUnits, type InstalledUnit, slugOf, unitsFor } from './units.ts';

export interface ServiceStatus {
  manager: ServiceManager['name'];
  name: string;
  path: string;
  installed: boolean;
  running: boolean;
  /** What the owner should know or do, a sentence each. */
  notes: string[];
}

export interface ServiceTarget {
  /** Null for the dashboard, which runs every agent. */
  configPath: string | null;
  agentId: string;
  agentName: string;
  /** The owner's own name for the service. */
  name?: string;
}

/** The background service of one agent, or of the dashboard. */
export class AgentService {
  readonly path: string;
  readonly #manager: ServiceManager;
  readonly #target: ServiceTarget;

  constructor(manager: ServiceManager, target: ServiceTarget) {
    this.#manager = manager;
    this.#target = target;
    const ours = this.#units().find((unit) => unit.by === 'us');
    const named = target.name?.replace(/^(com\.)?toll-harness[-.]|\.(service|plist|json)$/g, '');
    const slug = slugOf(named ?? target.agentName) || slugOf(target.agentId);
    this.path = named === undefined && ours ? ours.path : manager.unitPath(slug);
  }

  unitText(spec: ServiceSpec): string {
    return this.#manager.unitText(this.path, spec);
  }

  isInstalled(): boolean {
    return this.#writtenBy() === 'us';
  }

  async install(spec: ServiceSpec): Promise<ServiceStatus> {
    if (existsSync(this.path) && !this.isInstalled()) {
      throw new InputError(
        'service_name_taken',
        `${this.path} belongs to another agent. Give this one's service another name with --name.`,
      );
    }
    // One agent has one service, also after it is given a new name.
    for (const { path, by } of this.#units()) {
      if (by === 'us' && path !== this.path) await this.#remove(path);
    }
    replaceFile(this.path, this.unitText(spec));
    const started = await this.#manager.start(this.path);
    const status = await this.status();
    if (!started.ok) status.notes.unshift(`It could not be started: ${started.complaint}`);
    return status;
  }

  async stop(): Promise<ServiceStatus> {
    if (this.isInstalled()) await this.#manager.stop(this.path);
    return this.status();
  }

  async uninstall(): Promise<ServiceStatus> {
    if (this.isInstalled()) await this.#remove(this.path);
    return this.status();
  }

  async status(): Promise<ServiceStatus> {
    const installed = this.isInstalled();
    const running = installed && (await this.#manager.isRunning(this.path));
    const notes = installed ? await this.lingerNotes() : [];
    if (installed && !running) notes.unshift(`To see why: ${this.#manager.logHint(this.path)}`);
    if (this.#writtenBy() === 'python') {
      notes.push("The Python harness's service has this name. `install-service` replaces it.");
    }
    const { name: manager } = this.#manager;
    return { manager, name: basename(this.path), path: this.path, installed, running, notes };
  }

  async lingerNotes(): Promise<string[]> {
    const fix = await this.#manager.lingerFix();
    return fix ? [`It will stop when you log out. To keep it running, run: ${fix}`] : [];
  }

  #units(): InstalledUnit[] {
    const { configPath } = this.#target;
    return configPath === null
      ? dashboardUnits(this.#manager)
      : unitsFor(this.#manager, configPath);
  }

  #writtenBy(): 'us' | 'python' | undefined {
    return this.#units().find(({ path }) => path === this.path)?.by;
  }

  async #remove(path: string): Promise<void> {
    await this.#manager.stop(path);
    rmSync(path, { force: true });
    await this.#manager.forget();
  }
}
