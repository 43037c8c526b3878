import { createHash, type Hash } from 'node:crypto';
import type { ProvenDeal, Verification } from '../../../src-shared/audit.ts';
import { InputError } from '../../../src-shared/failure.ts';
import { object, parseJson } from '../../../src-shared/json.ts';
import { readJsonLines } from '../files/json-lines.ts';
import { damaged, type Input, LONGEST_LINE, readLines } from '../files/lines.ts';
import { ChainCheck, contentFault, fileOf, partsOf } from './chain.ts';
import { isOfDeal } from './deal-report.ts';
import { manifestLine, PROOF_FORMAT, proofLine, SPAN_FORMAT } from './proof-format.ts';

/** A payload is one line, and quoting it again can make it several times its size. */
const LONGEST_PROOF_LINE = 16 * LONGEST_LINE;

/** The prompt parts, or the files, that shown events name, and what the proof holds of each. */
class Contents {
  readonly #named = new Map<string, { seq: number; found?: Hash | 'withheld' }>();

  expect(hash: string, seq: number): void {
    if (!this.#named.has(hash)) this.#named.set(hash, { seq });
  }

  /** False when no event names it. */
  add(hash: string, piece: string | undefined, encoding: 'utf8' | 'base64'): boolean {
    const named = this.#named.get(hash);
    if (!named) return false;
    if (piece === undefined) named.found ??= 'withheld';
    else {
      if (typeof named.found !== 'object') named.found = createHash('sha256');
      named.found.update(piece, encoding);
    }
    return true;
  }

  /** Reports each fault, and returns how many are sound. */
  settle(check: ChainCheck, subject: 'prompt_part' | 'artifact'): number {
    let sound = 0;
    for (const [hash, { seq, found }] of this.#named) {
      if (found === 'withheld') continue;
      if (found?.digest('hex') === hash) sound++;
      else check.fail(contentFault(subject, found ? 'changed' : 'missing', seq, hash));
    }
    return sound;
  }
}

function notAProof({ name }: Input): InputError {
  const message = `${name} is not an exported deal. Name the .proof.jsonl file, or an agent's agent.yaml or folder.`;
  return new InputError('not_a_proof', message);
}

const spanNote = (first: number, last: number): string =>
  `It holds events ${first} to ${last} of the chain. Only an export of the whole chain shows that the deal has none before or after them.`;

function factsIn({ kind, payload }: { kind: string; payload?: string }): Partial<ProvenDeal> {
  if (!/^(run\.started|deal\.(want_read|ended|receipt))$/.test(kind)) return {};
  const { agent, row, want, resolution } = object(parseJson(payload ?? ''));
  const facts = {
    agent_on_record: object(row).agent ?? object(agent).agent_name,
    title: want,
    resolution,
  };
  return Object.fromEntries(Object.entries(facts).filter(([, fact]) => typeof fact === 'string'));
}

/** Checks an exported deal by itself: it needs no agent, no settings and no network. */
export async function verifyProof(input: Input): Promise<Verification> {
  const notes: string[] = [];
  const lines = readJsonLines(
    input,
    (warning) => notes.push(warning),
    readLines(input, LONGEST_PROOF_LINE),
  );
  try {
    const first = await lines.next().catch((error: unknown) => {
      throw error instanceof InputError && error.code === 'damaged_file' ? notAProof(input) : error;
    });
    const manifest = manifestLine.safeParse(first.done ? undefined : first.value.value).data;
    if (!manifest) throw notAProof(input);
    if (manifest.format !== PROOF_FORMAT && manifest.format !== SPAN_FORMAT)
      throw new InputError(
        'newer_proof',
        `${input.name} is in format ${manifest.format}. Update Toll Harness to check it.`,
      );

    const start = manifest.format === SPAN_FORMAT ? manifest.start : undefined;
    const check = new ChainCheck(start);
    const parts = new Contents();
    const files = new Contents();
    const { want, round, agent } = manifest;
    const untold = { agent_on_record: null, title: null, resolution: null };
    const deal: ProvenDeal = { want, round, shown: 0, withheld: 0, agent, ...untold };
    let strays = 0;
    for await (const { number, value } of lines) {
      const line = proofLine.safeParse(value).data;
      if (!line) throw damaged(input, number, 'it is not an event, a prompt part or a file.');
      if (line.type === 'part') strays += Number(!parts.add(line.hash, line.text, 'utf8'));
      else if (line.type === 'file') strays += Number(!files.add(line.hash, line.base64, 'base64'));
      else if (check.add(line) && isOfDeal(line, deal)) {
        check.countMarks(line);
        Object.assign(deal, factsIn(line));
        deal[line.payload === undefined ? 'withheld' : 'shown']++;
        for (const hash of partsOf(line)) parts.expect(hash, line.seq);
        const file = fileOf(line);
        if (file) files.expect(file, line.seq);
      }
    }
    // A chain that is cut short has lost its parts too, and the cut is the cause to name.
    const isWhole = check.finish(manifest.head).ok;
    if (isWhole && deal.shown + deal.withheld === 0)
      check.fail({
        problem: 'missing',
        subject: 'event',
        seq: 0,
        message: `It holds no event of want ${deal.want}, which its first line names.`,
      });
    const sound = isWhole
      ? { parts: parts.settle(check, 'prompt_part'), artifacts: files.settle(check, 'artifact') }
      : { parts: 0, artifacts: 0 };
    if (isWhole && strays > 0)
      notes.push(
        `${strays} lines hold a prompt part or a file that no event names. They prove nothing.`,
      );
    if (isWhole && start) notes.push(spanNote(start.seq + 1, manifest.head.seq));
    return { ...check.finish(manifest.head), ...sound, notes, deal };
  } finally {
    await lines.return(undefined);
  }
}
