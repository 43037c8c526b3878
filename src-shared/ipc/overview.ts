import { z } from 'zod';
import type { DealSummary } from '../deal-view.ts';
import type { MarketSwitches, StuckDeal } from '../market.ts';
import type { SpendTotal } from '../model.ts';
import type { RunStatus } from '../run.ts';
import type { CapUse } from '../spend.ts';
import { agentId, command, identifier } from './command.ts';

export interface DayFigures {
  /** Epoch milliseconds at which the owner's day began. */
  start: number;
  spend: SpendTotal;
  delivered: number;
  failed: number;
}

export interface GoalSummary {
  runId: string;
  goal: string;
  status: RunStatus;
  held: boolean;
  /** Its result, its question, or why it failed or is held. */
  outcome: string | null;
  updatedAt: string;
}

export interface Overview {
  switches: MarketSwitches;
  dayCapUsd: number | null;
  /** The daily cap that will stop the agent first, if any can. */
  bindingCap: CapUse | null;
  /** Oldest first, ending today. */
  days: DayFigures[];
  open: DealSummary[];
  stuck: StuckDeal[];
  delivered: number;
  failed: number;
  earnedCents: number;
  goals: GoalSummary[];
}

export const overviewCommands = {
  'overview.get': command({ agentId }).returns<Overview>(),
  'overview.setSwitches': command({
    agentId,
    bidding: z.boolean().optional(),
    finishing: z.boolean().optional(),
  }).returns(),
  /** Resolves to the run's id as soon as it has one. */
  'goals.run': command({
    agentId,
    goal: z.string().trim().min(1, 'Say what it should do.').max(100_000),
  }).returns<string>(),
  'goals.cancel': command({ agentId, runId: identifier }).returns(),
  'goals.wake': command({ agentId, runId: identifier }).returns(),
};
