import { z } from 'zod';
import { messageOf, suspends } from '../../../../src-shared/failure.ts';
import type { JsonObject } from '../../../../src-shared/json.ts';
import { readBench } from '../../../bench/bench.ts';
import { fingerprint } from '../../fingerprint.ts';
import { type ScanRequest, type SourceContext, wantKey, wantLane, type Work } from '../../work.ts';
import { allowsTool } from '../allowance.ts';
import { toolSwitchedOff } from '../notices.ts';
import { OPEN_WANTS_PATH } from '../paths.ts';
import { briefRequest, isFaultOfOnePath } from '../reading.ts';
import { number, oneLine } from '../../../bench/wire.ts';
import type { BidTask } from './job.ts';
import {
  inScanOrder,
  isLiveBid,
  openBrief,
  type OpenWant,
  readOpenWants,
  stateOfWant,
} from './open-wants.ts';

const BRIEFS_PER_SCAN = 10;
/** The wants that recent scans found not open. They go last, and are never marked reviewed. */
const PASSED_OVER_KEY = 'attention.passed-over';
const TOOLS_NOTICE_KEY = 'attention.cannot-bid';
/** An agent that may not file all of these would win a deal and then be unable to finish it. */
const NEEDED_TO_BID = ['submit_proposal', 'submit_informed_plan', 'file_outcome'];

const openList = z.object({ targets: z.array(z.unknown()) });

/** Finds the next want to bid on. */
export class Scanner {
  readonly #context: SourceContext;
  /** A dry run leaves no mark on the record, so it remembers for itself. */
  readonly #rehearsed = new Set<string>();

  constructor(context: SourceContext) {
    this.#context = context;
  }

  async scan(request: ScanRequest): Promise<Work<BidTask> | undefined> {
    if (!this.#mayFile()) return undefined;
    const { bench, store, fleet, dryRun } = this.#context;
    const { signal } = request;
    const { targets } = await readBench(bench, { path: OPEN_WANTS_PATH, signal }, openList);
    const unseen = readOpenWants(targets).filter(
      (want) => this.#isUnseen(want) && !request.isSetAside(this.#identityOf(want)),
    );
    const passedOver = new Set(store.state.get<string[]>(PASSED_OVER_KEY));
    const invited = new Set(request.invited);
    const waitsItsTurn = (want: OpenWant): boolean =>
      passedOver.has(wantKey(want)) && !invited.has(want.want);
    const ordered = inScanOrder(unseen, invited);
    const ahead = ordered.filter((want) => !waitsItsTurn(want));
    const behind = [...passedOver].flatMap((key) =>
      ordered.filter((want) => wantKey(want) === key && waitsItsTurn(want)),
    );

    const rotation = new Set(behind.map(wantKey));
    let found: Work<BidTask> | undefined;
    let briefsRead = 0;
    for (const want of [...ahead, ...behind]) {
      if (!dryRun && !(await fleet.hasRoom(want))) continue;
      const brief = await this.#readOpenBrief(want, signal);
      rotation.delete(wantKey(want));
      if (brief) found = this.#toWork(want, brief);
      else rotation.add(wantKey(want));
      if (found || ++briefsRead >= BRIEFS_PER_SCAN) break;
    }
    store.state.set(PASSED_OVER_KEY, [...rotation]);
    return found;
  }

  #mayFile(): boolean {
    const { store, config } = this.#context;
    const missing = NEEDED_TO_BID.map((name) => `toll_bench.${name}`).filter(
      (name) => !allowsTool(config(), name),
    );
    if (missing.length === 0) store.inbox.clear(TOOLS_NOTICE_KEY);
    else
      store.inbox.raise({
        key: TOOLS_NOTICE_KEY,
        ...toolSwitchedOff('Bidding', missing.join(', ')),
        kind: 'tool',
      });
    return missing.length === 0;
  }

  #isUnseen(want: OpenWant): boolean {
    const { reviewed, config } = this.#context;
    const isCrowded =
      (number(want.row.open_bid_count) ?? 0) >= (config().fleet.open_bid_limit ?? Infinity);
    const isHandled = reviewed.has(want) || this.#rehearsed.has(wantKey(want));
    return !isHandled && !isCrowded && !isLiveBid(want.row.your_bid);
  }

  /** The list can be stale, and a want that is not open now may open later in the same round. */
  async #readOpenBrief(want: OpenWant, signal: AbortSignal): Promise<JsonObject | undefined> {
    try {
      const reply = await this.#context.bench.request(briefRequest(want.want, signal));
      const brief = reply.ok ? openBrief(reply.body) : undefined;
      return brief && !isLiveBid(brief.your_bid) ? brief : undefined;
    } catch (error) {
      signal.throwIfAborted();
      if (suspends(error) && !isFaultOfOnePath(error)) throw error;
      this.#context.log(`Passed over want ${want.want}: ${messageOf(error)}`);
      return undefined;
    }
  }

  #identityOf(want: OpenWant): Pick<Work, 'key' | 'state'> {
    // A dry run must not use up the tries of the real bid.
    const kind = this.#context.dryRun ? 'dry-run-bid' : 'bid';
    return { key: `${kind}:${wantKey(want)}`, state: fingerprint(stateOfWant(want)) };
  }

  #toWork(want: OpenWant, brief: JsonObject): Work<BidTask> {
    const { dryRun } = this.#context;
    if (dryRun) this.#rehearsed.add(wantKey(want));
    return {
      ...this.#identityOf(want),
      lane: wantLane(want.want),
      rank: 8,
      summary: `Bid on ${oneLine(want.words, 60)}`,
      want: want.want,
      round: want.round,
      data: { job: 'bid', want, brief, dryRun },
    };
  }
}
