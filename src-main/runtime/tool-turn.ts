import { messageOf, suspends } from '../../src-shared/failure.ts';
import type { JsonObject } from '../../src-shared/json.ts';
import type { ToolCall } from '../../src-shared/model.ts';
import { unlessAborted } from '../system/abort.ts';
import type { ActiveRun } from './active-run.ts';
import type { Capability, ToolOutcome } from './capability.ts';
import { through, type ToolInvocation } from './control.ts';
import { checkAgainstSchema } from './json-schema.ts';
import { resultFor } from './pictures.ts';
import { OUTCOME_UNKNOWN, SKIPPED_AFTER_END, unknownTool } from './prompts/loop.ts';
import type { Toolset } from './toolset.ts';

function refusal(message: string): ToolOutcome {
  return { output: { error: message }, isError: true };
}

async function execute(run: ActiveRun, name: string, call: ToolInvocation): Promise<ToolOutcome> {
  const { tool, callId, effectKey, signal } = call;
  signal.throwIfAborted();
  const onlyOnce = !(tool.repeatable ?? tool.reach !== 'outside');
  if (onlyOnce) run.advance({ type: 'effect', underWay: true });
  run.commit({ durable: onlyOnce && tool.reach === 'outside' });
  try {
    return await unlessAborted(
      tool.execute(call.arguments, { run, name, callId, effectKey, signal }),
      signal,
    );
  } catch (error) {
    signal.throwIfAborted();
    // The tool ended by itself, so what it threw says what became of the effect.
    if (onlyOnce) run.advance({ type: 'effect', underWay: false });
    throw error;
  }
}

async function attempt(
  run: ActiveRun,
  tool: Capability,
  call: ToolCall,
  signal: AbortSignal,
): Promise<ToolOutcome> {
  const problem =
    call.malformed ??
    (tool.check
      ? tool.check(call.arguments)
      : await checkAgainstSchema(tool.inputSchema, call.arguments));
  if (problem) return refusal(`Invalid arguments for ${call.name}: ${problem}`);
  const invocation: ToolInvocation = {
    boundary: 'tool',
    run,
    tool,
    callId: call.id,
    effectKey: `${run.id}:${run.wake.lastReply?.requestSeq}:${call.id}`,
    arguments: call.arguments,
    signal,
  };
  let cutOff = false;
  try {
    return await through(run.deps.controls.tool, invocation, async (inner) => {
      if (cutOff) return refusal(OUTCOME_UNKNOWN);
      try {
        return await execute(run, call.name, inner);
      } catch (error) {
        cutOff = run.wake.effectUnderWay;
        throw error;
      }
    });
  } catch (error) {
    signal.throwIfAborted();
    if (suspends(error)) throw error;
    return refusal(cutOff ? `${messageOf(error)} ${OUTCOME_UNKNOWN}` : messageOf(error));
  }
}

/** Makes one call and records its result. Only a suspension or an abort is thrown. */
export async function performCall(
  run: ActiveRun,
  tools: Toolset,
  call: ToolCall,
  signal: AbortSignal,
): Promise<void> {
  const tool = tools.find(call.name);
  const skipped = run.wake.ending !== undefined && run.spec.finish.by === 'tool';
  const began = performance.now();
  let outcome: ToolOutcome;
  if (run.wake.effectUnderWay) outcome = refusal(OUTCOME_UNKNOWN);
  else if (skipped) outcome = refusal(SKIPPED_AFTER_END);
  else if (tool) outcome = await attempt(run, tool, call, signal);
  else
    outcome = refusal(
      unknownTool(
        call.name,
        tools.definitions.map(({ name }) => name),
      ),
    );

  const { scrub } = run.deps.storage.redactor;
  const output: JsonObject = scrub(outcome.output);
  const isError = outcome.isError === true || output.ok === false;
  const shown = resultFor(run.deps.rail, output, outcome.pictures);
  const result = { call_id: call.id, name: call.name, ...shown, is_error: isError };
  run.advance({
    type: 'result',
    block: { type: 'tool_result', ...result },
    keepWhole: tool?.keepWhole ?? false,
    end: scrub(outcome.end),
    failedWrite: isError && !skipped && !outcome.end && !outcome.untried && tool?.protectedWrite,
  });
  run.note('tool.result', {
    ...result,
    duration_ms: Math.round(performance.now() - began),
    kept_whole: tool?.keepWhole,
  });
  for (const control of run.deps.controls.tool) control.onResult?.(run, call, { output, isError });
  // A read can be made again after a crash, so its result rides along with the next commit.
  if (tool?.reach !== 'read-only') run.commit();
}
