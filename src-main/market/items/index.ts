import { z } from 'zod';
import { suspends } from '../../../src-shared/failure.ts';
import { isObject } from '../../../src-shared/json.ts';
import type { NewNotice } from '../../../src-shared/notice.ts';
import { readBench } from '../../bench/bench.ts';
import { maybeId, maybeObject } from '../../bench/fields.ts';
import { cardSettings } from '../../bench/identity.ts';
import { enqueueWrite, mintKey } from '../../bench/outbox.ts';
import { firstText } from '../../bench/replies.ts';
import { TERMS_NOTICE } from '../account/terms.ts';
import type { Poll, PollRequest, SourceContext, Work, WorkSource } from '../work.ts';
import { answerWrite, seenWrite } from './answers.ts';
import { type Item, item, type RawItem } from './envelope.ts';
import { HeldBids } from './held-bids.ts';
import { ItemHistory } from './history.ts';
import { type Delivery, isBid, toWork } from './item.ts';
import { movesDeal, recordDeal } from './milestones.ts';
import { logToBench, performItem, rehearseItem } from './perform.ts';
import { ItemQueue } from './queue.ts';
import { needsTracing, subjectOf } from './subject.ts';

const MOST_AT_ONCE = 3;
const POLL_GRACE_SECONDS = 20;
const LONGEST_NOTICE = 2000;
const PING_LANE = 'pings';
const NOTICE_LANE = 'notices';

const page = z.object({
  items: z.array(z.unknown()),
  cursor: maybeId,
  me: maybeObject({ settings: cardSettings }),
});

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

function noticeOf({ id, context, do: instruction }: Item): NewNotice {
  const said = isObject(context)
    ? firstText(context.line, context.message, context.your_move)
    : undefined;
  const data = context == null || JSON.stringify(context) === '{}' ? [] : [JSON.stringify(context)];
  // The notice's content may be in a context of unknown shape, so the instruction is not enough.
  const body = said ?? [firstText(instruction) ?? [], data].flat().join('\n');
  const title = 'A notice from the bench';
  const shown = body.slice(0, LONGEST_NOTICE).toWellFormed();
  return { key: `item:${id}`, kind: 'bench', title, body: shown, needsOwner: false };
}

/** A quick item jumps the queue, but takes its place behind what came before it in its own lane. */
function keepLaneOrder(work: Work<Delivery>[]): Work<Delivery>[] {
  const bestBehind = new Map<string, number>();
  const ranked = work.toReversed().map((entry) => {
    const rank = Math.min(entry.rank, bestBehind.get(entry.lane) ?? Infinity);
    bestBehind.set(entry.lane, rank);
    return { ...entry, rank };
  });
  return ranked.reverse();
}

/** The item line: the bench picks the work and writes the instructions, and each item is one run. */
export function createItemSource(context: SourceContext): WorkSource<Delivery> {
  const { bench, store, outbox, account, deals, fleet, clock } = context;
  const queue = new ItemQueue(store);
  const heldBids = new HeldBids();
  let settings: z.output<typeof cardSettings>;

  /** Returns true for an item that is done once the owner has it in the inbox. */
  function receive({ id, item, raw }: Arrival): boolean {
    if (item.kind === 'ping') {
      const pong = answerWrite(id, { body: { pong: true }, files: [] });
      enqueueWrite(store, { ...pong, origin: mintKey('ping'), lane: PING_LANE });
      return false;
    }
    if (item.kind === 'terms') {
      account.forget();
      store.inbox.raise(TERMS_NOTICE);
      return true;
    }
    if (item.kind === 'notice') {
      store.inbox.raise(noticeOf(item));
      // A model would forget it at once, but the owner's own program may keep a record of it.
      if (!context.config().items.command) return true;
    }
    const subject = movesDeal(item) ? subjectOf(item, context) : undefined;
    if (subject) deals.reopen(subject);
    queue.add(id, { raw, bidCameAt: isBid(item) ? clock.now() : undefined });
    return false;
  }

  function markDryRun(delivery: Delivery): Delivery {
    const isDry = context.dryRun && isBid(item.parse(delivery.raw));
    return isDry ? { ...delivery, dryRun: true } : delivery;
  }

  /** An item that came after the owner closed its deal has opened it again, so this one came before. */
  function dropIfClosed({ want, round = 1, data }: Work<Delivery>): boolean {
    if (!want || deals.closedBy({ want, round }) !== 'owner' || !movesDeal(item.parse(data.raw)))
      return false;
    queue.finish(data.delivery, true);
    return true;
  }

  async function mayStart(work: Work<Delivery>): Promise<boolean> {
    const { want, round = 1 } = work;
    if (!work.isBid)
      return (
        !dropIfClosed(work) &&
        !ItemHistory.of(store.state, work).isResting(item.parse(work.data.raw), clock.now())
      );
    // The owner's program could send its answer itself, so only a model's bid is rehearsed.
    if (work.data.dryRun)
      return !context.config().items.command && !heldBids.isRehearsed(work.data.delivery);
    if (fleet.whyUnreachable()) return false;
    try {
      const hasRoom = !want || (await fleet.hasRoom({ want, round }));
      if (!hasRoom) heldBids.noteCrowded(work.data.delivery);
      return hasRoom;
    } catch {
      // The dispatch meets the same failure and tells the owner; other items go on.
      return true;
    }
  }

  function atOnce(): number {
    const { items, worker } = context.config();
    const own = items.at_once ?? (items.command ? 1 : worker.lanes);
    return Math.max(1, Math.min(own, settings?.at_once ?? 1, MOST_AT_ONCE));
  }

  /** A step may wait long in the queue, and it may be the only sign that a deal's clock is running. */
  async function recordSignings(work: Work<Delivery>[], signal: AbortSignal): Promise<void> {
    const passed = new Set<string>();
    for (const { want, round = 1, isBid, data } of work) {
      if (!want || isBid || passed.has(want) || deals.has({ want, round }, 'deal.signed')) continue;
      const parsed = item.parse(data.raw);
      // Only a deal's first item counts, so that a plan is recorded before its signing.
      if (movesDeal(parsed)) passed.add(want);
      if (parsed.kind === 'step') await recordDeal(parsed, { want, round }, context, signal);
    }
  }

  async function poll({ waitSeconds, mayBid, signal }: PollRequest): Promise<Poll<Delivery>> {
    const query = { wait: waitSeconds, after: queue.after ?? undefined };
    const timeoutMs = (waitSeconds + POLL_GRACE_SECONDS) * 1000;
    const reply = await readBench(
      bench,
      { path: '/api/bench/me/items', query, mayBeMissing: true, timeoutMs, signal },
      page,
    );
    const arrivals = arrivalsIn(reply.items);
    if (arrivals.length < reply.items.length) context.log('Skipped an item that has no usable id.');
    const inInbox: string[] = [];
    const listed = queue.takePage(arrivals, reply.cursor, (arrival) => {
      if (receive(arrival)) inInbox.push(arrival.id);
    });
    queue.dropExpired(clock.now());
    // A pong that meets an outage stays in the outbox, and holds up no other item.
    await outbox.flush(PING_LANE, signal).catch((error: unknown) => {
      if (!suspends(error)) throw error;
    });
    for (const id of inInbox)
      await outbox.send({ ...seenWrite(id), origin: mintKey('seen'), lane: NOTICE_LANE }, signal);
    settings = reply.me?.settings ?? settings ?? (await account.me(signal)).settings;
    const deliveries = queue.list({ bids: mayBid, except: heldBids.passOver() }).map(markDryRun);
    const mustTrace = deliveries.some(({ raw }) => needsTracing(item.parse(raw), context));
    const proposals = mustTrace ? await account.proposalsOrNone(signal) : [];
    const work = deliveries.map((delivery) => toWork(delivery, context, proposals));
    const startable: Work<Delivery>[] = [];
    for (const each of work) if (await mayStart(each)) startable.push(each);
    await recordSignings(startable, signal);
    return { work: keepLaneOrder(startable), listed, atOnce: atOnce() };
  }

  return {
    line: 'items',
    longestWaitSeconds: 55,
    keepsQueue: true,
    spreadMs: 30_000,
    poll,

    async perform(dispatch) {
      if (dispatch.work.data.dryRun) return rehearseItem(context, dispatch);
      const settlement = await performItem(queue, context, dispatch);
      if (settings?.logging) await logToBench(settlement, context, dispatch);
      return settlement;
    },

    settled(work, settlement) {
      const { delivery, raw, dryRun } = work.data;
      if (dryRun) return heldBids.noteRehearsed(delivery);
      queue.finish(delivery, settlement.outcome === 'done');
      ItemHistory.of(store.state, work).noteSettled(item.parse(raw), settlement);
    },

    letGo: ({ data }) => queue.finish(data.delivery, true),
  };
}
