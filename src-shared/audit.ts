import { oneLine } from './format.ts';
import type { EventMark } from './events/index.ts';

/** The first thing that is wrong with a chain. */
export interface ChainFault {
  problem: 'changed' | 'missing' | 'out_of_order';
  subject: 'event' | 'prompt_part' | 'artifact';
  /** The event, or the event that names the part or the file. */
  seq: number;
  message: string;
}

export interface ChainHead {
  seq: number;
  hash: string;
}

/** The counts and the head cover what was found sound, up to any fault. */
export interface Verification {
  ok: boolean;
  fault: ChainFault | null;
  events: number;
  parts: number;
  artifacts: number;
  head: ChainHead;
  /** How many events carry each mark. In an export, only the deal's are counted. */
  marks: Partial<Record<EventMark, number>>;
  /** Worth knowing, but no fault of the chain. */
  notes: string[];
  /** Present for an exported deal. */
  deal?: ProvenDeal;
}

export interface ProvenDeal {
  want: string;
  round: number | null;
  shown: number;
  withheld: number;
  /** As the file's first line gives it, which no hash covers. */
  agent: string;
  /** These come from hashed events, and are null where none that is shown tells. */
  agent_on_record: string | null;
  title: string | null;
  resolution: string | null;
}

/** Whose deal a sound proof shows and how it ended, then what its hashes do not cover. */
export function verdictOn({
  agent,
  agent_on_record: proven,
  title,
  want,
  resolution,
  withheld,
}: ProvenDeal): [verdict: string, uncovered: string] {
  const name = oneLine(proven ?? agent, 60);
  const deal = title ? `“${oneLine(title, 100)}”` : `on want ${oneLine(want, 40)}`;
  const ending =
    resolution === 'delivered' ? 'was delivered' : `ended as ${oneLine(resolution ?? '', 40)}`;
  const uncovered = [
    proven === null && 'the agent’s name',
    proven !== null &&
      proven !== agent &&
      `the other name in the file’s first line, ${oneLine(agent, 60)}`,
    'the date of the export',
    withheld > 0 && 'what the withheld events say',
    'the report beside this file',
  ].filter(Boolean);
  return [
    `${name}’s deal ${deal} ${resolution ? ending : 'has no ending on this record'}.`,
    `The hashes do not cover ${uncovered.join(', ')}, or who made the record.`,
  ];
}

export const PRIVATE_MATTERS = ['words', 'contacts', 'files'] as const;
export type PrivateMatter = (typeof PRIVATE_MATTERS)[number];

/** What of the person's the owner has chosen to hand over. */
export type Disclosure = Record<PrivateMatter, boolean>;

export const MARK_MEANINGS: Record<EventMark, string> = {
  practice: 'made on the Practice Bench, not the real one',
  scripted: 'answered by a script, not a model',
  imported: 'copied from another harness, and chained only from the day of the import',
};

export interface ReportLine {
  seq: number;
  time: string;
  kind: string;
  text: string;
  marks: EventMark[];
  /** What the owner would have to tick for this event's content to be included. */
  withheld: PrivateMatter[];
}

export interface ReportFile {
  sha256: string;
  size: number | null;
  /** Null while files are withheld. */
  name: string | null;
}

/** One deal as an export shows it. Nothing withheld is in here. */
export interface DealReport {
  agent: string;
  want: string;
  round: number | null;
  /** The person's words, unless withheld. */
  title: string | null;
  exportedAt: string;
  disclosure: Disclosure;
  marks: EventMark[];
  lines: ReportLine[];
  /** Events of the deal that have no line, in a very long one. */
  linesLeftOut: number;
  shown: number;
  withheld: number;
  cost: {
    calls: number;
    unpricedCalls: number;
    tokens: number;
    usd: number;
    estimated: boolean;
    guessedUsd?: number;
  };
  files: ReportFile[];
  contacts: string[];
  receipt: { row: Record<string, unknown>; url: string | null } | null;
  head: ChainHead;
}

export interface DealExport {
  report: string;
  proof: string;
  verification: Verification;
}

export type CsvTable = 'deals' | 'spend';
