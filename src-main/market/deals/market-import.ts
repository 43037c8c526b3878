import type { JsonObject } from '../../../src-shared/json.ts';
import type { WantRound } from '../../../src-shared/market.ts';
import { enqueueWrite } from '../../bench/outbox.ts';
import { fingerprint } from '../fingerprint.ts';
import { answerWrite, packAnswer } from '../items/answers.ts';
import { ITEM_ID } from '../items/envelope.ts';
import { ItemQueue } from '../items/queue.ts';
import { type ImportedTries, LoopGuard } from '../dispatch/loop-guard.ts';
import { ReviewedWants } from './reviewed-wants.ts';
import type { AgentCore } from '../../core/agent-core.ts';

export interface MarketImport {
  reviewed?: readonly WantRound[];
  loopGuard?: readonly ImportedTries[];
  itemCursor?: { after: string | null; done: string[] };
  unsentAnswers?: readonly { itemId: string; key?: string; body: JsonObject }[];
}

/** How many of each were new. */
export type MarketImportCounts = Record<keyof MarketImport, number>;

/** Imports the Python harness's market state. Repeating it changes nothing. */
export async function importMarketState(
  { store, clock }: Pick<AgentCore, 'store' | 'clock'>,
  { reviewed = [], loopGuard = [], itemCursor, unsentAnswers = [] }: MarketImport,
): Promise<MarketImportCounts> {
  const writes = await Promise.all(
    unsentAnswers
      .filter(({ itemId }) => ITEM_ID.test(itemId))
      .map(async ({ itemId, key, body }) => ({
        ...answerWrite(itemId, await packAnswer(body, store.artifacts), key),
        origin: `imported:${itemId}:${key ?? fingerprint(body)}`,
        lane: `item:${itemId}`,
      })),
  );
  const wants = new ReviewedWants(store.database);
  const guard = new LoopGuard(store.database, clock);
  const queue = new ItemQueue(store);
  const takeOver = (): MarketImportCounts => ({
    reviewed: reviewed.filter((want) => wants.add(want)).length,
    loopGuard: loopGuard.filter((tries) => guard.adopt(tries)).length,
    itemCursor: Number(
      itemCursor !== undefined && queue.adoptCursor(itemCursor.after, itemCursor.done),
    ),
    unsentAnswers: writes.filter((write) => enqueueWrite(store, write)).length,
  });
  return store.database.transaction(takeOver, { durable: true });
}
