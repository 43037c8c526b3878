import { createReadStream, existsSync } from 'node:fs';
import { fileOf, partsOf, type StoredChain } from './chain.ts';
import { type DealRequest, isOfDeal } from './deal-report.ts';
import { withheldFromEvent, withheldFromText } from './privacy.ts';
import { PROOF_FORMAT, PROOF_TYPE } from './proof-format.ts';

const PIECE_BYTES = 768 * 1024;

async function* fileLines(hash: string, path: string): AsyncGenerator<string> {
  // A file that is gone gets no line, which is how the check comes to name it.
  if (!existsSync(path)) return;
  yield JSON.stringify({ type: 'file', hash, base64: '' });
  for await (const piece of createReadStream(path, { highWaterMark: PIECE_BYTES }))
    yield JSON.stringify({ type: 'file', hash, base64: (piece as Buffer).toString('base64') });
}

/**
 * The lines of a deal's proof file: the whole chain as headers, the payloads of the deal that may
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
    format: PROOF_FORMAT,
    agent,
    want,
    round,
    exported_at: exportedAt,
    included: disclosure,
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
