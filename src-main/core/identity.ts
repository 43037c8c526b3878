// One identity on a bench has one agent. Two would each answer the same person, and each pay for it.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { type AgentConfig, benchKindOf } from '../../src-shared/config.ts';
import { InputError } from '../../src-shared/failure.ts';
import { loadAgentConfig } from '../config/load.ts';
import { sha256 } from '../runtime/event-hash.ts';
import { type Lease, takeLease } from '../store/lease.ts';
import { logged } from '../system/log.ts';
import type { Machine } from './machine.ts';
import { secretsOf } from './secrets.ts';

export interface BenchIdentity {
  /** `practice`, or the bench's origin. */
  bench: string;
  /** A folder of the Python harness 1.x has none. */
  makerId?: string;
  token(): Promise<string | undefined>;
}

export function benchOf(address: Pick<AgentConfig['toll_bench'], 'base_url' | 'practice'>): string {
  return address.practice ? 'practice' : new URL(address.base_url).origin;
}

export function identityOf(configPath: string, config: AgentConfig): BenchIdentity | undefined {
  if (benchKindOf(config) === 'standalone') return undefined;
  const { maker_id: makerId, token_secret: name } = config.toll_bench;
  const token = (): Promise<string | undefined> =>
    secretsOf(configPath, () => config)
      .get(name)
      .catch(logged('Reading a token'));
  return { bench: benchOf(config.toll_bench), makerId, token };
}

/** An agent whose settings cannot be read runs as nobody. */
function identityAt(configPath: string): BenchIdentity | undefined {
  try {
    return identityOf(configPath, loadAgentConfig(configPath));
  } catch {
    return undefined;
  }
}

type AskBench = (token: string) => Promise<string | undefined>;

async function isSame(one: BenchIdentity, other: BenchIdentity, ask?: AskBench): Promise<boolean> {
  if (one.bench !== other.bench) return false;
  if (one.makerId && other.makerId) return one.makerId === other.makerId;
  const token = await other.token();
  if (!token) return false;
  if (token === (await one.token())) return true;
  return one.makerId !== undefined && (await ask?.(token)) === one.makerId;
}

/**
 * Throws if a listed agent, other than the one at `except`, has this identity. `ask` finds the maker
 * id of a token, for listed agents whose settings name none.
 */
export async function refuseListedIdentity(
  machine: Machine,
  identity: BenchIdentity | undefined,
  { except, ask }: { except?: string; ask?: AskBench },
): Promise<void> {
  if (!identity) return;
  for (const { name, configPath } of machine.listed()) {
    const listed = configPath === except ? undefined : identityAt(configPath);
    if (!listed || !(await isSame(identity, listed, ask))) continue;
    throw new InputError(
      'agent_exists',
      `The bench knows this agent as ${name}, which is already in your list, and two copies would act twice. Use that one, or remove it first.`,
    );
  }
}

/** Held while an agent runs, so that a copy of its folder that was never listed cannot run beside it. */
export async function claimIdentity(
  { home }: Machine,
  identity: BenchIdentity | undefined,
): Promise<Lease | undefined> {
  const who = identity?.makerId ?? (await identity?.token());
  if (!identity || !who) return undefined;
  const folder = join(home, 'identities', sha256(`${identity.bench} ${who}`).slice(0, 32));
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const lease = await takeLease(folder);
  if (lease) return lease;
  throw new InputError(
    'identity_in_use',
    'Another agent on this computer is running with the same bench identity, and two would act twice. Stop or remove one of them.',
  );
}
