import {
  DEFAULT_REHEARSAL_WANTS,
  type Rehearsal,
  REHEARSAL_MEASURES,
  type RehearsalEstimate,
  type RehearsalProgress,
  type RehearsalWants,
  type RehearsedAgent,
  type RehearsedChecks,
} from '../../src-shared/audit-evaluation.ts';
import { InputError } from '../../src-shared/failure.ts';
import { addSpend, NO_SPEND, NO_USAGE } from '../../src-shared/model.ts';
import type { NewWant } from '../../src-shared/practice.ts';
import { sentenceFor } from '../../src-shared/sentences/event.ts';
import { checkCount, exerciseWant, plainWants } from '../practice/index.ts';
import { listPrice } from '../rails/usage.ts';
import type { AgentCore } from '../core/agent-core.ts';
import { nameOf } from '../core/name.ts';
import { requireRehearsable } from './stand-in.ts';
import { runTrial, type Trial } from './trial.ts';

// A guess at a small deal: a proposal, a plan, one fix, and three steps of three turns each.
const CALLS_PER_WANT = 12;
// With files, a step also reads them, makes its own and looks at them.
const CALLS_PER_EXERCISE = 24;
const TYPICAL_CALL = { ...NO_USAGE, input_tokens: 6000, output_tokens: 700 };
const RECENT_CALLS = 100;

const VENDORS: Record<string, string> = {
  anthropic: 'anthropic',
  claude_code: 'anthropic',
  openai: 'openai',
  codex: 'openai',
  bedrock: 'aws',
};

export interface RehearsalOptions {
  /** Every exercise, unless given. */
  wants?: RehearsalWants;
  signal?: AbortSignal;
  onProgress?(progress: RehearsalProgress): void;
  /** Given the results so far after each want, one that the signal cut short included. */
  onResult?(soFar: Rehearsal): void | Promise<void>;
}

function wantsFor(agents: readonly AgentCore[], chosen = DEFAULT_REHEARSAL_WANTS): NewWant[] {
  agents.forEach(requireRehearsable);
  if (Array.isArray(chosen)) return chosen.map(exerciseWant);
  const plain = plainWants();
  if (!Number.isInteger(chosen) || chosen < 1 || chosen > plain.length)
    throw new InputError('bad_want_count', `A rehearsal takes from 1 to ${plain.length} wants.`);
  return plain.slice(0, chosen);
}

function identityOf(agent: AgentCore): Pick<RehearsedAgent, 'id' | 'name' | 'model'> {
  const { adapter, model_id } = agent.config().model;
  return { id: agent.id, name: nameOf(agent), model: model_id ?? adapter };
}

async function priceOfCall(agent: AgentCore): Promise<{ usd: number | null; basis: string }> {
  const { adapter, model_id, base_url } = agent.config().model;
  const now = agent.clock.now();
  if (adapter === 'demo') return { usd: 0, basis: 'The demo brain is a script, and free.' };
  const unbilled =
    adapter === 'claude_code' || adapter === 'codex' ? ' A subscription does not bill it.' : '';
  const { usd } =
    agent.store.database.get<{ usd: number | null }>(
      'SELECT avg(usd) AS usd FROM (SELECT usd FROM model_calls ORDER BY at DESC LIMIT ?) WHERE usd > 0',
      RECENT_CALLS,
    ) ?? {};
  if (usd) return { usd, basis: `At the mean cost of its recent calls.${unbilled}` };
  const providerId = base_url ? undefined : VENDORS[adapter];
  const listed = providerId
    ? await listPrice(TYPICAL_CALL, { models: [model_id], vendor: { providerId }, now })
    : null;
  return listed === null
    ? { usd: null, basis: 'Its model’s price is not known yet.' }
    : { usd: listed, basis: `At its model’s list price for a typical call.${unbilled}` };
}

/** What a rehearsal is likely to cost. It calls no model. */
export async function estimateRehearsal(
  agents: readonly AgentCore[],
  chosen?: RehearsalWants,
): Promise<RehearsalEstimate> {
  const wants = wantsFor(agents, chosen);
  const calls = wants.reduce(
    (sum, { exercise }) => sum + (exercise ? CALLS_PER_EXERCISE : CALLS_PER_WANT),
    0,
  );
  const estimates = agents.map(async (agent) => {
    const { usd, basis } = await priceOfCall(agent);
    return { ...identityOf(agent), calls, usd: usd === null ? null : usd * calls, basis };
  });
  return { wants: wants.map(({ text }) => text), agents: await Promise.all(estimates) };
}

function checksOf({ exercise }: NewWant, trial: Trial | undefined): RehearsedChecks {
  const checks = trial?.checks ?? [];
  const failed = checks.filter(({ passed }) => !passed).map(({ name }) => name);
  return {
    passed: checks.length - failed.length,
    total: exercise ? checkCount(exercise) : 0,
    failed,
  };
}

function summed(agent: AgentCore, wants: NewWant[], trials: Trial[]): RehearsedAgent {
  const total = (figure: (trial: Trial) => number): number =>
    trials.reduce((sum, trial) => sum + figure(trial), 0);
  const spend = trials.map((trial) => trial.spend).reduce(addSpend, NO_SPEND);
  const checks = wants.map((want, index) => checksOf(want, trials[index]));
  const isUnpriced = spend.calls > 0 && spend.unpricedCalls === spend.calls;
  return {
    ...identityOf(agent),
    outcomes: wants.map((_want, index) => trials[index]?.outcome ?? 'not_reached'),
    deals_completed: total(({ outcome }) => Number(outcome === 'delivered')),
    checks,
    checks_passed: checks.reduce((sum, each) => sum + each.passed, 0),
    checks_total: checks.reduce((sum, each) => sum + each.total, 0),
    refusals: total(({ refusals }) => refusals),
    fix_rounds: total(({ fixRounds }) => fixRounds),
    model_calls: spend.calls,
    tool_calls: total(({ toolCalls }) => toolCalls),
    cost_usd: isUnpriced ? null : spend.usd,
    estimated: spend.estimated,
    duration_ms: total(({ durationMs }) => durationMs),
    model_errors: total(({ modelErrors }) => modelErrors.length),
    last_model_error: trials.flatMap(({ modelErrors }) => modelErrors).at(-1) ?? null,
    stopped: trials.at(-1)?.stopped ?? null,
  };
}

/** Runs each agent over the same practice wants, one at a time so that their times compare. */
export async function rehearse(
  agents: readonly AgentCore[],
  { wants: chosen, signal, onProgress, onResult }: RehearsalOptions = {},
): Promise<Rehearsal> {
  const wants = wantsFor(agents, chosen);
  const total = agents.length * wants.length;
  // A rail that cannot be made should stop the rehearsal before another agent has spent anything.
  await Promise.all(agents.map((agent) => agent.rail()));
  const results: RehearsedAgent[] = [];
  const upTo = (...begun: RehearsedAgent[]): Rehearsal => ({
    measures: REHEARSAL_MEASURES,
    wants: wants.map(({ text }) => text),
    agents: [...results, ...begun],
  });
  for (const agent of agents) {
    const trials: Trial[] = [];
    for (const [index, want] of wants.entries()) {
      signal?.throwIfAborted();
      const done = results.length * wants.length + index;
      const tell = (what: string): void =>
        onProgress?.({
          done,
          total,
          label: `${nameOf(agent)}, want ${index + 1} of ${wants.length}: ${what}`,
        });
      tell(want.text);
      const trial = await runTrial(agent, want, {
        signal,
        onEvent: (event) => /^deal\.|^model\.error$/.test(event.kind) && tell(sentenceFor(event)),
      });
      trials.push(trial);
      await onResult?.(upTo(summed(agent, wants, trials)));
      signal?.throwIfAborted();
      if (trial.stopped) break;
    }
    results.push(summed(agent, wants, trials));
  }
  return upTo();
}
