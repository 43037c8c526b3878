import { createReadStream, existsSync } from 'node:fs';
import type { ChainHead } from '../../../src-shared/audit.ts';
import { fileOf, partsOf, type StoredChain, type StoredLink } from './chain.ts';
import { type DealRequest, isOfDeal } from './deal-report.ts';
import { withheldFromEvent, withheldFromText } from './privacy.ts';
import { PROOF_FORMAT, PROOF_TYPE, SPAN_FORMAT } from './proof-format.ts';

const PIECE_BYTES = 768 * 1024;

async function* fileLines(hash: string, path: string): AsyncGenerator<string> {
  // A file that is gone gets no line, which is how the check comes to name it.
  if (!existsSync(path)) return;
  yield JSON.stringify({ type: 'file', hash, base64: '' });
  for await (const piece of createReadStream(path, { highWaterMark: PIECE_BYTES }))
    yield JSON.stringify({ type: 'file', hash, base64: (piece as Buffer).toString('base64') });
}

/** The part of a chain that runs from a deal's first event to its last. */
export function spanOf(chain: StoredChain, deal: DealRequest): StoredChain {
  let start: ChainHead | undefined;
  let { head } = chain;
  for (const link of chain.links(deal.want)) {
    if (!isOfDeal(link, deal)) continue;
    start ??= { seq: link.seq - 1, hash: link.prev_hash };
    head = { seq: link.seq, hash: link.hash };
  }
  function* links(want?: string): Generator<StoredLink> {
    for (const link of chain.links(want, start?.seq)) {
      if (link.seq > head.seq) return;
      yield link;
    }
  }
  return { ...chain, start, head, links };
}

/**
 * The lines of a deal's proof file: the chain as headers, the payloads of the deal that may
 * be shown, and then the prompt parts and files that those name.
 */
export async function* proofLines(
  chain: StoredChain,
  request: DealRequest,
): AsyncGenerator<string> {
  const { agent, want, round, disclosure, exportedAt } = request;
  const parts = new Set<string>();
  const files = new Set<string>();
  yield JSON.stringify({
    type: PROOF_TYPE,
    format: chain.start ? SPAN_FORMAT : PROOF_FORMAT,
    agent,
    want,
    round,
    exported_at: exportedAt,
    included: disclosure,
    start: chain.start,
    head: chain.head,
  });
  for (const link of chain.links()) {
    const { salt, payload, ...header } = link;
    if (!isOfDeal(link, request) || withheldFromEvent(link, disclosure).length > 0) {
      // The salt stays behind too, or a short payload could be guessed from its hash.
      yield JSON.stringify({ type: 'event', ...header });
      continue;
    }
    yield JSON.stringify({ type: 'event', ...header, salt, payload });
    for (const hash of partsOf(link)) parts.add(hash);
    const file = fileOf(link);
    if (file) files.add(file);
  }
  for (const hash of parts) {
    const text = chain.part(hash);
    if (text === undefined) continue;
    const isShown = withheldFromText(text, disclosure).length === 0;
    yield JSON.stringify({ type: 'part', hash, text: isShown ? text : undefined });
  }
  for (const hash of files) yield* fileLines(hash, chain.pathOfFile(hash));
}
