import {
  type Activity,
  type AgentSummary,
  WORKER_STATUS_KEY,
  type WorkerStatus,
} from '../../src-shared/agent.ts';
import { benchKindOf } from '../../src-shared/config.ts';
import { plural } from '../../src-shared/format.ts';
import type { StuckDeal } from '../../src-shared/market.ts';
import { localDay } from '../system/clock.ts';
import type { AgentCore } from '../core/agent-core.ts';
import { nameOf } from '../core/name.ts';
import { isRetired } from '../core/retirement.ts';

type Doing = Pick<AgentSummary, 'activity' | 'sentence' | 'nextLookAt'>;

const ACTIVITY_OF_PHASE: Record<WorkerStatus['phase'], Activity> = {
  idle: 'idle',
  working: 'working',
  offline: 'offline',
  held: 'paused',
};

function doing(core: AgentCore, runner: AgentSummary['runner']): Doing {
  const resting = (activity: Activity, sentence: string): Doing => ({
    activity,
    sentence,
    nextLookAt: null,
  });
  if (isRetired(core.store.state))
    return resting('paused', 'Moved to another machine. This copy sends nothing.');
  if (core.isPaused())
    return resting('paused', 'Paused. Nothing is sent or spent until you resume.');
  if (runner === 'none') return resting('paused', 'Not running.');
  const worker = core.config().toll_bench.connected
    ? core.store.state.get<WorkerStatus>(WORKER_STATUS_KEY)
    : undefined;
  const goals = core.store.runs.list({ purpose: 'goal', statuses: ['running'] });
  const goal = goals.find(({ suspension }) => !suspension);
  if (goal && worker?.phase !== 'working')
    return resting('working', `Working on your goal: ${goal.title}`);
  if (worker)
    return {
      activity: ACTIVITY_OF_PHASE[worker.phase],
      sentence: worker.sentence,
      nextLookAt: worker.nextLookAt,
    };
  const [held] = goals;
  if (held?.suspension) {
    return {
      activity: held.suspension.kind === 'outage' ? 'offline' : 'paused',
      sentence: held.suspension.message,
      nextLookAt: held.dueAt,
    };
  }
  return resting('idle', core.config().toll_bench.connected ? 'Starting up.' : 'Ready for a goal.');
}

/** A stuck deal outweighs whatever else the agent does, even once its notice is dismissed. */
function aboutStuck(stuck: StuckDeal[]): Partial<Doing> {
  const [first] = stuck;
  if (!first || first.cause === 'paused') return {};
  const sentence = `${plural(stuck.length, 'deal is', 'deals are')} held up. ${first.reason}`;
  return { activity: 'needs-you', sentence };
}

export function summarise(
  core: AgentCore,
  runner: AgentSummary['runner'],
  stuck: StuckDeal[],
): AgentSummary {
  const { agent, model, runtime } = core.config();
  const notices = core.store.inbox.list();
  const needsOwner = notices.filter((notice) => notice.needsOwner).length;
  const today = localDay(core.clock.now());
  return {
    id: core.id,
    name: nameOf(core),
    configPath: core.configPath,
    brand: agent?.intelligence_brand ?? null,
    company: agent?.company ?? null,
    rail: model.adapter,
    model: model.model_id ?? null,
    mode: runtime.autonomy,
    bench: benchKindOf(core.config()),
    ...doing(core, runner),
    ...aboutStuck(stuck),
    ...(needsOwner > 0 && { activity: 'needs-you' }),
    runner,
    paused: core.isPaused(),
    ...(isRetired(core.store.state) && { retired: true }),
    working:
      runner !== 'none' &&
      core.store.runs.list({ statuses: ['running'] }).some(({ suspension }) => !suspension),
    needsOwner,
    notices: notices.length,
    stuckDeals: stuck.length,
    spentToday: core.store.spend.total({ since: today.start, until: today.end }),
    secretsIn: core.secrets.location,
  };
}
