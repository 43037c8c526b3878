// Wires learned rules to an agent. Nothing imports this until learning is on or the owner asks.
import { InputError } from '../../src-shared/failure.ts';
import { oneLine } from '../../src-shared/format.ts';
import {
  type EvalCase,
  type LearningEntry,
  type LearningOverview,
  MOST_LIVE_RULES,
  type Rule,
  type RuleDetail,
  type RuleToolset,
  type ScoredTask,
} from '../../src-shared/learning.ts';
import { addSpend } from '../../src-shared/model.ts';
import { personalData } from '../controls/personal-data.ts';
import { dailyMetersOf } from '../core/spend.ts';
import { timeout } from '../controls/timeout.ts';
import { catchUp, keepLearning, recordFault, repairDue } from './learner.ts';
import { Ledger } from './ledger.ts';
import { RULES_LINE } from './prompts/task.ts';
import { recoverRepairs, REPAIR_LIMITS, type RepairDeps } from './repair.ts';
import { withToolset } from './run-tools.ts';
import { isTask } from './signals.ts';
import { taskToolset } from './task-tools.ts';
import { validate, viewOf } from './trial.ts';
import type { RunSpec } from '../runtime/run-spec.ts';
import type { AgentCore } from '../core/agent-core.ts';
import { changeConfig } from '../core/owner-action.ts';

/** The rest of each spend cap is left to the agent's work. */
const SHARE_OF_CAP = 0.8;
const POLLS_BEFORE_REPAIR = 3;
const USUAL_POLL_SECONDS = 2;
const READERS_SHOWN = 30;
const READERSHIP_WINDOW = 1000;

/** An agent that can say whether it has work in hand. */
export interface LearningAgent extends AgentCore {
  readonly market: { hasObligations(): boolean };
  readonly runner: RepairDeps['runner'];
}

export function ledgerOf({ store, clock }: AgentCore): Ledger {
  return new Ledger(store, clock);
}

export function requireLearning(agent: AgentCore): void {
  if (agent.config().learning.enabled) return;
  const message = `Learning is off for this agent. Turn it on from the Rules screen, with \`toll-harness rules on CONFIG\`, or by setting learning.enabled to true in ${agent.configPath}.`;
  throw new InputError('learning_off', message);
}

export function toolsetOf(agent: AgentCore): RuleToolset {
  const ledger = ledgerOf(agent);
  return taskToolset({
    // A run or another loop may hold these tools from before learning was switched off.
    live: () => (agent.config().learning.enabled ? ledger.liveRules() : []),
    view(id) {
      const rule = ledger.rule(id);
      return rule && viewOf(ledger, rule);
    },
  });
}

/** Gives a task run the four tools over this agent's rules, and the line that names them. */
export function withRules(agent: AgentCore, spec: RunSpec): RunSpec {
  if (!isTask(spec.purpose)) return spec;
  const system = [spec.system, RULES_LINE].filter(Boolean).join('\n\n');
  return withToolset({ ...spec, system }, toolsetOf(agent));
}

function hasRoomToSpend(agent: AgentCore): boolean {
  return dailyMetersOf(agent).every(({ used, limit }) => used < limit * SHARE_OF_CAP);
}

function repairDeps(agent: LearningAgent): RepairDeps {
  const { store, runner, market } = agent;
  const shapes = personalData({ block: true });
  return {
    ledger: ledgerOf(agent),
    runner,
    toolset: toolsetOf(agent),
    timeLimit: timeout(REPAIR_LIMITS.seconds),
    mayRepair: () =>
      agent.config().learning.enabled &&
      !agent.isPaused() &&
      !market.hasObligations() &&
      runner.activeRuns.every((id) => store.runs.get(id)?.purpose === 'repair') &&
      hasRoomToSpend(agent),
    findPersonalData(text) {
      const verdict = shapes.check([text]);
      return verdict.action === 'allow' ? undefined : verdict.reason;
    },
  };
}

/** Returns when the signal aborts or learning is switched off. The caller holds the lease. */
export function learnWhileOn(
  agent: LearningAgent,
  signal: AbortSignal,
  pollSeconds = USUAL_POLL_SECONDS,
): Promise<void> {
  const isOn = (): boolean => agent.config().learning.enabled;
  const quietMs = Math.max(50, pollSeconds * 1000 * POLLS_BEFORE_REPAIR);
  return keepLearning(repairDeps(agent), { isOn, quietMs }, signal);
}

/** Scores, validates and repairs once, and never throws. The caller holds the lease. */
export async function learnOnce(agent: LearningAgent, signal: AbortSignal): Promise<void> {
  const ledger = ledgerOf(agent);
  try {
    const deps = repairDeps(agent);
    recoverRepairs(deps);
    await catchUp(ledger, signal);
    await repairDue(deps, signal);
  } catch (error) {
    recordFault(ledger, error);
  }
}

/** Scores finished work and returns the rules that got a verdict. It calls no model. */
export async function validateRules(agent: AgentCore): Promise<Rule[]> {
  requireLearning(agent);
  const ledger = ledgerOf(agent);
  return [...(await catchUp(ledger)), ...validate(ledger)];
}

export function learningOverview(agent: AgentCore): LearningOverview {
  const ledger = ledgerOf(agent);
  const cost = ledger.cost();
  return {
    enabled: agent.config().learning.enabled,
    rules: ledger.rules().map((rule) => viewOf(ledger, rule)),
    pending_notices: ledger.pendingNotices().length,
    tasks: ledger.readership(READERSHIP_WINDOW),
    cost: { ...cost, total: [cost.repair, cost.lookup, cost.regression].reduce(addSpend) },
  };
}

function requireRule(ledger: Ledger, id: string): Rule {
  const rule = ledger.rule(id);
  if (rule) return rule;
  throw new InputError(
    'unknown_rule',
    `This agent has no rule ${oneLine(id, 64)}. \`toll-harness rules list\` shows their ids.`,
  );
}

export function ruleDetail(agent: AgentCore, id: string): RuleDetail {
  const ledger = ledgerOf(agent);
  const rule = requireRule(ledger, id);
  const notice = ledger.notice(rule.source_notice_id) ?? null;
  return { ...viewOf(ledger, rule), notice, readers: ledger.readers(id, READERS_SHOWN) };
}

/** Hides a rule from the agent, or shows it again. Its status and its evidence stay as they are. */
export function switchRule(agent: AgentCore, id: string, on: boolean): void {
  const ledger = ledgerOf(agent);
  agent.store.database.transaction(() => {
    const rule = requireRule(ledger, id);
    if (rule.status === 'retired')
      throw new InputError('rule_retired', 'This rule is retired, so no run reads it.');
    if (rule.switched_off !== on) return;
    if (on && ledger.liveRules().length >= MOST_LIVE_RULES)
      throw new InputError(
        'too_many_rules',
        `${MOST_LIVE_RULES} rules are on already. Switch another off first.`,
      );
    ledger.saveRule({ ...rule, switched_off: !on });
    ledger.record(
      'rule_switch',
      `Switched ${on ? 'on' : 'off'} the rule “${oneLine(rule.rule, 160)}”`,
      { rule_id: id, on },
    );
  });
}

export function switchLearning(agent: AgentCore, enabled: boolean): void {
  changeConfig(agent, { learning: { enabled } });
}

export function learningJournal(agent: AgentCore, limit: number): LearningEntry[] {
  return ledgerOf(agent).entries(limit);
}

/** The newest scored tasks, oldest first. */
export function scoreHistory(agent: AgentCore, limit: number): ScoredTask[] {
  return ledgerOf(agent).recentTasks(limit).reverse();
}

export function evalSet(agent: AgentCore): EvalCase[] {
  return ledgerOf(agent).cases();
}
