import type { JsonObject } from '../../../src-shared/json.ts';
import type { WantRound } from '../../../src-shared/market.ts';
import type { NewNotice } from '../../../src-shared/notice.ts';
import type { Dispatch, Settlement, SourceContext, Work } from '../work.ts';
import { number, oneLine, text } from '../../bench/wire.ts';

/** One row of the attention list. */
export interface Entry {
  kind: string;
  want: string | undefined;
  proposal: string | undefined;
  deal: string | undefined;
  step: string | undefined;
  raw: JsonObject;
}

/** What an entry asks of the agent now. Empty when the next move is someone else's. */
export interface Finding<Data = unknown> {
  work?: Omit<Work<Data>, 'rank'>;
  notice?: NewNotice;
  invitedTo?: string;
  awaitsPayout?: boolean;
}

/** How one sort of work is carried out. */
export interface Job<Data> {
  /** Stored with each dispatch, so that one left open is resumed by the same job. */
  name: string;
  perform(context: SourceContext, dispatch: Dispatch<Data>): Promise<Settlement>;
  settled?(context: SourceContext, work: Work<Data>, settlement: Settlement): void;
  parked?(
    context: SourceContext,
    work: Work<Data>,
    reason: string,
    write: Dispatch['write'],
  ): Promise<void>;
}

/** Reads whatever it takes to judge an entry. It calls no model and writes nothing to the bench. */
export type Look<Data = unknown> = (
  context: SourceContext,
  entry: Entry,
  signal: AbortSignal,
) => Finding<Data> | Promise<Finding<Data>>;

export function toEntry(raw: JsonObject): Entry {
  return {
    kind: text(raw.kind) ?? 'unknown',
    want: text(raw.target_id),
    proposal: text(raw.proposal_id),
    deal: text(raw.deal_id),
    step: text(raw.step_id),
    raw,
  };
}

export function workKeyOf({ kind, want, proposal, deal, step }: Entry): string {
  return [kind, want, proposal, deal, step].map((part) => part ?? '').join(':');
}

/** An entry need not name its round, so the agent's own record of the deal comes first. */
export function subjectOf({ deals }: SourceContext, entry: Entry, want: string): WantRound {
  const own = [entry.deal, entry.proposal]
    .map((id) => (id ? deals.find(id) : undefined))
    .find(Boolean);
  return { want, round: own?.round ?? number(entry.raw.round) ?? deals.find(want)?.round ?? 1 };
}

/** The want's first words, for a line that the owner reads. */
export function titleOf({ deals }: SourceContext, subject: WantRound): string {
  return oneLine(deals.standing(subject)?.title ?? `want ${subject.want}`, 60);
}
