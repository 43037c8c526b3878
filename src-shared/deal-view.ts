// A deal as its owner sees it: a fold over its `deal.*` events.
import type { DealEvents } from './events/deal.ts';
import type { JournalEvent } from './events/index.ts';
import { oneLine } from './format.ts';
import type { WantRound } from './market.ts';

export type DealEvent<Kind extends keyof DealEvents = keyof DealEvents> = JournalEvent<Kind>;

export const DEAL_EVENT_KINDS = Object.keys({
  'deal.want_read': 0,
  'deal.proposed': 0,
  'deal.bid_answered': 0,
  'deal.passed': 0,
  'deal.withdrawn': 0,
  'deal.selected': 0,
  'deal.lost': 0,
  'deal.closed': 0,
  'deal.reopened': 0,
  'deal.plan_filed': 0,
  'deal.signed': 0,
  'deal.step_opened': 0,
  'deal.answered': 0,
  'deal.message': 0,
  'deal.checked_in': 0,
  'deal.file': 0,
  'deal.act': 0,
  'deal.outside_reply': 0,
  'deal.waiting': 0,
  'deal.handed_in': 0,
  'deal.sent_back': 0,
  'deal.step_approved': 0,
  'deal.ended': 0,
  'deal.receipt': 0,
} satisfies Record<keyof DealEvents, 0>) as (keyof DealEvents)[];

const GROUP_OF = {
  read: 'no-deal',
  passed: 'no-deal',
  withdrawn: 'no-deal',
  lost: 'no-deal',
  closed: 'no-deal',
  bidding: 'open',
  'bid-held': 'open',
  answered: 'open',
  proposed: 'open',
  planning: 'open',
  'plan-review': 'open',
  working: 'open',
  'in-review': 'open',
  'with-person': 'open',
  waiting: 'open',
  delivered: 'ended',
  failed: 'ended',
  unconfirmed: 'ended',
} as const;

export type DealPhase = keyof typeof GROUP_OF;
export type DealGroup = (typeof GROUP_OF)[DealPhase];

export function groupOf(phase: DealPhase): DealGroup {
  return GROUP_OF[phase];
}

/** Small enough to keep in memory for every deal. */
export interface DealSummary {
  want: string;
  round: number | null;
  title: string;
  phase: DealPhase;
  askCents: number | null;
  earnedCents: number;
  /** ISO times. */
  deadline: string | null;
  endedAt: string | null;
  updatedAt: string;
  /** The open step's number, or 0 before the first and where the bench numbers none. */
  step: number;
  stepCount: number;
}

export interface DealStep {
  number: number;
  title: string;
  handsOver: string;
  state: 'upcoming' | 'open' | 'done' | 'unfinished' | 'unknown';
  events: DealEvent[];
}

export interface DealView extends DealSummary {
  read?: DealEvents['deal.want_read'];
  proposal?: DealEvents['deal.proposed'];
  /** The answer to a request for a proposal, where its shape is not one that we know. */
  bid?: DealEvents['deal.bid_answered'];
  answers: { question: string; answer: string }[];
  plan?: DealEvents['deal.plan_filed'];
  steps: DealStep[];
  /** Each time that the bench asked for work and named no step. */
  asked: DealStep[];
  thread: DealEvent<'deal.message'>[];
  files: DealEvent<'deal.file'>[];
  receipt?: DealEvents['deal.receipt'];
  /** Why it ended without a delivery. */
  reason?: string;
}

const PHASE_AFTER: Partial<Record<keyof DealEvents, DealPhase>> = {
  'deal.bid_answered': 'answered',
  'deal.proposed': 'proposed',
  'deal.passed': 'passed',
  'deal.withdrawn': 'withdrawn',
  'deal.lost': 'lost',
  'deal.selected': 'planning',
  'deal.plan_filed': 'plan-review',
  'deal.signed': 'working',
  'deal.step_opened': 'working',
  'deal.checked_in': 'working',
  'deal.sent_back': 'working',
  'deal.step_approved': 'working',
  'deal.waiting': 'waiting',
  'deal.handed_in': 'in-review',
};

const PHASE_OF_STAGE = { proposed: 'proposed', selected: 'planning', signed: 'working' } as const;

const LONGEST_TITLE = 200;

export function isSigned({ phase }: DealSummary): boolean {
  return (
    ['working', 'in-review', 'with-person', 'waiting'].includes(phase) || groupOf(phase) === 'ended'
  );
}

const untitled = (noun: string, id: string): string => `${noun} ${oneLine(id, 12)}`;

function ended(deal: DealSummary, resolution: unknown, time: string): Partial<DealSummary> {
  const delivered = resolution === 'delivered';
  return {
    phase: delivered ? 'delivered' : 'failed',
    endedAt: deal.endedAt ?? time,
    earnedCents: delivered ? deal.earnedCents || (deal.askCents ?? 0) : 0,
  };
}

/** The public row knows what the person really paid; a blank there is not a zero. */
function paidCents(paid: unknown): number | undefined {
  const usd = typeof paid === 'string' && paid.trim() ? Number(paid) : paid;
  return typeof usd === 'number' && Number.isFinite(usd) ? Math.round(usd * 100) : undefined;
}

function changeBy(event: DealEvent, deal: DealSummary): Partial<DealSummary> {
  switch (event.kind) {
    case 'deal.want_read':
      return { title: oneLine(event.payload.want, LONGEST_TITLE) || deal.title };
    case 'deal.proposed':
      return { askCents: event.payload.ask_cents };
    case 'deal.plan_filed':
      return { stepCount: event.payload.steps.length };
    case 'deal.signed': {
      const { deadline, deal_id } = event.payload;
      const isUnderOwnId = deal.title === untitled('Want', deal_id) && deal.want === deal_id;
      return { deadline, ...(isUnderOwnId && { title: untitled('Deal', deal_id) }) };
    }
    case 'deal.closed':
      return { phase: isSigned(deal) ? 'unconfirmed' : 'closed' };
    case 'deal.reopened':
      return { phase: PHASE_OF_STAGE[event.payload.stage] };
    case 'deal.step_opened': {
      if (event.payload.unnumbered) return {};
      const step = Math.max(deal.step, event.payload.number);
      const isWithPerson = event.payload.persons && !deal.endedAt;
      return {
        step,
        stepCount: Math.max(deal.stepCount, step),
        ...(isWithPerson && { phase: 'with-person' }),
      };
    }
    case 'deal.ended':
      return deal.endedAt ? {} : ended(deal, event.payload.resolution, event.time);
    case 'deal.receipt': {
      const { resolution, C_usd: paid } = event.payload.row;
      const end = resolution ? ended(deal, resolution, event.time) : {};
      return { ...end, earnedCents: paidCents(paid) ?? end.earnedCents ?? deal.earnedCents };
    }
    default:
      return {};
  }
}

export function summaryAfter(event: DealEvent, before?: DealSummary): DealSummary {
  const deal: DealSummary = before ?? {
    want: event.want ?? '',
    round: event.round,
    title: untitled('Want', event.want ?? ''),
    phase: 'read',
    askCents: null,
    earnedCents: 0,
    deadline: null,
    endedAt: null,
    updatedAt: event.time,
    step: 0,
    stepCount: 0,
  };
  // A milestone can be noticed late, and must neither reopen a deal nor send it back to its start.
  const isBid = event.kind === 'deal.proposed' || event.kind === 'deal.bid_answered';
  const isLate =
    deal.endedAt || (isBid && groupOf(deal.phase) === 'open' && deal.phase !== 'answered');
  const phase = isLate ? deal.phase : (PHASE_AFTER[event.kind] ?? deal.phase);
  return { ...deal, phase, updatedAt: event.time, ...changeBy(event, deal) };
}

/** No milestone says that a bid is being written, or has stopped half way: only the worker's open work does. */
export function withOpenBid<Deal extends DealSummary>(
  deal: Deal,
  openBids: readonly (WantRound & { running: boolean })[],
): Deal {
  const bid = openBids.find(({ want, round }) => want === deal.want && round === deal.round);
  if (deal.phase !== 'read' || !bid) return deal;
  return { ...deal, phase: bid.running ? 'bidding' : 'bid-held' };
}

function stepState(number: number, deal: DealSummary, events: DealEvent[]): DealStep['state'] {
  const approved = events.some((event) => event.kind === 'deal.step_approved');
  if (approved || number < deal.step || deal.phase === 'delivered') return 'done';
  if (number > deal.step) return 'upcoming';
  if (deal.phase === 'unconfirmed') return 'unknown';
  return groupOf(deal.phase) === 'open' ? 'open' : 'unfinished';
}

function stepsOf(events: DealEvent[], deal: DealSummary, plan: DealView['plan']): DealStep[] {
  const every = events.filter((event) => event.kind === 'deal.step_opened');
  const opened = every.filter(({ payload }) => !payload.unnumbered);
  const isUntold = opened.length < every.length && deal.phase !== 'delivered';
  const planned = plan?.steps.map((_step, index) => index + 1) ?? [];
  const numbers = new Set([...planned, ...opened.map((event) => event.payload.number)]);
  return [...numbers]
    .sort((a, b) => a - b)
    .map((number) => {
      const openings = opened
        .map(({ payload }) => payload)
        .filter((step) => step.number === number);
      const own = events.filter(
        ({ payload }) =>
          'step_id' in payload && openings.some((step) => step.step_id === payload.step_id),
      );
      const promised = plan?.steps[number - 1];
      return {
        number,
        title: openings.at(-1)?.title || (promised?.title ?? `Step ${number}`),
        handsOver: promised?.hands_over ?? '',
        state: isUntold ? 'unknown' : stepState(number, deal, own),
        events: own,
      };
    });
}

function askedOf(events: DealEvent[], { phase }: DealSummary): DealStep[] {
  const asked = events.flatMap((event) =>
    event.kind === 'deal.step_opened' && event.payload.unnumbered ? event.payload : [],
  );
  return asked.map(({ step_id, title }, index) => ({
    number: index + 1,
    title,
    handsOver: '',
    state: index === asked.length - 1 && phase === 'working' ? 'open' : 'unknown',
    events: events.filter(({ payload }) => 'step_id' in payload && payload.step_id === step_id),
  }));
}

function answersIn(event: DealEvent): DealView['answers'] {
  if (event.kind === 'deal.answered') return [event.payload];
  return event.kind === 'deal.selected' ? (event.payload.answers ?? []) : [];
}

/** All that was said, with each of the person's answers once, under its question. */
function threadOf(events: DealEvent[]): DealView['thread'] {
  const told = new Set<string>();
  return events.flatMap((event) => {
    if (event.kind === 'deal.message') return event;
    return answersIn(event).flatMap(({ question, answer }) => {
      const text = `> ${oneLine(question, LONGEST_TITLE)}\n\n${answer}`;
      if (told.has(text)) return [];
      told.add(text);
      return { ...event, kind: 'deal.message', payload: { step_id: null, who: 'person', text } };
    });
  });
}

/** The whole deal from its events, oldest first. Undefined if there are none. */
export function dealView(events: DealEvent[]): DealView | undefined {
  let summary: DealSummary | undefined;
  for (const event of events) summary = summaryAfter(event, summary);
  if (!summary) return undefined;

  const last = <Kind extends keyof DealEvents>(kind: Kind): DealEvents[Kind] | undefined =>
    events.findLast((event) => event.kind === kind)?.payload as DealEvents[Kind] | undefined;
  const plan = last('deal.plan_filed');
  return {
    ...summary,
    read: last('deal.want_read'),
    proposal: last('deal.proposed'),
    bid: last('deal.bid_answered'),
    answers: last('deal.selected')?.answers ?? [],
    plan,
    steps: stepsOf(events, summary, plan),
    asked: askedOf(events, summary),
    thread: threadOf(events),
    files: events.filter((event) => event.kind === 'deal.file'),
    receipt: last('deal.receipt'),
    reason:
      summary.phase === 'failed'
        ? last('deal.ended')?.resolution
        : (
            last('deal.withdrawn') ??
            last('deal.lost') ??
            last('deal.passed') ??
            last('deal.closed')
          )?.reason,
  };
}
