// Extends a home's two shared limits to other machines, once it is given a database's address.
import { randomUUID } from 'node:crypto';
import { ALL_AGENTS_CAP_KEY } from '../../../src-shared/controls.ts';
import { codeOf, Failure, InputError, messageOf } from '../../../src-shared/failure.ts';
import type { FleetStatus } from '../../../src-shared/ipc/fleet.ts';
import type { PlannedCall, SharedSpend } from '../../controls/spend-caps.ts';
import { processRedactor } from '../../runtime/redactor.ts';
import { localDay, localMinute } from '../../system/clock.ts';
import { machineSecrets } from '../machine-secrets.ts';
import type { Machine } from '../machine.ts';
import type { Claim, FleetDatabase, Report, Slot } from './postgres.ts';
import type { SqliteSharedSpend } from './shared-spend.ts';

/** Each machine has a Practice Bench of its own. */
export const PRACTICE_BENCH = 'practice';

const JOINED_KEY = 'fleet.database';
const SECRET = 'fleet_database';
const SYNC_MS = 3000;
const REPORTED_DAYS_MS = 8 * 86_400_000;

interface Joined {
  /** Tells every process that the address has changed. */
  id: string;
  label: string;
}

const dateOf = (day: number): string => localMinute(day).slice(0, 10);
const whyOf = (error: unknown): string =>
  processRedactor.redact(messageOf(error) || (codeOf(error) ?? 'no answer'));

async function connect(address: string): Promise<FleetDatabase> {
  processRedactor.learn(SECRET, address);
  return new (await import('./postgres.ts')).FleetDatabase(address);
}

export class SharedFleet implements SharedSpend {
  /** Why the database did not answer when it was last asked. */
  problem: string | undefined;
  readonly #machine: () => Machine;
  readonly #local: SqliteSharedSpend;
  readonly #process = randomUUID();
  readonly #claims = new Set<Claim>();
  #link: { id: string; database: Promise<FleetDatabase>; timer: NodeJS.Timeout } | undefined;
  #syncing: Promise<void> | undefined;
  #closed = false;

  constructor(machine: () => Machine, local: SqliteSharedSpend) {
    this.#machine = machine;
    this.#local = local;
  }

  isJoined(): boolean {
    return this.#joined() !== undefined;
  }

  async status(): Promise<FleetStatus> {
    await this.sync();
    return { database: this.#joined()?.label ?? null, problem: this.problem ?? null };
  }

  /** Keeps only an address that works. A cap that the fleet has already replaces this machine's. */
  async join(typed: string): Promise<void> {
    const [machine, address] = [this.#machine(), typed.trim()];
    const url = URL.parse(address);
    // An @ after the host means that part of the password was read as something that is shown.
    if (
      !url ||
      !/^postgres(ql)?:$/.test(url.protocol) ||
      /@/.test(url.pathname + url.search + url.hash)
    )
      throw new InputError(
        'bad_address',
        'A database address looks like postgres://user:password@host:5432/name. Write any of @ : / # ? in the password as its % code.',
      );
    const label = url.host + url.pathname;
    let database: FleetDatabase | undefined;
    try {
      database = await connect(address);
      await database.setCap(machine.state.get<number>(ALL_AGENTS_CAP_KEY), true);
      await database.addSlots(await this.#slotsHere());
    } catch (error) {
      const message = `The database ${label} cannot be used (${whyOf(error)}). Nothing was changed.`;
      throw new InputError('fleet_unusable', message);
    } finally {
      await database?.close();
    }
    await machineSecrets(machine).set(SECRET, address);
    machine.state.set(JOINED_KEY, { id: randomUUID(), label } satisfies Joined);
    await this.#exchange();
  }

  async leave(): Promise<void> {
    this.#machine().state.set(JOINED_KEY, undefined);
    await this.#unlink();
    await machineSecrets(this.#machine()).delete(SECRET);
  }

  /** Runs `work` on the database. Throws an outage if it does not answer. */
  async use<Result>(work: (database: FleetDatabase) => Promise<Result>): Promise<Result> {
    try {
      const result = await work(await this.#database());
      this.problem = undefined;
      return result;
    } catch (cause) {
      const message = `The fleet's database cannot be reached (${whyOf(cause)}).`;
      if (this.#link) this.problem = message;
      throw new Failure('outage', 'fleet_unreachable', message, { scope: 'run' });
    }
  }

  /** Enters this machine's spend and learns the others'. It never throws: `problem` says what failed. */
  async sync(): Promise<void> {
    if (this.#closed) return;
    if (!this.isJoined()) return this.#unlink();
    await (this.#syncing ??= this.#exchange()
      .then(
        () => undefined,
        () => undefined,
      )
      .finally(() => (this.#syncing = undefined)));
  }

  report(agentId: string, day: number, usd: number): void {
    this.#local.report(agentId, day, usd);
  }

  spent(day: number): number {
    return this.#local.spent(day);
  }

  async admit(call: PlannedCall): Promise<(() => void) | undefined> {
    const releaseHere = this.#local.admit(call);
    if (!releaseHere || !this.isJoined()) return releaseHere;
    const claim = { id: randomUUID(), day: dateOf(call.day), usd: call.likelyUsd ?? null };
    // Without the database, owed work goes on under the totals that were last known.
    const isAdmitted =
      (this.problem !== undefined && !call.isBid) ||
      (await this.#exchange({ ...claim, capUsd: call.capUsd }).catch((outage: unknown) => {
        if (!call.isBid) return true;
        releaseHere();
        throw outage;
      }));
    if (!isAdmitted) return void releaseHere();
    this.#claims.add(claim);
    return () => {
      this.#claims.delete(claim);
      releaseHere();
      if (!this.problem) void this.#exchange().catch(() => undefined);
    };
  }

  async close(): Promise<void> {
    if (this.#link && !this.problem) await this.#exchange().catch(() => undefined);
    this.#closed = true;
    await this.#unlink();
  }

  async #slotsHere(): Promise<Slot[]> {
    const { slotsOf } = await import('./ledger.ts');
    return slotsOf(this.#machine().home).filter(([bench]) => bench !== PRACTICE_BENCH);
  }

  #joined(): Joined | undefined {
    return this.#machine().state.get<Joined>(JOINED_KEY);
  }

  #database(): Promise<FleetDatabase> {
    const id = this.#closed ? undefined : this.#joined()?.id;
    if (this.#link?.id !== id) void this.#unlink();
    if (!id) throw new Error('this machine has left the fleet');
    const open = async (): Promise<FleetDatabase> => {
      const address = await machineSecrets(this.#machine()).get(SECRET);
      if (!address) throw new Error('its address is gone, so join it again');
      return connect(address);
    };
    const link = (this.#link ??= {
      id,
      database: open(),
      timer: setInterval(() => void this.sync().catch(() => undefined), SYNC_MS).unref(),
    });
    // A keychain may open late.
    return (link.database = link.database.catch(open));
  }

  async #unlink(): Promise<void> {
    const link = this.#link;
    this.#link = this.problem = undefined;
    clearInterval(link?.timer);
    await link?.database.then((database) => database.close()).catch(() => undefined);
  }

  async #exchange(asked?: Claim & { capUsd: number }): Promise<boolean> {
    const { clock, state } = this.#machine();
    const today = localDay(clock.now()).start;
    const report = (): Report => ({
      process: this.#process,
      today: dateOf(today),
      spend: this.#local
        .since(today - REPORTED_DAYS_MS)
        .map((row) => ({ ...row, day: dateOf(row.day) })),
      claims: [...this.#claims],
      capUsd: state.get<number>(ALL_AGENTS_CAP_KEY),
    });
    const standing = await this.use((database) => database.exchange(report, asked));
    for (const { agent, usd } of standing.spend) this.#local.report(agent, today, usd);
    state.set(ALL_AGENTS_CAP_KEY, standing.capUsd);
    return standing.admitted;
  }
}
