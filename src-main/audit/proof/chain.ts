import type { ChainFault, ChainHead, Verification } from '../../../src-shared/audit.ts';
import type { EventHeader } from '../../../src-shared/events/index.ts';
import { type JsonObject, object, parseJson } from '../../../src-shared/json.ts';
import { CHAIN_START, hashHeader, hashPayload } from '../../runtime/event-hash.ts';

/** An event with its payload as the very text that was hashed. An export may leave that out. */
export interface Link extends EventHeader {
  hash: string;
  salt?: string;
  payload?: string;
}

export type StoredLink = Required<Link>;

/** A journal as it stood at one moment. */
export interface StoredChain {
  /** The highest sequence ever given out, whether or not that event is still there. */
  head: ChainHead;
  /** The event before the first, where this is only a span of the chain. */
  start?: ChainHead;
  links(want?: string, after?: number): Iterable<StoredLink>;
  part(hash: string): string | undefined;
  pathOfFile(sha256: string): string;
  pathOfWorkingCopy(folder: string, path: string): string;
}

export function isHash(value: unknown): value is string {
  return typeof value === 'string' && /^[0-9a-f]{64}$/.test(value);
}

export function payloadOf({ payload = '' }: Link): JsonObject {
  return object(parseJson(payload));
}

/** The hashes of the prompt parts that an event names. */
export function partsOf(link: Link): string[] {
  if (link.kind !== 'model.request') return [];
  const { system, tools, parts, messages } = payloadOf(link);
  return [system, tools, parts, messages].flat().filter(isHash);
}

/** The hash of the file that an event says was kept: a run's own, or one that the person sent. */
export function fileOf(link: Link): string | undefined {
  if (link.kind !== 'artifact.stored' && link.kind !== 'deal.file') return undefined;
  const { sha256, from } = payloadOf(link);
  return isHash(sha256) && from !== 'agent' ? sha256 : undefined;
}

/** What is wrong with a prompt part or a file that event `seq` names. */
export function contentFault(
  subject: 'prompt_part' | 'artifact',
  problem: 'changed' | 'missing',
  seq: number,
  name: string,
): ChainFault {
  const what = subject === 'artifact' ? 'The file' : 'The prompt part';
  const state = problem === 'missing' ? 'is missing' : 'was changed: it no longer matches its hash';
  return { problem, subject, seq, message: `${what} ${name}, recorded by event ${seq}, ${state}.` };
}

function eventFault(problem: ChainFault['problem'], seq: number, state: string): ChainFault {
  return { problem, subject: 'event', seq, message: `Event ${seq} ${state}.` };
}

/** Salt and payload are hashed end to end, so text that was moved into the salt must not pass. */
function holdsItsPayload({ salt = '', payload, payload_hash }: Link): boolean {
  if (payload === undefined) return true;
  return /^[0-9a-f]{32}$/.test(salt) && hashPayload(salt, payload) === payload_hash;
}

/** Follows a chain link by link, in flat memory, and keeps the first fault. */
export class ChainCheck {
  readonly #start: ChainHead;
  #head: ChainHead;
  #fault: ChainFault | undefined;
  /** True while the event that should have come next may yet turn up in a later place. */
  #searching = false;
  readonly #marks: Verification['marks'] = {};

  constructor(start: ChainHead = { seq: 0, hash: CHAIN_START }) {
    this.#start = this.#head = start;
  }

  /** True once no further link can change the verdict. */
  get isSettled(): boolean {
    return this.#fault !== undefined && !this.#searching;
  }

  /** False from the first fault on. */
  add(link: Link): boolean {
    this.#fault ??= this.#faultOf(link);
    if (this.#fault) {
      if (this.#searching) this.#lookForStray(link);
      return false;
    }
    this.#head = { seq: link.seq, hash: link.hash };
    return true;
  }

  countMarks({ marks }: Link): void {
    for (const mark of marks) this.#marks[mark] = (this.#marks[mark] ?? 0) + 1;
  }

  /** For a fault in what an event names. The earliest fault stands. */
  fail(fault: ChainFault): void {
    if (this.#fault && this.#fault.seq <= fault.seq) return;
    this.#fault = fault;
    this.#searching = false;
  }

  /** The verdict, given where the chain is meant to end. */
  finish(end: ChainHead): Pick<Verification, 'ok' | 'fault' | 'events' | 'head' | 'marks'> {
    const head = this.#head;
    if (head.seq < end.seq)
      this.#fault ??= eventFault(
        'missing',
        head.seq + 1,
        `is missing: the chain should run to ${end.seq}`,
      );
    else if (head.seq !== end.seq || head.hash !== end.hash)
      this.#fault ??= eventFault('changed', head.seq, 'is not the chain head that was stated');
    const fault = this.#fault ?? null;
    return {
      ok: fault === null,
      fault,
      events: head.seq - this.#start.seq,
      head,
      marks: this.#marks,
    };
  }

  #faultOf(link: Link): ChainFault | undefined {
    const seq = this.#head.seq + 1;
    if (link.seq !== seq || hashHeader(link) !== link.hash) {
      this.#searching = true;
      if (link.seq > seq) return eventFault('missing', seq, 'is missing');
      if (link.seq < seq)
        return eventFault(
          'out_of_order',
          seq,
          `is out of order: event ${link.seq} stands in its place`,
        );
      return eventFault('changed', seq, 'was changed: its header no longer matches its hash');
    }
    if (link.prev_hash !== this.#head.hash)
      return eventFault(
        'changed',
        Math.max(1, seq - 1),
        'was changed: it no longer links to its neighbour',
      );
    if (!holdsItsPayload(link))
      return eventFault('changed', seq, 'was changed: its content no longer matches its hash');
    return undefined;
  }

  #lookForStray(link: Link): void {
    const seq = this.#head.seq + 1;
    if (link.prev_hash !== this.#head.hash || hashHeader({ ...link, seq }) !== link.hash) return;
    const place = link.seq === seq ? 'further down' : `in place ${link.seq}`;
    this.#fault = eventFault('out_of_order', seq, `is out of order: it now stands ${place}`);
    this.#searching = false;
  }
}
