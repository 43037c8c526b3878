import { Failure } from '../../src-shared/failure.ts';
import {
  type LearningNotice,
  MOST_LIVE_RULES,
  type ResolutionKind,
  type RuleToolset,
} from '../../src-shared/learning.ts';
import type { RunResult } from '../../src-shared/run.ts';
import type { ModelControl, RunControl } from '../runtime/control.ts';
import type { RunSpec } from '../runtime/run-spec.ts';
import type { Runner } from '../runtime/runner.ts';
import { newRunId } from '../runtime/runtime.ts';
import { noticeForModel } from './evidence.ts';
import type { Ledger } from './ledger.ts';
import { resolveNotice } from './notices.ts';
import { REPAIR_GOAL, REPAIR_SYSTEM } from './prompts/repair.ts';
import { repairTools } from './repair-tools.ts';
import { withToolset } from './run-tools.ts';
import type { Screen } from './screening.ts';

export const REPAIR_LIMITS = { rounds: 6, outputTokens: 4096, seconds: 60, tries: 2 } as const;
/** No tool call fits in less, and a vendor may refuse a cap so small. */
const SHORTEST_REPLY_TOKENS = 64;
const RETRY_MS = 10 * 60_000;
/** A mistake that this many repairs in a week have not mended gets no more of them. */
const FRUITLESS = { repairs: 3, withinMs: 7 * 86_400_000 };
const NOTHING_LEFT = 'The notice was settled, so nothing was left to do.';
const STOOD_ASIDE = 'repair_stood_aside';

export interface RepairDeps {
  ledger: Ledger;
  runner: Runner & { readonly activeRuns: string[] };
  toolset: RuleToolset;
  /** False while work is owed or under way, or the agent is paused or near a spend cap. */
  mayRepair(): boolean;
  timeLimit: RunControl;
  findPersonalData: Screen['findPersonalData'];
}

function limits(deps: RepairDeps): ModelControl {
  const control: ModelControl = {
    name: 'repair limits',
    async wrap(call, next) {
      if (!deps.mayRepair())
        throw new Failure('outage', STOOD_ASIDE, 'The repair waits until the agent is free.');
      const left = REPAIR_LIMITS.outputTokens - call.run.tally(control, 0);
      if (left < SHORTEST_REPLY_TOKENS)
        throw new Failure(
          'attempt',
          'repair_too_long',
          `The repair used its ${REPAIR_LIMITS.outputTokens} output tokens.`,
        );
      const reply = await next({ ...call, request: { ...call.request, maxOutputTokens: left } });
      call.run.tally(control, reply.usage.output_tokens);
      return reply;
    },
  };
  return control;
}

function specFor(deps: RepairDeps, notice: LearningNotice): RunSpec {
  const spec: RunSpec = {
    purpose: 'repair',
    title: `Learn from “${notice.task.title}”`,
    goal: REPAIR_GOAL,
    system: REPAIR_SYSTEM,
    input: { task: 'learn', notice: noticeForModel(notice) },
    tools: repairTools(deps.ledger, notice, deps.findPersonalData),
    finish: { by: 'tool', unusableReplies: 2 },
    maxIterations: REPAIR_LIMITS.rounds,
    controls: { run: [deps.timeLimit], model: [limits(deps)] },
  };
  return withToolset(spec, deps.toolset);
}

/** What code can tell without paying a model. */
function plainResolution(
  ledger: Ledger,
  notice: LearningNotice,
): { kind: ResolutionKind; note: string; rule_id?: string } | undefined {
  const live = ledger.liveRules();
  const alike = ledger.noticesLike(notice).filter(({ id }) => id !== notice.id);
  const { faults } = notice.task;
  const isRefusal = faults.length > 0 && faults.every(({ cause }) => cause.startsWith('refusal:'));
  const cover = live.find(({ id }) => alike.some(({ resolution }) => resolution?.rule_id === id));
  if (isRefusal && cover) {
    const kind = cover.status === 'active' ? 'duplicate' : 'already_covered';
    return { kind, note: 'A rule for this very refusal exists.', rule_id: cover.id };
  }
  const since = ledger.clock.now() - FRUITLESS.withinMs;
  const repaired = alike.filter(
    ({ repairs, created_at }) => repairs.length > 0 && Date.parse(created_at) > since,
  );
  if (repaired.length >= FRUITLESS.repairs)
    return {
      kind: 'unactionable',
      note: `This mistake has had ${FRUITLESS.repairs} repairs this week.`,
    };
  if (live.length >= MOST_LIVE_RULES)
    return { kind: 'unactionable', note: `There are already ${MOST_LIVE_RULES} live rules.` };
  return undefined;
}

function settle(
  { ledger, runner }: RepairDeps,
  id: string,
  { run_id, suspension, result }: RunResult,
): void {
  const notice = ledger.notice(id);
  if (!notice) return;
  const detail = { notice_id: id, run: run_id };
  if (notice.resolution) {
    const { kind, note } = notice.resolution;
    runner.abandon(run_id, NOTHING_LEFT);
    const summary =
      kind === 'candidate_added'
        ? 'The repair ended with a new rule'
        : `The repair added no rule. ${note}`;
    return ledger.record('repair_finished', summary, { ...detail, status: kind });
  }
  if (suspension?.kind === 'stopped' || suspension?.code === STOOD_ASIDE) return;
  ledger.saveNotice({ ...notice, retry_at: suspension?.retry_at ?? ledger.clock.now() + RETRY_MS });
  if (suspension) return;
  const reason = typeof result?.reason === 'string' ? result.reason : 'It gave no reason.';
  runner.abandon(run_id, reason);
  ledger.record('repair_failed', `The repair did not finish: ${reason}`, detail);
  if (notice.repairs.length >= REPAIR_LIMITS.tries)
    resolveNotice(ledger, notice, {
      kind: 'unactionable',
      note: `${REPAIR_LIMITS.tries} repairs did not finish.`,
    });
}

/** After a kill: counts what the open repairs cost, and closes those that no notice will take up. */
export function recoverRepairs({ ledger, runner }: RepairDeps): void {
  const { database, runs } = ledger.store;
  const open = runs.list({ purpose: 'repair', statuses: ['running'] }).map(({ id }) => id);
  if (open.length === 0) return;
  const awaited = [
    ...runner.activeRuns,
    ...ledger.pendingNotices().flatMap(({ repairs }) => repairs),
  ];
  database.transaction(() => {
    ledger.addCostOfRepairs(open);
    for (const id of open) if (!awaited.includes(id)) runner.abandon(id, NOTHING_LEFT);
  });
}

/** Works one notice. A repair that was suspended goes on where it was, so nothing is paid for twice. */
export async function repair(
  deps: RepairDeps,
  pending: LearningNotice,
  signal: AbortSignal,
): Promise<void> {
  const { ledger, runner } = deps;
  const { database, runs } = ledger.store;
  const open = pending.repairs.find((id) => runs.get(id)?.status === 'running');
  const plain = open ? undefined : plainResolution(ledger, pending);
  if (plain)
    return database.transaction(() => {
      resolveNotice(ledger, pending, plain);
      ledger.record('skip', `No repair was run. ${plain.note}`, {
        notice_id: pending.id,
        status: plain.kind,
      });
    });

  const id = open ?? newRunId();
  const notice = open ? pending : { ...pending, repairs: [...pending.repairs, id] };
  ledger.saveNotice(notice);
  const result = await runner.run(specFor(deps, notice), { id, signal });
  database.transaction(() => {
    ledger.addCostOfRepairs([id]);
    settle(deps, notice.id, result);
  });
}
