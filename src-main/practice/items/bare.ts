/** Items with only the fields that the real bench is known to send. All else is prose in `do`. */
import { answerRows, brief } from '../market/listings.ts';
import type { Json } from '../refusal.ts';
import type { BareMode } from '../settings.ts';
import type { Market } from '../state/market.ts';
import type { Agent, Deal, Step } from '../state/model.ts';
import { openStep, selectedProposal } from '../state/queries.ts';
import { downloadRow } from '../steps/files.ts';
import { findDeal } from '../steps/place.ts';
import { BARE_TEXTS } from '../texts/bare-items.ts';
import { ITEM_TEXTS } from '../texts/items.ts';
import { listOf, objectOf, textOf, trimAtWord } from '../values.ts';
import type { Delivery } from './delivery.ts';

interface Content {
  sentences: unknown[];
  context?: Json;
  answer: Json;
}

function placeOf(mode: BareMode, { id, about: { want_id, deal_id } }: Delivery): Json {
  if (!want_id) return { lane: id, about: {} };
  if (mode === 'deal-only' && deal_id) return { lane: `deal:${deal_id}`, about: { deal_id } };
  return { lane: `want:${want_id}`, about: mode === 'lane-only' ? {} : { want_id, deal_id } };
}

function inputsOf(deal: Deal): Json {
  const files = deal.steps.flatMap(({ files, number, title }) =>
    files.map((file) => {
      const { released_at: _at, ...row } = downloadRow(deal, file);
      return { ...row, from: file.from, step: number, ask: null, asked: title };
    }),
  );
  const person_said = deal.steps.flatMap(({ questions, number }) =>
    answerRows(questions).map(({ question, answer }) => ({
      step: number,
      asked: question,
      answer,
      file_ids: [],
    })),
  );
  return { files_count: files.length, files, person_said };
}

function stepContent(deal: Deal, { title, promise, deliverable, handIns }: Step): Content {
  const last = handIns.at(-1);
  const fields = deliverable?.fields ?? [];
  const card = Object.fromEntries(fields.map((field) => [field, 'string']));
  const work = fields.length > 0 ? { note: 'string', items: [card] } : { result: 'string' };
  const link = deliverable?.channel === 'link' && { url: 'string' };
  return {
    sentences: [
      title,
      `The person gets: ${promise}`,
      deliverable?.channel === 'file' && `Attach a file of type: ${deliverable.types.join(', ')}`,
      fields.length > 0 && `Number of items, at least: ${deliverable?.min_count}`,
      last?.state === 'sent-back' && `Sent back: ${last.reason}`,
      BARE_TEXTS.step,
    ],
    context: { inputs: inputsOf(deal) },
    answer: { needed: true, shape: { status: 'string', ...work, ...link, files: 'list' } },
  };
}

function contentOf(market: Market, agent: Agent, delivery: Delivery, full: Json): Content {
  const { kind, about } = delivery;
  const { do: instruction, answer } = ITEM_TEXTS[kind];
  if (!about.want_id) return { sentences: [instruction], context: full, answer };
  if (kind === 'message') return { sentences: [instruction], context: { line: full.line }, answer };
  const want = market.want(about.want_id);
  const deal = about.deal_id ? findDeal(market, agent, about.deal_id).deal : undefined;
  const step = openStep(deal);
  if (deal && step) return stepContent(deal, step);
  const { want_in_own_words, timeline_days } = brief(market, agent, want, false);
  const facts = [`Days allowed: ${Number(timeline_days)}`, `Details: ${textOf(want_in_own_words)}`];
  if (kind === 'proposal_request') {
    const sentences = [BARE_TEXTS.proposal, `Budget in cents: ${want.budgetCents}`, ...facts];
    return { sentences, answer: BARE_TEXTS.proposalAnswer };
  }
  const change = selectedProposal(want)?.changeRequest;
  return {
    sentences: [BARE_TEXTS.plan, change && `Change asked for: ${change.text}`, ...facts],
    answer: { ...answer, shape: BARE_TEXTS.planShape },
  };
}

/** `full` is the context that the item would have outside this mode. */
export function bareItem(
  mode: BareMode,
  market: Market,
  agent: Agent,
  delivery: Delivery,
  full: Json,
): Json {
  const { id, kind, about, problems, failures, refusals } = delivery;
  const { sentences, context = {}, answer } = contentOf(market, agent, delivery, full);
  const fixes = problems.map(({ fix }) => `Your last answer was refused: ${textOf(fix)}`);
  const want = about.want_id && `The want: ${market.want(about.want_id).text}`;
  return {
    // What follows a refusal is a fix item, which may have an id of its own.
    id: refusals ? `${id}.${refusals}` : id,
    kind,
    ...placeOf(mode, delivery),
    line: failures > 0 ? 'after_fail' : ITEM_TEXTS[kind].line,
    due_at: null,
    do: [...sentences, ...fixes, want].filter(Boolean).join('\n'),
    refs: [],
    context,
    answer,
  };
}

/** An answer in a bare item's shape, as the full one that means the same. Any other is left as it is. */
export function inFullShape({ kind }: Delivery, body: Json): Json {
  if (kind === 'proposal_request' && body.pass != null) return { decline: body.pass };
  if (kind === 'proposal_request' && body.offer != null) {
    return {
      pitch_title: body.title,
      headline: trimAtWord(textOf(body.title), 40),
      pitch_body: body.offer,
      odds: body.chance,
      total_ask_cents: body.price_cents,
      research_links: listOf(body.sources).map((url) => ({ url, note: 'A source.' })),
      finalist_questions: [],
    };
  }
  if (kind !== 'step') return body;
  if (body.status === 'question') return { action: 'post_step_message', reply: body.result };
  const { items, url, ...rest } = body;
  if (url != null) return { note: trimAtWord(textOf(body.result), 280), url };
  if (items == null) return body;
  return { ...rest, document: { blocks: [{ type: 'cards', items: listOf(items).map(objectOf) }] } };
}
