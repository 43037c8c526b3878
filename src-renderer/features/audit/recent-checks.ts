import type { Verification } from '../../../src-shared/audit.ts';

/** A shorter journal is checked in about a second, so it is always checked afresh. */
const LONG_JOURNAL_EVENTS = 20_000;
const KEPT_MS = 60 * 60_000;

export interface Check {
  verification: Verification;
  /** Epoch milliseconds. */
  at: number;
}

const checks = new Map<string, Check>();

export function rememberCheck(agentId: string, check: Check): void {
  checks.set(agentId, check);
}

export function forgetCheck(agentId: string): void {
  checks.delete(agentId);
}

/** The last check of a long and intact journal, while it is too recent to be worth repeating unasked. */
export function recentCheck(agentId: string, now: number): Check | undefined {
  const check = checks.get(agentId);
  if (!check?.verification.ok || check.verification.events < LONG_JOURNAL_EVENTS) return undefined;
  return now - check.at < KEPT_MS ? check : undefined;
}
