// Reading the JSON lines that `codex exec --json` prints. Its errors have words but no codes.
import { z } from 'zod';
import type { Failure } from '../../../src-shared/failure.ts';
import { isObject, type JsonObject, parseJson } from '../../../src-shared/json.ts';
import type { Usage } from '../../../src-shared/model.ts';
import type { ProgramResult } from '../../system/child-process.ts';
import { exitFailure } from '../command/run.ts';
import type { RailContext } from '../rail-context.ts';
import {
  notDisarmed,
  planUnreachable,
  sortCallError,
  unknownFlag,
} from '../subscription/failures.ts';
import { CODEX, jsonLines } from '../subscription/vendor-cli.ts';
import { usageOf } from '../usage.ts';

const count = z.number().nullish();
const tokenCounts = z.object({
  input_tokens: count,
  cached_input_tokens: count,
  cache_write_input_tokens: count,
  output_tokens: count,
});

const TOOL_ITEMS = ['command_execution', 'file_change', 'mcp_tool_call', 'collab_tool_call'];
const SIGNED_OUT = /status:? 401|(sign|log) in again|could not be refreshed/i;
const LIMIT = /hit your usage limit/i;
const UNSUPPORTED_MODEL = /model is not supported|model_not_found/i;
const LOST = /stream disconnected before completion: (?!error sending request)/;
const INCOMPLETE = /Incomplete response returned, reason: (\w+)/;
const CONNECTION_ERROR =
  /disconnected|connect|timed out|network|high demand|at capacity|overloaded/i;

/** The reasons to stop a call that is still going. */
export function faultIn(line: JsonObject): Failure | undefined {
  // Left alone, it waits for the network for ever.
  if (line.type === 'error' && /waiting for network/.test(String(line.message)))
    return planUnreachable(CODEX, String(line.message));
  const item = isObject(line.item) ? String(line.item.type) : '';
  return TOOL_ITEMS.includes(item) ? notDisarmed(CODEX, item) : undefined;
}

export function tokensOf({ stdout }: ProgramResult): Usage {
  const completed = jsonLines(stdout).findLast(({ type }) => type === 'turn.completed');
  const counts = tokenCounts.safeParse(completed?.usage).data;
  return usageOf({
    input: counts?.input_tokens,
    cached: counts?.cached_input_tokens,
    cacheWrite: counts?.cache_write_input_tokens,
    output: counts?.output_tokens,
  });
}

function errorOf({ stdout }: ProgramResult): string {
  const error = jsonLines(stdout).findLast(({ type }) => type === 'turn.failed')?.error;
  return isObject(error) ? String(error.message) : '';
}

/** Why the model stopped early, which Codex reports as a failure, with no tokens. */
export function stopReasonOf(result: ProgramResult): string | undefined {
  return INCOMPLETE.exec(errorOf(result))?.[1];
}

function statusIn(message: string): number {
  if (UNSUPPORTED_MODEL.test(message)) return 404;
  // Of a 400 it prints only the body.
  return isObject(parseJson(message)) ? 400 : Number(/status:? (\d{3})/.exec(message)?.[1]);
}

export function sortFailure(context: RailContext, result: ProgramResult): Failure {
  const flag = /unexpected argument '([^']+)'/.exec(result.stderr)?.[1];
  if (flag) return unknownFlag(context, CODEX, flag);
  const message = errorOf(result);
  const failure = sortCallError(context, CODEX, {
    message,
    status: statusIn(message),
    isSignedOut: SIGNED_OUT.test(message),
    isAtLimit: LIMIT.test(message),
    isLost: LOST.test(message),
    isUnreachable: CONNECTION_ERROR.test(message),
  });
  return failure ?? exitFailure(CODEX.title, result, message);
}
