// Reading the JSON lines that `claude -p --output-format stream-json` prints.
import { z } from 'zod';
import { Failure } from '../../../src-shared/failure.ts';
import type { JsonObject } from '../../../src-shared/json.ts';
import type { ProgramResult } from '../../system/child-process.ts';
import type { SearchResult } from '../../runtime/rail.ts';
import { contentRefused } from '../api/failures.ts';
import type { Completion } from '../command/converse.ts';
import { exitFailure } from '../command/run.ts';
import type { RailContext } from '../rail-context.ts';
import {
  type CallError,
  notDisarmed,
  sortCallError,
  unknownFlag,
} from '../subscription/failures.ts';
import { CLAUDE, jsonLines } from '../subscription/vendor-cli.ts';
import { usageAddingCache } from '../usage.ts';

const count = z.number().nullish();

const initLine = z.object({
  subtype: z.literal('init'),
  model: z.string().optional(),
  apiKeySource: z.string().default('none'),
  tools: z.array(z.string()).default([]),
  mcp_servers: z.array(z.object({ name: z.string() })).default([]),
});

const resultLine = z.object({
  type: z.literal('result'),
  subtype: z.string().optional(),
  is_error: z.boolean().default(false),
  result: z.string().nullish(),
  stop_reason: z.string().nullish(),
  api_error: z.string().nullish(),
  api_error_status: count,
  total_cost_usd: count,
  permission_denials: z.array(z.unknown()).default([]),
  modelUsage: z
    .record(
      z.string(),
      z.object({
        inputTokens: count,
        cacheReadInputTokens: count,
        cacheCreationInputTokens: count,
        outputTokens: count,
      }),
    )
    .default({}),
  usage: z
    .object({
      input_tokens: count,
      cache_read_input_tokens: count,
      cache_creation_input_tokens: count,
      output_tokens: count,
    })
    .nullish(),
});
type ResultLine = z.output<typeof resultLine>;

const limitLine = z.object({
  rate_limit_info: z.object({ status: z.literal('rejected'), resetsAt: count }),
});
const searchLine = z.object({ tool_use_result: z.object({ results: z.array(z.unknown()) }) });
const searchHits = z.object({ content: z.array(z.object({ title: z.string(), url: z.string() })) });
const modelsLine = z.object({
  response: z.object({
    response: z.object({
      models: z.array(z.object({ value: z.string(), resolvedModel: z.string().optional() })),
    }),
  }),
});

const THROTTLE = /not your usage limit|temporarily limiting requests/i;
const LIMIT = /hit your .*limit|usage limit reached/i;
const SIGNED_OUT = /not logged in|run \/login|oauth token .*(expired|revoked)/i;
const NO_CONNECTION =
  /connect|timed out|network|ENOTFOUND|EAI_AGAIN|overloaded|malformed response/i;
const LOST = /connection .*(was lost|closed)|ECONNRESET/i;

function matching<Line>(lines: unknown[], shape: z.ZodType<Line>): Line[] {
  return lines.flatMap((line) => {
    const parsed = shape.safeParse(line);
    return parsed.success ? [parsed.data] : [];
  });
}

/** Checks the line in which it lists what it armed itself with. */
export function armedBeyond(allowed: string[], line: JsonObject): Failure | undefined {
  const [init] = matching([line], initLine);
  if (!init) return undefined;
  const armed = [...init.tools, ...init.mcp_servers.map(({ name }) => name)];
  const extra = armed.filter((name) => !allowed.includes(name));
  return extra.length > 0 ? notDisarmed(CLAUDE, extra.slice(0, 5).join(', ')) : undefined;
}

/** Only for a call that failed: a model's own words about limits mean nothing. */
function errorOf(end: ResultLine, lines: JsonObject[]): CallError {
  const { api_error: code, api_error_status: status } = end;
  const message = end.result ?? '';
  const isThrottled = THROTTLE.test(message);
  const resetsAt = matching(lines, limitLine).at(-1)?.rate_limit_info.resetsAt;
  return {
    message,
    status,
    isSignedOut: code === 'no_credential' || status === 401 || SIGNED_OUT.test(message),
    isAtLimit: !isThrottled && (code === 'usage_limit_reached' || LIMIT.test(message)),
    resetsAt: resetsAt ? resetsAt * 1000 : undefined,
    isLost: LOST.test(message),
    isUnreachable: isThrottled || NO_CONNECTION.test(message),
  };
}

/** `usage` leaves out the calls made on the side, such as the one behind a search. */
function tokensOf({ usage, modelUsage }: ResultLine): Completion['usage'] {
  const models = Object.values(modelUsage);
  const total = (key: keyof (typeof models)[number], atLeast: number | null | undefined): number =>
    Math.max(
      atLeast ?? 0,
      models.reduce((sum, model) => sum + (model[key] ?? 0), 0),
    );
  return usageAddingCache({
    input: total('inputTokens', usage?.input_tokens),
    cached: total('cacheReadInputTokens', usage?.cache_read_input_tokens),
    cacheWrite: total('cacheCreationInputTokens', usage?.cache_creation_input_tokens),
    output: total('outputTokens', usage?.output_tokens),
  });
}

function whyUnusable(end: ResultLine): string | undefined {
  if (end.permission_denials.length > 0) return 'a tool of Claude Code was denied';
  if (end.subtype === 'error_max_turns')
    return 'it used native tool calling, which is switched off here';
  return end.is_error ? 'it ended in an error' : undefined;
}

/** A call that used tokens is returned even if it failed, so that it is counted. */
export function readCall(context: RailContext, result: ProgramResult): Completion {
  const lines = jsonLines(result.stdout);
  const end = matching(lines, resultLine).at(-1);
  if (!end) {
    const flag = /unknown option '([^']+)'/.exec(result.stderr)?.[1];
    if (flag) throw unknownFlag(context, CLAUDE, flag);
    if (result.exitCode !== 0) throw exitFailure(CLAUDE.title, result);
    const message = 'Claude Code ended without a result. Check that model.binary names it.';
    throw new Failure('attempt', 'cli_output_invalid', message);
  }
  const usage = tokensOf(end);
  const isRefused = end.stop_reason === 'refusal';
  if (end.is_error && !isRefused && usage.input_tokens + usage.output_tokens === 0)
    throw (
      sortCallError(context, CLAUDE, errorOf(end, lines)) ??
      exitFailure(CLAUDE.title, result, end.result ?? '')
    );
  const [init] = matching(lines, initLine);
  // Signed in to the Console rather than to a plan, it bills every call.
  const basis = init && init.apiKeySource !== 'none' ? 'metered' : 'subscription_estimate';
  const paid = {
    model: init?.model,
    usage,
    cost: { usd: end.total_cost_usd || null, basis },
  } as const;
  if (isRefused) throw contentRefused(CLAUDE.plan, end.result ?? 'refusal', paid);
  return {
    text: end.result ?? '',
    cutOff: end.stop_reason === 'max_tokens' || end.api_error === 'max_output_tokens',
    unusable: whyUnusable(end),
    ...paid,
  };
}

export function searchResultsOf({ stdout }: ProgramResult): SearchResult[] {
  return matching(jsonLines(stdout), searchLine)
    .flatMap((line) => matching(line.tool_use_result.results, searchHits))
    .flatMap(({ content }) => content);
}

export function modelsOf({ stdout }: ProgramResult): string[] {
  const models = matching(jsonLines(stdout), modelsLine).at(0)?.response.response.models ?? [];
  const ids = models.map(({ value, resolvedModel }) => resolvedModel ?? value);
  return [...new Set(ids)].filter((id) => id !== 'default');
}
