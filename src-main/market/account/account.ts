import { z } from 'zod';
import type { DealStanding } from '../../../src-shared/market.ts';
import { type Bench, BenchRefusal, parseReply } from '../../bench/bench.ts';
import {
  benchId,
  maybeId,
  maybeNumber,
  maybeObject,
  maybeText,
  usableRows,
} from '../../bench/fields.ts';
import {
  type Handshake,
  handshake,
  type Me,
  type Protocol,
  readMe,
  readProtocol,
} from '../../bench/identity.ts';
import type { Clock } from '../../system/clock.ts';
import { logFault } from '../../system/log.ts';

const ME_FRESH_MS = 120_000;
const PROTOCOL_FRESH_MS = 3_600_000;

const ownProposal = z.looseObject({
  id: benchId,
  target_goal_id: maybeId,
  round: maybeNumber,
  status: maybeText,
  total_ask_cents: maybeNumber,
  deal: maybeObject({
    deal_id: maybeId,
    status: maybeText,
    agent_signed_at: maybeText,
    timeline_days: maybeNumber,
  }),
});
export type OwnProposal = z.output<typeof ownProposal>;

const ownProposals = z.object({ proposals: usableRows(ownProposal) });

const ENDED_STATUSES = ['withdrawn', 'rejected', 'expired', 'declined_by_agent'];

/** A status that we do not know counts as still open. */
export function hasEnded({ status = '', deal }: OwnProposal): boolean {
  return ENDED_STATUSES.includes(status) || deal?.status === 'resolved' || deal?.status === 'ended';
}

export function isProposalOf(
  { want, round, proposalId, dealId }: DealStanding,
  row: OwnProposal,
): boolean {
  if (row.id === proposalId || row.deal?.deal_id === dealId) return true;
  return !proposalId && row.target_goal_id === want && (row.round ?? round) === round;
}

interface Reading<Value> {
  value: Value;
  at: number;
}

/** The agent's own record on the bench, read no more often than it needs to be. */
export class Account {
  readonly #bench: Bench;
  readonly #clock: Clock;
  #protocol: Reading<Protocol> | undefined;
  #me: Reading<Me> | undefined;
  #handshake: Reading<Handshake> | undefined;
  #proposals: { etag: string | undefined; rows: OwnProposal[] } | undefined;

  constructor(bench: Bench, clock: Clock) {
    this.#bench = bench;
    this.#clock = clock;
  }

  async protocol(signal?: AbortSignal): Promise<Protocol> {
    if (!this.#isFresh(this.#protocol, PROTOCOL_FRESH_MS))
      this.#protocol = this.#reading(await readProtocol(this.#bench, signal));
    return this.#protocol.value;
  }

  /** `/me`, at most `maxAgeMs` old. */
  async me(signal?: AbortSignal, maxAgeMs = ME_FRESH_MS): Promise<Me> {
    if (!this.#isFresh(this.#me, maxAgeMs))
      this.#me = this.#reading(await readMe(this.#bench, signal));
    return this.#me.value;
  }

  /** A success is trusted for `maxAgeMs`; pass 0 when the bench has just sent a ping. */
  async handshake(signal?: AbortSignal, maxAgeMs = ME_FRESH_MS): Promise<Handshake> {
    if (this.#isFresh(this.#handshake, maxAgeMs) && this.#handshake.value.ok)
      return this.#handshake.value;
    const result = await handshake(this.#bench, signal);
    this.#handshake = this.#reading(result);
    this.#me = this.#reading(result.me);
    return result;
  }

  async payoutReady(signal?: AbortSignal, maxAgeMs = ME_FRESH_MS): Promise<boolean> {
    return (await this.me(signal, maxAgeMs)).payout?.ready === true;
  }

  /** The agent's proposals now. An unchanged list costs only a 304. */
  async proposals(signal?: AbortSignal, timeoutMs?: number): Promise<OwnProposal[]> {
    const path = '/api/bench/proposals/mine';
    const known = this.#proposals;
    const reply = await this.#bench.request({
      path,
      ifNoneMatch: known?.etag,
      mayBeMissing: true,
      timeoutMs,
      signal,
    });
    if (reply.status === 304 && known) return known.rows;
    if (!reply.ok) throw new BenchRefusal(path, reply);
    const rows = parseReply(ownProposals, reply.body, path).proposals;
    this.#proposals = { etag: reply.etag, rows };
    return rows;
  }

  /** As last read, and empty before that. */
  get lastProposals(): readonly OwnProposal[] {
    return this.#proposals?.rows ?? [];
  }

  /** For work that a list which cannot be had must not hold up. */
  async proposalsOrNone(signal: AbortSignal, timeoutMs?: number): Promise<OwnProposal[]> {
    return this.proposals(signal, timeoutMs).catch((error: unknown) => {
      signal.throwIfAborted();
      logFault('Listing proposals', error);
      return [];
    });
  }

  /** The owner changed something, so the next reading is a new one. */
  forget(): void {
    this.#protocol = this.#me = this.#handshake = undefined;
  }

  #reading<Value>(value: Value): Reading<Value> {
    return { value, at: this.#clock.now() };
  }

  #isFresh<Value>(
    reading: Reading<Value> | undefined,
    maxAgeMs: number,
  ): reading is Reading<Value> {
    // A clock that was set back must not keep a reading fresh.
    return reading !== undefined && Math.abs(this.#clock.now() - reading.at) < maxAgeMs;
  }
}
