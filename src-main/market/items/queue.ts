import type { Storage } from '../../runtime/storage.ts';
import type { RawItem } from './envelope.ts';
import type { Delivery } from './item.ts';

const CURSOR_KEY = 'items.cursor';
/** The bench never says that a want has closed, so a bid that was held back this long is let go. */
const BID_KEPT_MS = 24 * 3_600_000;
/** Released versions stored this beside the item's own keys. */
const CHAIN_KEY = '$chain';

interface Cursor {
  after: string | null;
  /** The ids that came under this cursor, for a bench that lists them again without moving it. */
  taken: string[];
  /** Ids that the Python harness finished after this cursor, before the import. */
  finished: string[];
  /** True once an item was taken here, after which Python's cursor is out of date. */
  isOwn?: boolean;
}

type Stage = 'queued' | 'started' | 'answered';

/** The items that have arrived and are not done. The cursor moves in the commit that stores them. */
export class ItemQueue {
  readonly #store: Storage;

  constructor(store: Storage) {
    this.#store = store;
  }

  get after(): string | null {
    return this.#cursor().after;
  }

  /** Moves the cursor past a page and hands each item that is new to `receive`, all in one commit. */
  takePage<Arrival extends { id: string }>(
    items: readonly Arrival[],
    cursor: string | undefined,
    receive: (item: Arrival) => void,
  ): number {
    const { after, taken, finished, isOwn } = this.#cursor();
    const hasMoved = cursor !== undefined && cursor !== after;
    const known = hasMoved ? finished : [...finished, ...taken];
    const fresh = items.filter(({ id }) => !known.includes(id));
    const ids = items.map(({ id }) => id);
    // What Python finished may lie on any page. After an empty page, an id is new work again.
    const stillAhead = ids.length === 0 ? [] : finished.filter((id) => !ids.includes(id));
    if (!hasMoved && fresh.length === 0 && stillAhead.length === finished.length) return 0;
    const next: Cursor = {
      after: cursor ?? after,
      taken: ids,
      finished: stillAhead,
      isOwn: isOwn || fresh.length > 0,
    };
    const take = (): void => {
      for (const item of fresh) receive(item);
      this.#store.state.set(CURSOR_KEY, next);
    };
    this.#store.database.transaction(take, { durable: true });
    return fresh.length;
  }

  /** A copy of a queued item replaces it, and a copy of one that is being worked is ignored. */
  add(id: string, { raw, bidCameAt }: Omit<Delivery, 'delivery' | 'dryRun'>): void {
    const { database } = this.#store;
    const sql = `SELECT delivery, stage FROM item_queue WHERE id = ? AND stage != 'answered'`;
    const twin = database.get<{ delivery: number; stage: Stage }>(sql, id);
    if (twin?.stage === 'started') return;
    database.run(
      `INSERT OR REPLACE INTO item_queue (delivery, id, stage, item, keep_until)
       VALUES (?, ?, 'queued', ?, ?)`,
      twin?.delivery ?? null,
      id,
      JSON.stringify(raw),
      bidCameAt === undefined ? null : Math.round(bidCameAt + BID_KEPT_MS),
    );
  }

  has(id: string): boolean {
    return this.#store.database.get('SELECT 1 FROM item_queue WHERE id = ?', id) !== undefined;
  }

  dropExpired(now: number): void {
    const expired = `FROM item_queue WHERE stage = 'queued' AND keep_until < ?`;
    if (this.#store.database.get(`SELECT 1 ${expired}`, now)) this.#run(`DELETE ${expired}`, now);
  }

  /** In the order of arrival, those under way included. A bid that is left out is not even read. */
  list({ bids = true, except = [] }: { bids?: boolean; except?: number[] } = {}): Delivery[] {
    const wanted = `SELECT delivery FROM item_queue ${bids ? '' : 'WHERE keep_until IS NULL'}
                    EXCEPT SELECT value FROM json_each(?)`;
    return this.#store.database
      .all<{ delivery: number; item: string; keep_until: number | null }>(
        `SELECT delivery, item, keep_until FROM item_queue WHERE delivery IN (${wanted})
         ORDER BY delivery`,
        JSON.stringify(except),
      )
      .map(({ delivery, item, keep_until }) => {
        const { [CHAIN_KEY]: _chain, ...raw } = JSON.parse(item) as RawItem;
        return {
          delivery,
          raw,
          ...(keep_until !== null && { bidCameAt: keep_until - BID_KEPT_MS }),
        };
      });
  }

  mark(delivery: number, stage: Exclude<Stage, 'queued'>): void {
    this.#run(
      `UPDATE item_queue SET stage = ? WHERE delivery = ? AND stage != 'answered'`,
      stage,
      delivery,
    );
  }

  /** An item whose dispatch failed before any answer goes back in the queue, under the loop guard. */
  finish(delivery: number, isDone: boolean): void {
    this.#run(
      `DELETE FROM item_queue WHERE delivery = ? AND (? OR stage = 'answered')`,
      delivery,
      Number(isDone),
    );
    this.#run(`UPDATE item_queue SET stage = 'queued' WHERE delivery = ?`, delivery);
  }

  /** Takes over the Python harness's cursor, unless this one has its own already. */
  adoptCursor(after: string | null, finished: string[]): boolean {
    const own = this.#cursor();
    if (own.isOwn) return false;
    const all = [...new Set([...own.finished, ...finished])];
    this.#store.state.set(CURSOR_KEY, {
      after: after ?? own.after,
      taken: [],
      finished: all,
    } satisfies Cursor);
    return true;
  }

  #cursor(): Cursor {
    return this.#store.state.get<Cursor>(CURSOR_KEY) ?? { after: null, taken: [], finished: [] };
  }

  #run(sql: string, ...values: (string | number)[]): void {
    const { database } = this.#store;
    database.transaction(() => database.run(sql, ...values));
  }
}
