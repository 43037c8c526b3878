// Reading the JSON lines that `codex exec --json` prints. Its errors have words but no codes.
import { z } from 'zod';
import { Failure } from '../../../src-shared/failure.ts';
import { isObject, type JsonObject } from '../../../src-shared/json.ts';
import type { Usage } from '../../../src-shared/model.ts';
import type { ProgramResult } from '../../runtime/child-process.ts';
import { sortRefusal } from '../api/failures.ts';
import { exitFailure } from '../command/run.ts';
import type { RailContext } from '../rail-context.ts';
import { usageLimit } from '../subscription/usage-limit.ts';
import {
  CODEX,
  jsonLines,
  notDisarmed,
  signedOut,
  unknownFlag,
} from '../subscription/vendor-cli.ts';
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
const UNSUPPORTED_MODEL = /model is not supported|model_not_found/i;
const TROUBLE = /disconnected|connect|timed out|network|high demand|at capacity|overloaded/i;

function unavailable(said: string): Failure {
  return new Failure('outage', 'unreachable', `ChatGPT could not be reached. Codex said: ${said}`);
}

/** The reasons to stop a call that is still going. */
export function faultIn(line: JsonObject): Failure | undefined {
  // Left alone, it waits for the network for ever.
  if (line.type === 'error' && /waiting for network/.test(String(line.message)))
    return unavailable(String(line.message));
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

export function sortFailure(context: RailContext, result: ProgramResult): Failure {
  const flag = /unexpected argument '([^']+)'/.exec(result.stderr)?.[1];
  if (flag) return unknownFlag(context, CODEX, flag);
  const error = jsonLines(result.stdout).findLast(({ type }) => type === 'turn.failed')?.error;
  const message = isObject(error) ? String(error.message) : '';
  const now = context.clock.now();
  if (SIGNED_OUT.test(message)) return signedOut(CODEX);
  if (/hit your usage limit/i.test(message)) return usageLimit('ChatGPT', message, now);
  const status = UNSUPPORTED_MODEL.test(message)
    ? 404
    : Number(/status:? (\d{3})/.exec(message)?.[1]);
  const model = context.settings.model_id ?? 'its default model';
  if (status) return sortRefusal({ status, message }, { vendor: 'ChatGPT', model, now });
  return TROUBLE.test(message) ? unavailable(message) : exitFailure(CODEX.title, result, message);
}
