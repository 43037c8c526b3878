/** The Practice Bench's bare items, which give their facts as labelled lines of `do`. */
import { type JsonObject, object, rows } from '../../../src-shared/json.ts';
import { writePlan } from './plan.ts';
import { isPriceList, workOnPriceList } from './price-list.ts';
import { writeProposal } from './proposal.ts';
import { sampleDocument, sampleFile, sampleText } from './sample-work.ts';
import { type Move, type Wake, words } from './wake.ts';
import { SAMPLE } from './wording.ts';

function lineOf({ input }: Wake, label: string): string {
  return new RegExp(`^${label}: (.*)`, 'm').exec(words(input.do))?.[1] ?? '';
}

export const isBare = (wake: Wake): boolean => lineOf(wake, 'The want') !== '';

export function bareProposal(wake: Wake): JsonObject {
  const full = writeProposal({ want: lineOf(wake, 'The want') });
  return {
    title: full.pitch_title,
    offer: full.pitch_body,
    chance: full.odds,
    price_cents: full.total_ask_cents,
    sources: rows(full.research_links).map(({ url }) => url),
  };
}

export function barePlan(wake: Wake): JsonObject {
  return writePlan({
    want: lineOf(wake, 'The want'),
    timeline_days: lineOf(wake, 'Days allowed'),
    change_request: lineOf(wake, 'Change asked for'),
    takes_acts: false,
  });
}

function inWords(document: JsonObject): string {
  return rows(document.blocks)
    .flatMap(({ text, items }) => text ?? rows(items).map((card) => Object.values(card).join(': ')))
    .join('\n');
}

export function bareStep(wake: Wake): Move {
  const [card] = rows(object(object(wake.input.answer).shape).items);
  const types = lineOf(wake, 'Attach a file of type').split(', ').filter(Boolean);
  const assignment = {
    title: words(wake.input.do).split('\n')[0] ?? '',
    deliverable: {
      channel: types.length > 0 ? 'file' : 'text',
      types,
      fields: Object.keys(card ?? {}),
      min_count: lineOf(wake, 'Number of items, at least'),
    },
    sentBack: lineOf(wake, 'Sent back'),
  };
  const handIn = (work: JsonObject, paths: string[]): Move => ({
    answer: { status: 'done', ...work, files: paths.map((path) => ({ filename: path, path })) },
  });

  const input = { want: lineOf(wake, 'The want'), files: wake.input.files };
  if (isPriceList(input)) {
    const progress = workOnPriceList({ ...wake, input }, assignment);
    if ('calls' in progress) return progress;
    return handIn({ result: inWords(progress.document) }, progress.paths);
  }
  const file = types.length > 0 ? sampleFile(assignment) : undefined;
  if (file && wake.results.length === 0)
    return { calls: [{ name: 'files.write', arguments: file }] };
  const cards = rows(sampleDocument(assignment).blocks).find(({ type }) => type === 'cards');
  const work = cards ? { note: SAMPLE, items: cards.items } : { result: sampleText(assignment) };
  return handIn(work, file ? [file.path] : []);
}
