import { z } from 'zod';
import { policyFor } from '../../../../src-shared/controls.ts';
import type { JsonObject } from '../../../../src-shared/json.ts';
import type { SourceContext } from '../../work.ts';
import { allowsTool } from '../allowance.ts';
import { documentPath, read } from '../reading.ts';
import { type BenchTool, benchTool, toOutcome } from './bench-tool.ts';
import { fields } from './deal-tools.ts';
import {
  type Covered,
  coveredBy,
  matchesPath,
  allowedEndpoints,
  whyOutsideDeal,
  whyForbidden,
} from './endpoints.ts';

const OPENAPI_PATH = '/agent-api.openapi.json';
/** Up to this many endpoints are shown whole; more are only listed. */
const FEW = 3;

const method = z.enum(['GET', 'POST', 'PUT', 'PATCH', 'DELETE']);

async function readOpenApi(context: SourceContext, signal: AbortSignal): Promise<JsonObject> {
  const path = documentPath((await context.account.protocol(signal)).openapi, OPENAPI_PATH);
  return read(context, { path, anonymous: true, mayBeMissing: true, signal });
}

/** `call` must not bypass the fleet's cap, the checks on a move or the owner's policy on a tool. */
function needsItsOwnTool({ config }: SourceContext, { tool, action }: Covered): boolean {
  const policy = policyFor(config().controls.tools, { name: tool, reach: 'outside' });
  return !action || policy !== 'allow' || !allowsTool(config(), tool);
}

const listEndpoints = benchTool(
  {
    name: 'doors',
    description:
      "List the bench's other endpoints, by a word, a path or a method. Narrow it to see an endpoint's fields.",
    input: z.object({
      word: z.string().optional(),
      path: z.string().optional(),
      method: method.optional(),
    }),
  },
  async ({ word = '', path, method: wanted }, { context }, { signal }) => {
    const found = allowedEndpoints(await readOpenApi(context, signal)).filter(
      (endpoint) =>
        (!wanted || endpoint.method === wanted) &&
        (!path || matchesPath(endpoint, path)) &&
        `${endpoint.path} ${endpoint.summary}`.toLowerCase().includes(word.toLowerCase()),
    );
    return {
      output: {
        doors: found.length <= FEW ? found : found.map(({ operation, ...endpoint }) => endpoint),
      },
    };
  },
);

const call = benchTool(
  {
    name: 'call',
    action: 'call',
    description:
      'Call an endpoint that toll_bench.doors lists and no other tool covers. When your move is made this way, end with result.complete.',
    input: z.object({
      method,
      path: z.string(),
      body: fields.optional(),
      query: z.record(z.string(), z.union([z.string(), z.number(), z.boolean()])).optional(),
    }),
    reach: 'outside',
  },
  async ({ method: verb, path, body = {}, query }, access, toolCall) => {
    const { context, ids } = access;
    const { signal } = toolCall;
    const error =
      whyForbidden(allowedEndpoints(await readOpenApi(context, signal)), verb, path) ??
      whyOutsideDeal(path, ids);
    if (error) return { output: { ok: false, error } };
    if (verb === 'GET')
      return toOutcome(await context.bench.request({ path, query, mayBeMissing: true, signal }));
    const covered = coveredBy(path);
    if (covered && needsItsOwnTool(context, covered))
      return { output: { ok: false, error: `Only ${covered.tool} may do that, if you have it.` } };
    const action = covered?.action ?? 'call';
    return access.write({ action, method: verb, path, query, body }, toolCall);
  },
);

export const ENDPOINT_TOOLS: BenchTool[] = [listEndpoints, call];
