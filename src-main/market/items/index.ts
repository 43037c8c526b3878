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
import { answerWrite, failedAnswer, seenWrite } from './answers.ts';
import { Chains } from './chains.ts';
import { type Item, item, type RawItem } from './envelope.ts';
import { type Delivery, isBid, needsAnswer, topicOf, toWork, untracedId } from './item.ts';
import { logToBench, performItem, rehearseItem } from './perform.ts';
import { ItemQueue } from './queue.ts';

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
  return work.map((entry, index) => {
    const behind = work.slice(index).filter(({ lane }) => lane === entry.lane);
    return { ...entry, rank: Math.min(...behind.map(({ rank }) => rank)) };
  });
}

/** The item line: the bench picks the work and writes the instructions, and each item is one run. */
export function createItemSource(context: SourceContext): WorkSource<Delivery> {
  const { bench, store, outbox, account, deals, fleet, clock } = context;
  const queue = new ItemQueue(store);
  const chains = new Chains(store.state, clock);
  /** A dry run leaves its bids in the queue, so it remembers for itself. */
  const rehearsed = new Set<number>();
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
    const chain = chains.ofArrival(topicOf(item));
    queue.add(id, { raw, chain, bidCameAt: isBid(item) ? clock.now() : undefined });
    return false;
  }

  function markDryRun(delivery: Delivery): Delivery {
    const isDry = context.dryRun && isBid(item.parse(delivery.raw));
    return isDry ? { ...delivery, dryRun: true } : delivery;
  }

  function mayStart(work: Work<Delivery>): boolean {
    const { want, round = 1 } = work;
    if (!work.isBid) return true;
    // The owner's program could send its answer itself, so only a model's bid is rehearsed.
    if (work.data.dryRun)
      return !context.config().items.command && !rehearsed.has(work.data.delivery);
    try {
      return !want || fleet.hasRoom({ want, round });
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

  async function poll({ waitSeconds, signal }: PollRequest): Promise<Poll<Delivery>> {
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
    const deliveries = queue.all().map(markDryRun);
    const mustTrace = deliveries.some(({ raw }) => untracedId(item.parse(raw), deals));
    const proposals = mustTrace ? await account.proposalsOrNone(signal) : [];
    const work = deliveries.map((delivery) => toWork(delivery, context, proposals));
    return { work: keepLaneOrder(work.filter(mayStart)), listed, atOnce: atOnce() };
  }

  return {
    line: 'items',
    longestWaitSeconds: 55,
    keepsQueue: true,
    spreadMs: 30_000,
    poll,

    async perform(dispatch) {
      const { raw, chain, dryRun } = dispatch.work.data;
      if (dryRun) return rehearseItem(context, dispatch);
      chains.noteBegun(topicOf(item.parse(raw)), chain);
      const settlement = await performItem(queue, context, dispatch);
      if (settings?.logging) await logToBench(settlement, context, dispatch);
      return settlement;
    },

    settled({ data }, { outcome }) {
      if (data.dryRun) return void rehearsed.add(data.delivery);
      queue.finish(data.delivery, outcome === 'done');
      chains.noteEnded(topicOf(item.parse(data.raw)), data.chain);
    },

    async parked({ data }, _reason, write) {
      const parked = item.parse(data.raw);
      if (!needsAnswer(parked) || data.dryRun) return;
      const stopped = failedAnswer('The agent has stopped trying this item.');
      // The bench sends a failed item again, which must not reset its count.
      chains.noteBegun(topicOf(parked), data.chain);
      await write('failed', answerWrite(parked.id, stopped));
      chains.noteEnded(topicOf(parked), data.chain);
    },
  };
}
