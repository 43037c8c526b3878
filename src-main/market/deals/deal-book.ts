import { randomUUID } from 'node:crypto';
import type { DealEvents } from '../../../src-shared/events/deal.ts';
import type { DealStage, DealStanding, WantRound } from '../../../src-shared/market.ts';
import type { NewEvent } from '../../runtime/journal.ts';
import { sha256 } from '../../runtime/event-hash.ts';
import type { Storage } from '../../runtime/storage.ts';
import { tellOfFailure } from './failure-notice.ts';

export type DealKind = keyof DealEvents;

export interface DealSubject extends WantRound {
  dispatch?: string;
  run?: string;
}

const STAGE_AFTER: Partial<Record<DealKind, DealStage>> = {
  'deal.want_read': 'read',
  'deal.bid_answered': 'proposed',
  'deal.proposed': 'proposed',
  'deal.selected': 'selected',
  'deal.signed': 'signed',
  'deal.passed': 'closed',
  'deal.withdrawn': 'closed',
  'deal.lost': 'closed',
  'deal.closed': 'closed',
  'deal.ended': 'ended',
  'deal.receipt': 'ended',
};

const STAGE_ORDER: DealStage[] = ['read', 'proposed', 'selected', 'signed', 'closed', 'ended'];

const COLUMNS = 'want, round, title, stage, proposal_id AS proposalId, deal_id AS dealId, deadline';

/** The fields of any milestone that the standing is made from. */
type Facts = Partial<
  Record<'want' | 'proposal_id' | 'deal_id' | 'deadline' | 'step_id' | 'resolution', string>
>;

function defaultIdentity(kind: DealKind, payload: Facts): string {
  if (kind in STAGE_AFTER) return '';
  if (kind === 'deal.step_opened' || kind === 'deal.step_approved') return payload.step_id ?? '';
  return sha256(JSON.stringify(payload));
}

/** Records each milestone of a deal once, and keeps where every want stands. */
export class DealBook {
  readonly #store: Storage;
  #withoutReceipt: { revision: number; deals: DealStanding[] } | undefined;

  constructor(store: Storage) {
    this.#store = store;
  }

  /**
   * False when the milestone is there already. Without an `identity`, one that moves the deal to a
   * new stage happens once a round, a step opens and is approved once, and any other is known by
   * its payload: name one (a message's id, a write's label) where the same payload can come twice.
   */
  record<Kind extends DealKind>(
    subject: DealSubject,
    kind: Kind,
    payload: DealEvents[Kind],
    identity = defaultIdentity(kind, payload as Facts),
  ): boolean {
    const { database, journal } = this.#store;
    const { want, round, dispatch, run } = subject;
    if (this.has(subject, kind, identity)) return false;
    return database.transaction(() => {
      const sql = 'INSERT OR IGNORE INTO deal_milestones VALUES (?, ?, ?, ?)';
      if (database.run(sql, want, round, kind, identity) === 0) return false;
      journal.append({ want, round, dispatch, run, kind, payload } as NewEvent);
      this.#advance(subject, STAGE_AFTER[kind], payload as Facts);
      const ended = kind === 'deal.ended' && this.standing(subject);
      if (ended) tellOfFailure(this.#store, ended, (payload as Facts).resolution ?? 'ended');
      return true;
    });
  }

  has({ want, round }: WantRound, kind: DealKind, identity = ''): boolean {
    const sql = `SELECT 1 FROM deal_milestones
                 WHERE want = ? AND round = ? AND kind = ? AND identity = ?`;
    return this.#store.database.get(sql, want, round, kind, identity) !== undefined;
  }

  standing({ want, round }: WantRound): DealStanding | undefined {
    const sql = `SELECT ${COLUMNS} FROM deals WHERE want = ? AND round = ?`;
    return this.#store.database.get<DealStanding>(sql, want, round);
  }

  isOver({ want, round = 1 }: Partial<WantRound>): boolean {
    const stage = want === undefined ? undefined : this.standing({ want, round })?.stage;
    return stage === 'ended' || stage === 'closed';
  }

  /** By the id of a deal, a proposal or a want; for a want, its newest round. */
  find(id: string): DealStanding | undefined {
    const sql = `SELECT ${COLUMNS} FROM deals WHERE deal_id = ? OR proposal_id = ? OR want = ?
                 ORDER BY round DESC, want`;
    return this.#store.database.get<DealStanding>(sql, id, id, id);
  }

  /** Proposals that stand and deals that have not ended. */
  open(): DealStanding[] {
    return this.#store.database.all<DealStanding>(
      `SELECT ${COLUMNS} FROM deals WHERE stage IN ('proposed', 'selected', 'signed')`,
    );
  }

  over(): WantRound[] {
    const sql = `SELECT want, round FROM deals WHERE stage IN ('ended', 'closed')`;
    return this.#store.database.all<WantRound>(sql);
  }

  /** Wants that look closed, which a signing can still open again. */
  closedWants(): string[] {
    const sql = `SELECT want FROM deals WHERE stage = 'closed'`;
    return this.#store.database.all<WantRound>(sql).map(({ want }) => want);
  }

  /** The wants of the open deals that have an act of this id. */
  wantsWithAct(actId: string): string[] {
    const { journal } = this.#store;
    const hasAct = ({ want, round }: WantRound): boolean =>
      journal
        .read({ want, round, kinds: ['deal.act'] })
        .some(({ payload }) => payload.act_id === actId);
    return this.open()
      .filter(hasAct)
      .map(({ want }) => want);
  }

  /**
   * Deals that are over and whose row of the public record has not been seen. Finding them reads
   * every past deal, so it is done only after a deal has moved.
   */
  awaitingReceipt(): readonly DealStanding[] {
    const revision = this.#revision();
    if (this.#withoutReceipt?.revision === revision) return this.#withoutReceipt.deals;
    const deals = this.#store.database.all<DealStanding>(
      `SELECT ${COLUMNS} FROM deals WHERE stage IN ('ended', 'closed') AND deal_id IS NOT NULL
       AND NOT EXISTS (SELECT 1 FROM deal_milestones AS m
         WHERE m.want = deals.want AND m.round = deals.round AND m.kind = 'deal.receipt')`,
    );
    this.#withoutReceipt = { revision, deals };
    return deals;
  }

  /** For what the bench names only later, or moves: a deadline, a proposal's id. */
  amend(
    subject: WantRound,
    facts: { deadline?: string; proposalId?: string; dealId?: string },
  ): void {
    const { database } = this.#store;
    const before = this.standing(subject);
    if (!before) return;
    const {
      deadline = before.deadline,
      proposalId = before.proposalId,
      dealId = before.dealId,
    } = facts;
    if (
      deadline === before.deadline &&
      proposalId === before.proposalId &&
      dealId === before.dealId
    )
      return;
    const sql = `UPDATE deals SET deadline = ?, proposal_id = ?, deal_id = ?
                 WHERE want = ? AND round = ?`;
    database.transaction(() =>
      database.run(sql, deadline, proposalId, dealId, subject.want, subject.round),
    );
    this.#withoutReceipt = undefined;
  }

  /** Stops counting an open deal whose end the bench has not told. Unlike an ending, it can be undone. */
  close(subject: WantRound, closing: DealEvents['deal.closed']): void {
    if (this.standing(subject) && !this.isOver(subject))
      this.record(subject, 'deal.closed', closing, randomUUID());
  }

  /** Undefined unless the deal stands as `close` left it. */
  closedBy({ want, round }: WantRound): DealEvents['deal.closed']['by'] | undefined {
    if (this.standing({ want, round })?.stage !== 'closed') return undefined;
    const kinds = ['deal.closed', 'deal.passed', 'deal.withdrawn', 'deal.lost'] as const;
    const [last] = this.#store.journal.read({ want, round, kinds, newestFirst: true, limit: 1 });
    return last?.kind === 'deal.closed' ? last.payload.by : undefined;
  }

  /** Undoes `close`, now that the bench has shown that the deal goes on. */
  reopen(subject: DealSubject): void {
    if (!this.closedBy(subject)) return;
    const { database } = this.#store;
    const reached = (['signed', 'selected'] as const).find((each) =>
      this.has(subject, `deal.${each}`),
    );
    const stage = reached ?? 'proposed';
    const sql = 'UPDATE deals SET stage = ? WHERE want = ? AND round = ?';
    database.transaction(() => {
      this.record(subject, 'deal.reopened', { stage }, randomUUID());
      database.run(sql, stage, subject.want, subject.round);
    });
  }

  /** The next step, or the deal's delivery, is the only sign of an approval. Returns the step count. */
  approveOpenSteps(subject: DealSubject): number {
    const { want, round } = subject;
    const opened = this.#store.journal.read({ want, round, kinds: ['deal.step_opened'] });
    for (const { payload } of opened.filter((event) => !event.payload.unnumbered))
      this.record(subject, 'deal.step_approved', {
        step_id: payload.step_id,
        number: payload.number,
      });
    return opened.length;
  }

  /** Changes with every milestone of any deal. */
  #revision(): number {
    const sql = `SELECT max(seq) AS seq FROM events WHERE kind GLOB 'deal.*'`;
    return this.#store.database.get<{ seq: number | null }>(sql)?.seq ?? 0;
  }

  #advance(subject: WantRound, reached: DealStage | undefined, facts: Facts): void {
    if (!reached) return;
    const before = this.standing(subject);
    // Milestones can be learned out of order; only a signing reopens what looked closed.
    const reopens = before?.stage === 'closed' && reached === 'signed';
    const isBehind = before && STAGE_ORDER.indexOf(reached) < STAGE_ORDER.indexOf(before.stage);
    const untitled = `Want ${subject.want}`;
    const known = before?.title === untitled ? undefined : before?.title;
    const title =
      facts.want ?? known ?? (facts.deal_id === subject.want ? `Deal ${subject.want}` : untitled);
    this.#store.database.run(
      'INSERT OR REPLACE INTO deals VALUES (?, ?, ?, ?, ?, ?, ?)',
      subject.want,
      subject.round,
      this.#store.redactor.redact(title),
      isBehind && !reopens ? before.stage : reached,
      facts.proposal_id ?? before?.proposalId ?? null,
      facts.deal_id ?? before?.dealId ?? null,
      facts.deadline ?? before?.deadline ?? null,
    );
  }
}
