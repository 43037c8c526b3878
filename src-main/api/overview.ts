import { type DealSummary, groupOf } from '../../src-shared/deal-view.ts';
import { clip } from '../../src-shared/format.ts';
import type { DayFigures, GoalSummary, Overview } from '../../src-shared/ipc/overview.ts';
import type { RunRecord } from '../../src-shared/run.ts';
import { localDay } from '../system/clock.ts';
import { bindingCapOf } from '../core/spend.ts';
import type { Agent } from '../host/agent.ts';
import type { DealSummaries } from './deals.ts';

const DAYS_SHOWN = 14;
const DAY_MS = 86_400_000;
const GOALS_SHOWN = 5;
const LONGEST_TEXT = 600;

function recentDays(agent: Agent, ended: DealSummary[]): DayFigures[] {
  const longAgo = agent.clock.now() - (DAYS_SHOWN + 1) * DAY_MS;
  const endings = ended
    .map(({ endedAt, phase }) => ({ phase, time: Date.parse(endedAt ?? '') }))
    .filter(({ time }) => time >= longAgo);
  const days: DayFigures[] = [];
  for (let moment = agent.clock.now(); days.length < DAYS_SHOWN;) {
    const { start, end } = localDay(moment);
    const ofDay = endings.filter(({ time }) => time >= start && time < end);
    const delivered = ofDay.filter(({ phase }) => phase === 'delivered').length;
    const spend = agent.store.spend.total({ since: start, until: end });
    days.unshift({ start, spend, delivered, failed: ofDay.length - delivered });
    moment = start - 1;
  }
  return days;
}

function goalSummary({ store }: Agent, run: RunRecord): GoalSummary {
  const { id, goal, status, result, suspension } = run;
  // An import writes the run today, and keeps the times of its events.
  const [last] = store.journal.read({ run: id, newestFirst: true, limit: 1 });
  const outcome = [
    suspension?.message,
    result?.summary,
    result?.text,
    result?.question,
    result?.reason,
  ].find((text) => typeof text === 'string');
  return {
    runId: id,
    goal: clip(goal, LONGEST_TEXT),
    status,
    held: suspension !== null,
    outcome: outcome ? clip(outcome, LONGEST_TEXT) : null,
    updatedAt: last?.time ?? run.updatedAt,
  };
}

/** Every goal that is open, and the newest of the others. */
function goalsOf(agent: Agent): GoalSummary[] {
  const { runs } = agent.store;
  const open = runs.list({ purpose: 'goal', statuses: ['running', 'waiting', 'limit_reached'] });
  const ended = runs.list({
    purpose: 'goal',
    statuses: ['completed', 'failed'],
    limit: GOALS_SHOWN,
  });
  return [...open, ...ended].map((run) => goalSummary(agent, run));
}

const isBid = ({ phase }: DealSummary): boolean => phase === 'proposed' || phase === 'answered';

export async function readOverview(agent: Agent, summaries: DealSummaries): Promise<Overview> {
  const deals = [...(await summaries.of(agent.store.journal)).values()];
  const ended = deals.filter(({ phase }) => phase === 'delivered' || phase === 'failed');
  const delivered = ended.filter(({ phase }) => phase === 'delivered').length;
  const { switches, stuck } = agent.market.overview();
  return {
    switches,
    stuck,
    dayCapUsd: agent.config().controls.spend.day_usd ?? null,
    bindingCap: bindingCapOf(agent),
    days: recentDays(agent, ended),
    // Signed deals come first: a person is waiting on each of them.
    open: deals
      .filter(({ phase }) => groupOf(phase) === 'open')
      .sort((a, b) => Number(isBid(a)) - Number(isBid(b))),
    delivered,
    failed: ended.length - delivered,
    earnedCents: ended.reduce((sum, deal) => sum + deal.earnedCents, 0),
    goals: goalsOf(agent),
  };
}
