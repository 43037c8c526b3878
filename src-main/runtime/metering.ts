// Every attempt that may be billed is measured here, whether or not it brought a reply.
import { callFailureIn, endingOf, mayBeBilled, type Paid } from '../../src-shared/call-endings.ts';
import type { MeteredCall } from '../../src-shared/events/run.ts';
import { codeOf, Failure, messageOf, suspends } from '../../src-shared/failure.ts';
import { NO_USAGE, UNKNOWN_COST, type Usage } from '../../src-shared/model.ts';
import { unlessAborted } from '../system/abort.ts';
import type { Fallbacks } from './fallbacks.ts';
import { guessCost, guessReplyTokens, usageOfCharacters } from './guessed-cost.ts';
import type { ModelReply, Rail } from './rail.ts';
import type { RunHandle } from './run-handle.ts';
import type { Storage } from './storage.ts';

/** The rail itself failed this attempt, as against a control that refused it. */
export class ModelFault extends Failure {
  constructor(cause: unknown) {
    super('attempt', codeOf(cause) ?? 'model_failed', messageOf(cause), { cause });
  }
}

/** All that metering asks of a run, so that a call made outside one can be metered too. */
export interface MeteredRun extends Pick<RunHandle, 'record'> {
  deps: { rail: Rail; storage: Storage; fallbacks?: Fallbacks };
}

interface Attempt {
  promptCharacters(): number;
  waitedMs: number;
  /** What the rail threw. Absent when the call was cancelled, or its process died. */
  error?: unknown;
}

const hasTokens = (usage: Usage): boolean => usage.input_tokens + usage.output_tokens > 0;

/** Fills in the tokens that the vendor left out, and their price if it left that out too. */
async function withEstimate(
  { rail, storage }: MeteredRun['deps'],
  meter: MeteredCall,
  estimated_usage: Usage,
): Promise<MeteredCall> {
  if (meter.cost.usd !== null) return { ...meter, estimated_usage };
  const guess =
    meter.model === rail.model ? await guessCost(rail, storage.spend, estimated_usage) : undefined;
  const cost = guess && guess.usd !== null ? guess : meter.cost;
  return { ...meter, estimated_usage, cost, guessed: true };
}

function meterOf(rail: Rail, { usage, cost, model = rail.model }: Paid, ms: number): MeteredCall {
  return { rail: rail.name, model, usage, cost, duration_ms: Math.round(ms) };
}

/** Enters an attempt that gave the run no reply, if it may have been billed. */
export async function enterUnanswered(run: MeteredRun, attempt: Attempt): Promise<void> {
  const { error, waitedMs } = attempt;
  if (error !== undefined && !mayBeBilled(error)) return;
  const { rail, storage } = run.deps;
  const paid = callFailureIn(error)?.paid ?? { usage: NO_USAGE, cost: UNKNOWN_COST };
  let meter = meterOf(rail, paid, waitedMs);
  if (!hasTokens(paid.usage)) {
    const isLost = error !== undefined && endingOf(error) === 'lost';
    meter = await withEstimate(run.deps, meter, {
      ...usageOfCharacters(attempt.promptCharacters()),
      output_tokens: guessReplyTokens(rail, storage.spend, { waitedMs, isLost }),
    });
  }
  // A script bills nobody, unless it plays a model with a price.
  if (!rail.scripted || meter.cost.usd) run.record('model.unanswered', meter);
}

/** Makes one real call to the rail, and records its failure or measures its reply. */
export async function meteredCall<Reply extends ModelReply>(
  run: MeteredRun,
  invoke: (signal: AbortSignal) => Promise<Reply>,
  signal: AbortSignal,
  promptCharacters: () => number,
): Promise<{ reply: Reply; meter: MeteredCall }> {
  signal.throwIfAborted();
  const { rail, storage, fallbacks } = run.deps;
  const began = performance.now();
  let reply: Reply;
  try {
    reply = await unlessAborted(invoke(signal), signal);
  } catch (thrown) {
    const failure = suspends(thrown) ? thrown : new ModelFault(thrown);
    const error = signal.aborted ? undefined : failure;
    await enterUnanswered(run, { promptCharacters, waitedMs: performance.now() - began, error });
    if (!error) throw signal.reason;
    // A program's complaint can quote a key, and this message is stored and printed.
    failure.message = storage.redactor.scrub(failure.message);
    const { code: type, message, kind } = failure;
    run.record('model.error', { type, message, kind, model: rail.model });
    fallbacks?.noteFailure(rail, failure);
    throw failure;
  }
  let meter = meterOf(rail, reply, performance.now() - began);
  if (!hasTokens(reply.usage) && !rail.scripted) {
    const got = reply.text.length + JSON.stringify(reply.toolCalls).length;
    const usage = reply.estimatedUsage ?? usageOfCharacters(promptCharacters(), got);
    meter = await withEstimate(run.deps, meter, usage);
  }
  if (reply.failedRetry !== undefined) {
    const waitedMs = meter.duration_ms;
    await enterUnanswered(run, { promptCharacters, waitedMs, error: reply.failedRetry });
  }
  fallbacks?.noteAnswer(rail);
  return { reply, meter };
}
