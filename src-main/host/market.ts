import type { JsonObject } from '../../src-shared/json.ts';
import type {
  Line,
  LoopGuardReport,
  LoopGuardReset,
  MarketOverview,
  MarketSwitches,
  PayoutReadiness,
  TermsView,
  WithdrawRequest,
} from '../../src-shared/market.ts';
import type { EmailProvider } from '../runtime/email-provider.ts';
import type { AgentCore } from './agent-core.ts';

export interface WatchOptions {
  waitSeconds?: number;
  intervalSeconds?: number;
  scanIntervalSeconds?: number;
  bid?: boolean;
  dryRun?: boolean;
  proposalsOnly?: boolean;
}

export interface Market {
  watch(options: WatchOptions, signal: AbortSignal): Promise<void>;
  once(options: WatchOptions, signal: AbortSignal): Promise<JsonObject>;
  mailbox(): Promise<EmailProvider | undefined>;
  overview(): MarketOverview;
  setSwitches(change: Partial<MarketSwitches>): MarketSwitches;
  loopGuard(): LoopGuardReport;
  resetLoopGuard(workKey: string): LoopGuardReset;
  payout(): Promise<PayoutReadiness>;
  syncPayout(): Promise<PayoutReadiness>;
  terms(): Promise<TermsView>;
  acceptTerms(version: string, how: string): Promise<void>;
  withdraw(request: WithdrawRequest): Promise<JsonObject>;
  useLine(line: Line): Promise<void>;
}

export function createMarket(_core: AgentCore): Market {
  return { mailbox: () => Promise.resolve(undefined) } as Market;
}
