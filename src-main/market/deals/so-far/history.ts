import type { JournalEvent } from '../../../../src-shared/events/index.ts';
import { type JsonObject, object, rows } from '../../../../src-shared/json.ts';
import type { WantRound } from '../../../../src-shared/market.ts';
import { isEmpty, omit, withoutEmpty } from '../../../bench/wire.ts';
import type { Storage } from '../../../runtime/storage.ts';
import { localMinute } from '../../../system/clock.ts';
import { SHOWN_ELSEWHERE } from '../../prompts/deal-so-far.ts';
import type { DealFolder } from './deal-folder.ts';
import { type Entry, mapTexts } from './overflow.ts';
import { isDistinct, type Shown, textsIn } from './shown.ts';

/** A new kind of entry needs its event here and a case in `Reader.milestone`. */
const KINDS = [
  'item.received',
  'bench.write',
  'bench.reply',
  'deal.proposed',
  'deal.plan_filed',
  'deal.step_opened',
  'deal.message',
  'deal.file',
  'deal.act',
  'deal.outside_reply',
  'deal.waiting',
  'deal.handed_in',
  'deal.sent_back',
  'deal.step_approved',
] as const;

type Event<Kind extends (typeof KINDS)[number] = (typeof KINDS)[number]> = JournalEvent<Kind>;

/** The writes whose content no milestone is sure to hold. */
const TOLD_WRITES: Partial<Record<string, string>> = {
  answer_item: 'you_answered',
  propose_act: 'you_proposed_act',
  file_outside_evidence: 'you_filed_evidence',
};

/** On a bare item line, these items and their answers are all there is of the deal's terms. */
const TERMS_ITEMS = ['proposal_request', 'plan_request', 'plan_fix', 'sign_deal'];

/** What became of a hand-in, by the next of these on its step. */
const VERDICTS: Partial<Record<string, string>> = {
  'deal.sent_back': 'sent back',
  'deal.step_approved': 'approved',
  'deal.handed_in': 'followed by another',
};

const NOT_THE_WORK = ['note', 'step_ref', 'files', 'action', 'status'];

/** True for a milestone that holds what its dispatch answered. */
function tellsAnswer(event: Event): boolean {
  if (event.kind === 'deal.proposed') return event.payload.pitch !== '';
  if (event.kind === 'deal.plan_filed') return event.payload.steps.length > 0;
  return event.kind === 'deal.message'
    ? event.payload.who === 'agent'
    : event.kind === 'deal.handed_in';
}

/** A document's texts without the kinds and titles of its blocks, which a plain copy leaves out. */
function wordingOf(work: JsonObject): string[] {
  const blocks = rows(object(work.document).blocks).map((block) => omit(block, ['type', 'title']));
  return textsIn(blocks.length > 0 ? { ...work, document: blocks } : work);
}

/** Turns one deal's events into what the model reads of each. */
class Reader {
  readonly #events: Event[];
  readonly #byKind = new Map<string, Event[]>();
  readonly #shown: Shown;
  readonly #folder: DealFolder;
  /** The messages that the input holds. Of several with the same words, those are the newest. */
  readonly #inInput = new Set<Event>();

  constructor(events: Event[], shown: Shown, folder: DealFolder) {
    this.#events = events;
    this.#shown = shown;
    this.#folder = folder;
    const messages = Map.groupBy(this.#all('deal.message'), ({ payload }) => payload.text);
    for (const [words, same] of messages)
      for (const event of same.toReversed().slice(0, shown.times(words))) this.#inInput.add(event);
  }

  /** What the deal's milestones say. Undefined for one that adds nothing. */
  async milestone(event: Event): Promise<JsonObject | undefined> {
    const shown = this.#shown;
    switch (event.kind) {
      case 'deal.message': {
        const { who, text } = event.payload;
        if (this.#inInput.has(event)) return undefined;
        return who === 'person' ? { person_wrote: text } : { you_wrote: text };
      }
      case 'deal.outside_reply': {
        const { from, text } = event.payload;
        return shown.has(text) ? undefined : { outside_reply: withoutEmpty({ from, text }) };
      }
      case 'deal.sent_back': {
        const { reason } = event.payload;
        return shown.has(reason) ? undefined : { person_sent_it_back: reason };
      }
      case 'deal.act': {
        const { act_id, kind, state, summary, note } = event.payload;
        const last = this.#all('deal.act').findLast(({ payload }) => payload.act_id === act_id);
        if (event !== last || shown.hasTogether([act_id])) return undefined;
        return { act: withoutEmpty({ kind, summary, state, note }) };
      }
      case 'deal.waiting': {
        const { who, what } = event.payload;
        return shown.hasTogether([who, what]) ? undefined : { you_waited: { who, what } };
      }
      case 'deal.handed_in':
        return this.#handIn(event);
      default:
        return undefined;
    }
  }

  /** What an item or a write says beyond the milestones. */
  exchange(event: Event): JsonObject | undefined {
    if (event.kind === 'bench.write') return this.#write(event);
    if (event.kind !== 'item.received') return undefined;
    const { kind, id, ...content } = event.payload;
    const news = this.#shown.news(content);
    return news ? { bench_sent: { kind, ...object(news) } } : undefined;
  }

  isOfTerms({ dispatch }: Event): boolean {
    const item = this.#all('item.received').find((each) => each.dispatch === dispatch);
    return TERMS_ITEMS.includes(item?.payload.kind ?? '');
  }

  #all<Kind extends Event['kind']>(kind: Kind): Event<Kind>[] {
    const known = this.#byKind.get(kind) ?? this.#events.filter((event) => event.kind === kind);
    this.#byKind.set(kind, known);
    return known as Event<Kind>[];
  }

  #write(write: Event<'bench.write'>): JsonObject | undefined {
    const { action, write_id } = write.payload;
    const label = TOLD_WRITES[action];
    const body = object(write.payload.body);
    const reply = this.#all('bench.reply').findLast(({ payload }) => payload.write_id === write_id);
    if (!label || !reply || 'failed' in body || 'need' in body) return undefined;
    const sent = { [label]: this.#work(omit(body, ['files'])) };
    if (!reply.payload.ok) {
      // A refused answer matters only until there is another.
      const last = this.#all('bench.write').findLast(({ payload }) => payload.action === action);
      const isOpen = action === 'answer_item' && write === last;
      return isOpen ? { ...sent, bench_refused_it: reply.payload.body } : undefined;
    }
    const isTold =
      action === 'answer_item' &&
      this.#events.some((event) => event.dispatch === write.dispatch && tellsAnswer(event));
    return isTold || isEmpty(sent[label]) ? undefined : sent;
  }

  async #handIn(event: Event<'deal.handed_in'>): Promise<JsonObject | undefined> {
    const { step_id, note, outcome } = event.payload;
    const ofStep = this.#events.filter(
      ({ payload }) => 'step_id' in payload && payload.step_id === step_id,
    );
    const before = ofStep.findLast(({ kind, seq }) => kind === event.kind && seq < event.seq);
    const files = await Promise.all(
      ofStep
        .filter((each) => each.kind === 'deal.file')
        .filter(({ seq, payload }) => payload.from === 'agent' && seq > (before?.seq ?? 0))
        .filter(({ seq }) => seq < event.seq)
        .map(({ payload }) => this.#folder.locate(payload)),
    );
    const next = ofStep.find(({ kind, seq }) => seq > event.seq && kind in VERDICTS);
    const became = next && VERDICTS[next.kind];
    const work = omit(outcome, NOT_THE_WORK);
    const isShown = textsIn(work).includes(note) || this.#shown.has(note);
    const content = withoutEmpty({
      note: isShown ? undefined : note,
      work: this.#work(work),
      files:
        became === 'approved' ? files.filter((file) => !this.#shown.has(file.filename)) : files,
    });
    if (isEmpty(content)) return undefined;
    const opened = ofStep.find((each) => each.kind === 'deal.step_opened');
    return { you_handed_in: withoutEmpty({ step: opened?.payload.number, ...content, became }) };
  }

  /** Undefined when the prompt has all of its words, as the bench's copy of approved work does. */
  #work(work: JsonObject): unknown {
    const shown = this.#shown;
    if (shown.hasAllOf(wordingOf(work))) return undefined;
    return mapTexts(work, (each) => (isDistinct(each) && shown.has(each) ? SHOWN_ELSEWHERE : each));
  }
}

/** All that was said and done in a deal, oldest first, but for what is shown already. */
export async function historyOf(
  { journal }: Storage,
  deal: WantRound,
  shown: Shown,
  folder: DealFolder,
): Promise<Entry[]> {
  const events = journal.read({ ...deal, kinds: KINDS });
  const reader = new Reader(events, shown, folder);
  // Milestones go first, so that an item adds only what none of them says.
  const milestones = await Promise.all(events.map((event) => reader.milestone(event)));
  shown.add(milestones);
  return events.flatMap((event, index) => {
    const told = milestones[index] ?? reader.exchange(event);
    if (!told) return [];
    const content = { at: localMinute(Date.parse(event.time)), ...told };
    return [{ content, isOfTerms: reader.isOfTerms(event) }];
  });
}
