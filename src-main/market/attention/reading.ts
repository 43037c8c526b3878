import { type Failure, messageOf, suspends } from '../../../src-shared/failure.ts';
import { isObject, type JsonObject } from '../../../src-shared/json.ts';
import {
  BenchRefusal,
  type BenchRequest,
  isBenchOutage,
  readPublicText,
} from '../../bench/bench.ts';
import { contractMajor } from '../../bench/identity.ts';
import type { SourceContext } from '../work.ts';
import { targetPath } from './paths.ts';

const GUIDE_KEY = 'attention.guide';
const GUIDE_PATH = '/static/agent-skill.md';
const GUIDE_LIMITS = { timeoutMs: 10_000, maxBytes: 256 * 1024 };

/** The body of a call that has to succeed. */
export async function read({ bench }: SourceContext, request: BenchRequest): Promise<JsonObject> {
  const reply = await bench.request(request);
  if (!reply.ok) throw new BenchRefusal(request.path, reply);
  return reply.body;
}

/** For what the work can do without: `{}` when the bench refuses. An outage is still thrown. */
export async function readIfThere(
  context: SourceContext,
  request: BenchRequest,
): Promise<JsonObject> {
  try {
    return await read(context, { ...request, mayBeMissing: true });
  } catch (error) {
    request.signal?.throwIfAborted();
    if (suspends(error)) throw error;
    return {};
  }
}

/** Any outage may concern one want or deal alone, unless the bench asks for quiet. */
export const isFaultOfOnePath = (failure: Failure): boolean =>
  isBenchOutage(failure) && failure.code !== 'bench_rate_limited';

export function briefRequest(want: string, signal: AbortSignal): BenchRequest {
  return { path: `${targetPath(want)}/brief`, query: { tools: 1 }, signal };
}

/** The brief of a want that this agent was picked for, whatever its bidding state. */
export async function readOwnBrief(
  context: SourceContext,
  want: string,
  signal: AbortSignal,
): Promise<JsonObject> {
  const { brief } = await readIfThere(context, briefRequest(want, signal));
  return isObject(brief) ? brief : {};
}

/** The path of a public document. A bench may name it by a whole address; only the path is used. */
export function documentPath(named: string | undefined, fallback: string): string {
  return named ? (URL.parse(named, 'http://bench')?.pathname ?? fallback) : fallback;
}

/** The live guide, or the last good copy when it cannot be had. */
export async function readGuide(
  context: SourceContext,
  signal: AbortSignal,
): Promise<string | undefined> {
  const { account, bench, store } = context;
  try {
    const path = documentPath((await account.protocol(signal)).skill, GUIDE_PATH);
    const guide = (await readPublicText(bench, path, { ...GUIDE_LIMITS, signal })).trim();
    // A proxy's error page can come with a 200.
    if (guide && !/^<(!doctype|html)/i.test(guide)) store.state.set(GUIDE_KEY, guide);
  } catch (error) {
    signal.throwIfAborted();
    context.log(`The bench's guide could not be read: ${messageOf(error)}`);
  }
  return store.state.get<string>(GUIDE_KEY);
}

/** A bench that names no contract is taken to be a current one. */
export async function speaksContract(
  { account }: SourceContext,
  major: number,
  signal: AbortSignal,
): Promise<boolean> {
  const spoken = contractMajor(await account.protocol(signal));
  return spoken === 0 || spoken >= major;
}
