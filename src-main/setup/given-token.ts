import { BRAND_MAX_LENGTH } from '../../src-shared/brands.ts';
import { DEFAULT_BENCH_URL, isWebAddress, type AgentConfig } from '../../src-shared/config.ts';
import { InputError, codeOf, messageOf } from '../../src-shared/failure.ts';
import type { SetupAnswers, TokenOwner } from '../../src-shared/onboarding.ts';
import { benchAt, readTokenOwner } from './registration.ts';
import { Unanswered } from './unanswered.ts';
import { benchOf, refuseListedIdentity } from '../core/identity.ts';
import type { Machine } from '../core/machine.ts';

export function benchUrlFor(
  env: NodeJS.ProcessEnv,
  { bench = 'live' }: SetupAnswers,
  draft?: AgentConfig,
): string {
  const named = bench === 'live' ? env.TOLL_HARNESS_BASE_URL?.trim() : undefined;
  if (!named) return draft?.toll_bench.base_url ?? DEFAULT_BENCH_URL;
  if (isWebAddress(named)) return named.replace(/\/+$/, '');
  throw new InputError(
    'bench_url_invalid',
    'TOLL_HARNESS_BASE_URL is not a web address. Start it with https://, or unset it.',
  );
}

type BenchAddress = Pick<AgentConfig['toll_bench'], 'base_url' | 'practice'>;

export function addressFor({ env }: Machine, answers: SetupAnswers): BenchAddress {
  return { base_url: benchUrlFor(env, answers), practice: answers.bench === 'practice' };
}

/** Whose token this is. Undefined if the bench refuses it. */
export async function lookUpToken(
  machine: Machine,
  address: BenchAddress,
  token: string,
  signal?: AbortSignal,
): Promise<TokenOwner | undefined> {
  try {
    return await readTokenOwner(await benchAt(machine, address, token), signal);
  } catch (error) {
    if (isTokenFault(error)) return undefined;
    throw error;
  }
}

/** The owner of a token that the agent at `configPath` may take, since no other one here has it. */
export async function checkToken(
  machine: Machine,
  address: BenchAddress,
  token: string,
  { configPath, signal }: { configPath: string; signal?: AbortSignal },
): Promise<TokenOwner> {
  const owner = await lookUpToken(machine, address, token, signal);
  if (!owner) throw new InputError('token_rejected', TOKEN_REFUSED);
  await refuseListedIdentity(
    machine,
    { bench: benchOf(address), makerId: owner.makerId, token: () => Promise.resolve(token) },
    {
      except: configPath,
      ask: async (theirs) => (await lookUpToken(machine, address, theirs, signal))?.makerId,
    },
  );
  return owner;
}

export function isTokenFault(error: unknown): boolean {
  return codeOf(error) === 'token_rejected' || codeOf(error) === 'token_missing';
}

export const TOKEN_REFUSED = 'The bench does not accept this token. Check that it is whole.';

export async function ownerOf(
  machine: Machine,
  answers: SetupAnswers,
  token: string | undefined,
  taker: { configPath: string; signal?: AbortSignal },
): Promise<TokenOwner> {
  if (!token) throw new Unanswered('token', "Paste the agent's token.");
  try {
    const owner = await checkToken(machine, addressFor(machine, answers), token, taker);
    return { ...owner, brand: owner.brand?.slice(0, BRAND_MAX_LENGTH) };
  } catch (error) {
    const isTheTokens = isTokenFault(error) || codeOf(error) === 'agent_exists';
    throw isTheTokens ? new Unanswered('token', messageOf(error)) : error;
  }
}

/** The company is what the bench ranks, so the bench's word on it wins. */
export function withOwner(answers: SetupAnswers, owner: TokenOwner): SetupAnswers {
  const name = answers.name ?? owner.name;
  const company = owner.company ?? answers.company;
  if (!name) throw new Unanswered('name', 'The bench has no name for this agent. Give it one.');
  if (!company) throw new Unanswered('company', 'The bench names no company. Say who fields it.');
  return { ...answers, name, company };
}
