import type { NewNotice } from '../../../src-shared/notice.ts';
import type { SourceContext } from '../work.ts';
import { type Entry, type Look, subjectOf, workKeyOf } from './kind.ts';
import { text } from '../../bench/wire.ts';

const DEADLINE_KEYS = ['due_at', 'deadline', 'deadline_at', 'expires_at'];
/** What tells two entries of one kind apart when neither is about a deal. */
const ID_KEYS = ['id', 'order_id', 'card_number', 'pack_id'];

function deadlineOf({ raw }: Entry): string | undefined {
  // Funding research carries its due time only inside its id.
  const named = [
    ...DEADLINE_KEYS.map((key) => raw[key]),
    /\d{4}-\d\d-\d\dT.*/.exec(String(raw.id))?.[0],
  ];
  const time = named.map((value) => Date.parse(String(value))).find(Number.isFinite);
  return time === undefined ? undefined : new Date(time).toISOString();
}

type Wording = Pick<NewNotice, 'title' | 'body' | 'needsOwner'> & Partial<Pick<NewNotice, 'kind'>>;

export function noticeAbout(context: SourceContext, entry: Entry, wording: Wording): NewNotice {
  const ids = ID_KEYS.flatMap((key) => text(entry.raw[key]) ?? []);
  return {
    key: [workKeyOf(entry), ...ids, wording.kind ?? 'bench'].join(':'),
    kind: 'bench',
    link: context.bench.baseUrl,
    deadline: deadlineOf(entry),
    ...(entry.want && subjectOf(context, entry, entry.want)),
    ...wording,
  };
}

function sentenceOf({ kind, raw }: Entry): string {
  const sentence = text(raw.your_move) ?? text(raw.message) ?? `The bench lists “${kind}”`;
  return /[.!?]$/.test(sentence) ? sentence : `${sentence}.`;
}

/** A kind of work that this harness does not do. */
export function leftToOwner(title: string): Look {
  return (context, entry) => ({
    notice: noticeAbout(context, entry, {
      title,
      body: `${sentenceOf(entry)} Toll Harness does not do this kind of work, so see to it on the bench.`,
      needsOwner: true,
    }),
  });
}

export function news(title: string): Look {
  return (context, entry) => ({
    notice: noticeAbout(context, entry, { title, body: sentenceOf(entry), needsOwner: false }),
  });
}

export function toolSwitchedOff(work: string, tool: string): Wording {
  return {
    kind: 'tool',
    title: `${work} needs a tool that is switched off`,
    body: `Add ${tool} to runtime.tools in agent.yaml, and the agent will go on with it.`,
    needsOwner: true,
  };
}
