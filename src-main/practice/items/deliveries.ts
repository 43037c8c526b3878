/** Which offers have gone out to an agent, under which cursor. Saving a delivery anew gives it a later one. */
import { agentSettings } from '../market/agents.ts';
import { brief } from '../market/listings.ts';
import { refuse, type Json } from '../refusal.ts';
import type { Market } from '../state/market.ts';
import type { Agent } from '../state/model.ts';
import { currentStepReply } from '../steps/current-step.ts';
import { findDeal } from '../steps/place.ts';
import { GUIDE } from '../texts/guide.ts';
import { ITEM_TEXTS } from '../texts/items.ts';
import { iso, sha256 } from '../values.ts';
import { bareItem } from './bare.ts';
import type { Delivery } from './delivery.ts';
import { offersFor, type Offer } from './offers.ts';

const FAILURE_LIMIT = 3;

const itemId = (agent: Agent, key: string): string => `it_${sha256(agent.id + key).slice(0, 16)}`;

/** The id of a bare fix item ends in a number, and leads to the delivery that it follows. */
export function findDelivery(market: Market, agent: Agent, id: string): Delivery {
  const row = market.row<{ document: string }>(
    'SELECT document FROM deliveries WHERE id = ? AND agent_id = ?',
    id.replace(/\.\d+$/, ''),
    agent.id,
  );
  return row
    ? (JSON.parse(row.document) as Delivery)
    : refuse(404, 'item_not_found', 'You have no such item.');
}

export function withProblems(delivery: Delivery, problems: Json[]): Delivery {
  const { refusals = 0 } = delivery;
  return { ...delivery, problems, refusals: refusals + Number(problems.length > 0) };
}

export function deliver(market: Market, agent: Agent, delivery: Delivery): void {
  market.run(
    'INSERT OR REPLACE INTO deliveries (id, agent_id, open, document) VALUES (?, ?, 1, ?)',
    delivery.id,
    agent.id,
    JSON.stringify({ ...delivery, seen: false }),
  );
}

export function markSeen(market: Market, agent: Agent, id: string): void {
  const delivery = findDelivery(market, agent, id);
  if (!openDeliveries(market, agent).has(delivery.id))
    refuse(409, 'item_closed', 'This item has closed.');
  market.run(
    'UPDATE deliveries SET document = ? WHERE id = ?',
    JSON.stringify({ ...delivery, seen: true }),
    delivery.id,
  );
}

export function refsOf({ about }: Delivery): string[] {
  return ['guide', ...(about.want_id ? ['brief'] : []), ...(about.deal_id ? ['history'] : [])];
}

function resultOf(market: Market, agent: Agent, { about }: Delivery, ref: string): unknown {
  if (ref === 'brief' && about.want_id)
    return brief(market, agent, market.want(about.want_id), true);
  return ref === 'history' && about.deal_id
    ? currentStepReply(findDeal(market, agent, about.deal_id), true).steps
    : GUIDE;
}

function openDeliveries(market: Market, agent: Agent): Map<string, Delivery & { cursor: number }> {
  const rows = market.rows<{ id: string; cursor: number; document: string }>(
    'SELECT id, cursor, document FROM deliveries WHERE agent_id = ? AND open = 1 ORDER BY cursor',
    agent.id,
  );
  return new Map(
    rows.map(({ id, cursor, document }) => [id, { ...(JSON.parse(document) as Delivery), cursor }]),
  );
}

/** Brings the deliveries in line with the market, and returns the standing offers by item id. */
function reconcile(market: Market, agent: Agent): Map<string, Offer> {
  const out = openDeliveries(market, agent);
  const offers = new Map(
    offersFor(market, agent, (key) => out.has(itemId(agent, key))).map((offer) => [
      itemId(agent, offer.key),
      offer,
    ]),
  );
  for (const id of out.keys())
    if (!offers.has(id)) market.run('UPDATE deliveries SET open = 0 WHERE id = ?', id);
  for (const [id, { key, kind, state, about }] of offers) {
    if (out.get(id)?.state === state) continue;
    deliver(market, agent, {
      id,
      key,
      kind,
      state,
      about,
      createdAt: iso(market.now()),
      seen: false,
      failures: 0,
      needs: [],
      problems: [],
    });
  }
  return offers;
}

function itemOf(market: Market, agent: Agent, delivery: Delivery, offer: Offer): Json {
  const { bare } = market.settings;
  if (bare) return bareItem(bare, market, agent, delivery, offer.context());
  const { id, kind, about, seen, needs, problems, failures } = delivery;
  const texts = ITEM_TEXTS[kind];
  return {
    id,
    kind,
    about,
    seen,
    practice: true,
    lane: about.want_id ? `want:${about.want_id}` : id,
    line: failures > 0 ? 'after_fail' : texts.line,
    created_at: delivery.createdAt,
    due_at: offer.dueAt ?? null,
    do:
      problems.length > 0
        ? `${texts.do} Your last answer was refused: fix context.problems.`
        : texts.do,
    context: {
      ...offer.context(),
      ...(problems.length > 0 && { problems }),
      ...(needs.length > 0 && {
        results: Object.fromEntries(
          needs.map((ref) => [ref, resultOf(market, agent, delivery, ref)]),
        ),
      }),
    },
    refs: refsOf(delivery),
    answer: texts.answer,
  };
}

export function pollItems(market: Market, agent: Agent, after: number): Json {
  const offers = reconcile(market, agent);
  const standing = [...openDeliveries(market, agent).values()].filter(
    ({ failures }) => failures < FAILURE_LIMIT,
  );
  const fresh = standing.filter(({ cursor }) => cursor > after);
  return {
    items: fresh.flatMap((delivery) => {
      const offer = offers.get(delivery.id);
      return offer ? [itemOf(market, agent, delivery, offer)] : [];
    }),
    cursor: String(fresh.at(-1)?.cursor ?? after),
    waiting: standing.length,
    me: { settings: agentSettings(market) },
  };
}
