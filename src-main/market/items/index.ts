import { z } from 'zod';
import { suspends } from '../../../src-shared/failure.ts';
import { isObject } from '../../../src-shared/json.ts';
import { readBench } from '../../bench/bench.ts';
import { maybeId } from '../../bench/fields.ts';
import { enqueueWrite, mintKey } from '../../bench/outbox.ts';
import { firstText } from '../../bench/replies.ts';
import { TERMS_NOTICE } from '../terms.ts';
import type { Poll, PollRequest, SourceContext, Work, WorkSource } from '../work.ts';
import { answerWrite, failedAnswer } from './answers.ts';
import {
  type Delivery,
  type Item,
  item,
  isBid,
  needsAnswer,
  pageSettings,
  type RawItem,
  toWork,
} from './item.ts';
import { logToBench, performItem } from './perform.ts';
import { ItemQueue } from './queue.ts';

const MOST_AT_ONCE = 3;
const POLL_GRACE_SECONDS = 20;
const PING_LANE = 'pings';
/** The bench never says that a want has closed, so a bid that was held back this long is let go. */
const BID_KEPT_MS = 24 * 3_600_000;

const page = pageSettings.extend({ items: z.array(z.unknown()), cursor: maybeId });

interface Arrival {
  id: string;
  item: Item;
  raw: RawItem;
}

function arrivalsIn(rows: unknown[]): Arrival[] {
  return rows.filter(isObject).flatMap((raw) => {
    const parsed = item.safeParse(raw);
    return parsed.success ? [{ id: parsed.data.id, item: parsed.data, raw }] : [];
  });
}

/** A quick item jumps the queue, but takes its place behind what came before it in its own lane. */
function keepLaneOrder(work: Work<Delivery>[]): Work<Delivery>[] {
  return work.map((entry, index) => {
    const behind = work.slice(index).filter(({ lane }) => lane === entry.lane);
    return { ...entry, rank: Math.min(...behind.map(({ rank }) => rank)) };
  });
}

/** The item line: the bench picks the work and writes the instructions, and each item is one run. */
export function createItemSource(context: SourceContext): WorkSource<Delivery> {
  const { bench, store, outbox, account, deals, fleet, clock } = context;
  const queue = new ItemQueue(store);
  let settings: { logging?: boolean; at_once?: number } | undefined;

  /** Pings, terms and notices need no model. */
  function receive({ id, item, raw }: Arrival): void {
    if (item.kind === 'ping') {
      const pong = answerWrite(id, { body: { pong: true }, files: [] });
      enqueueWrite(store, { ...pong, origin: mintKey('ping'), lane: PING_LANE });
    } else if (item.kind === 'terms') {
      account.forget();
      store.inbox.raise(TERMS_NOTICE);
    } else if (item.kind === 'notice') {
      const said = isObject(item.context)
        ? firstText(item.context.line, item.context.message, item.context.your_move)
        : undefined;
      const body = said ?? firstText(item.do) ?? JSON.stringify(item.context ?? {});
      store.inbox.raise({
        key: `item:${id}`,
        kind: 'bench',
        title: 'A notice from the bench',
        body,
        needsOwner: false,
      });
    } else {
      queue.add(id, raw, isBid(item) ? Math.round(clock.now() + BID_KEPT_MS) : null);
    }
  }

  function mayStart(work: Work): boolean {
    const { want, round = 1 } = work;
    if (!work.isBid) return true;
    // The bench files whatever is answered, so a dry run leaves bids in the queue.
    if (context.dryRun) return false;
    try {
      return !want || fleet.hasRoom({ want, round });
    } catch {
      // The dispatch meets the same trouble and tells the owner; other items go on.
      return true;
    }
  }

  function atOnce(): number {
    const { items, worker } = context.config();
    const own = items.at_once ?? (items.command ? 1 : worker.lanes);
    return Math.max(1, Math.min(own, settings?.at_once ?? 1, MOST_AT_ONCE));
  }

  async function poll({ waitSeconds, signal }: PollRequest): Promise<Poll<Delivery>> {
    const query = { wait: waitSeconds, after: queue.after ?? undefined };
    const timeoutMs = (waitSeconds + POLL_GRACE_SECONDS) * 1000;
    const reply = await readBench(
      bench,
      { path: '/api/bench/me/items', query, timeoutMs, signal },
      page,
    );
    const arrivals = arrivalsIn(reply.items);
    if (arrivals.length < reply.items.length) context.log('Skipped an item that has no usable id.');
    const listed = queue.takePage(arrivals, reply.cursor, receive);
    queue.dropExpired(clock.now());
    // A pong that meets an outage stays in the outbox, and holds up no other item.
    await outbox.flush(PING_LANE, signal).catch((error: unknown) => {
      if (!suspends(error)) throw error;
    });
    settings = reply.me?.settings ?? settings ?? (await account.me(signal)).settings;
    const work = queue.all().map((delivery) => toWork(delivery, deals));
    return { work: keepLaneOrder(work.filter(mayStart)), listed, atOnce: atOnce() };
  }

  return {
    line: 'items',
    longestWaitSeconds: 55,
    keepsQueue: true,
    spreadMs: 30_000,
    poll,

    async perform(dispatch) {
      const settlement = await performItem(queue, context, dispatch);
      if (settings?.logging) await logToBench(settlement, context, dispatch);
      return settlement;
    },

    settled: ({ data }, { outcome }) => queue.finish(data.delivery, outcome === 'done'),

    async parked({ data }, _reason, write) {
      const parked = item.parse(data.raw);
      if (needsAnswer(parked))
        await write(
          'failed',
          answerWrite(parked.id, failedAnswer('The agent has stopped trying this item.')),
        );
    },
  };
}
