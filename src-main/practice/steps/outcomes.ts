/** Handing in a step's work. */
import { refuse, type Json } from '../refusal.ts';
import type { HandIn, Step } from '../state/model.ts';
import { openItems, owedMessages, owesDeclaredAct } from '../state/queries.ts';
import {
  isObject,
  isOneOf,
  isWebAddress,
  isWhole,
  lengthOf,
  listOf,
  objectOf,
  requiredText,
  textOf,
} from '../values.ts';
import { checkContent, hasBareLink } from './content-rules.ts';
import { BLOCK_CAP, checkCards, readDocument, wordsOf } from './documents.ts';
import { checkPromisedFile, storeFile } from './files.ts';
import { requireAgentsTurn, requireNoOwedReply, type StepPlace } from './place.ts';
import { addHandIn } from './progress.ts';
import type { IncomingFile } from './sniff.ts';

const CARRIERS = ['text', 'document', 'url', 'file_url'];

function requireNothingOwed({ market, deal, step }: StepPlace): void {
  requireAgentsTurn(step);
  const owed = deal.steps.flatMap(({ thread }) => owedMessages(thread)).map(({ id }) => id);
  if (owed.length > 0)
    refuse(
      422,
      'message_unanswered',
      "Answer the person's message first, and name it in answering.",
      { owed },
    );
  requireNoOwedReply(step);
  if (owesDeclaredAct(step)) {
    const items = openItems(step).map(({ item }) => item);
    if (items.length > 0)
      refuse(422, 'repeats_not_ended', 'Some items of this loop still need their act.', {
        open_items: items,
      });
    refuse(422, 'acts_not_filed', 'The plan promised an act on this step, and it has not run.', {
      kinds: [step.declared?.kind],
    });
  }
  if (!market.settings.completionOnOutcome && step.pulses.at(-1)?.percent !== 100) {
    refuse(422, 'completion_pulse_required', 'Check in at 100% before you hand in.');
  }
}

function readWork(step: Step, body: Json): Pick<HandIn, 'kind' | 'title' | 'blocks' | 'url'> {
  const [kind, ...others] = CARRIERS.filter((carrier) => body[carrier] != null);
  if (!kind) refuse(422, 'document_required', 'Hand in the work as a document.');
  if (others.length > 0)
    refuse(422, 'outcome_ambiguous', `Send exactly one of ${CARRIERS.join(', ')}.`);
  const channel = step.deliverable?.channel;
  if (channel === 'link' && !isWebAddress(body.url))
    refuse(422, 'url_required', 'This step promised a link. Send it as url.');
  if (channel === 'text' && kind !== 'document')
    refuse(422, 'document_required', 'The person reviews this step, so send a document.');
  if (kind === 'document') return { kind, url: null, ...readDocument(body.document) };
  if (kind !== 'text') {
    if (!isWebAddress(body[kind]))
      refuse(422, 'url_required', `${kind} must be an http(s) address.`);
    return { kind, title: null, blocks: [], url: textOf(body[kind]) };
  }
  const text = textOf(body.text);
  if (lengthOf(text) > BLOCK_CAP)
    refuse(422, 'outcome_text_too_long', `Keep text to ${BLOCK_CAP} characters.`);
  if (hasBareLink(text)) refuse(422, 'link_in_outcome_text', 'Put links in url or in a document.');
  return { kind, title: null, blocks: [{ type: 'paragraph', text }], url: null };
}

function readCost({ market }: StepPlace, cost: unknown): Json | null {
  if (cost == null) return null;
  const usable =
    isObject(cost) &&
    typeof cost.usd === 'number' &&
    cost.usd >= 0 &&
    isOneOf(['metered', 'subscription_estimate'], cost.basis);
  if (!usable || !market.settings.acceptAgentCost)
    refuse(422, 'agent_cost_slot', 'agent_cost was not accepted. Send the outcome without it.', {
      field: 'agent_cost',
    });
  return cost;
}

function readProof(value: unknown): Json[] {
  const proof = listOf(value).map(objectOf);
  if (
    !proof.every(
      (row) =>
        row.kind === 'money' &&
        isWhole(row.amount_cents, 0) &&
        textOf(row.charge_id ?? row.transfer_id),
    )
  ) {
    refuse(
      422,
      'proof_slot',
      'A proof is {kind: "money", amount_cents} with a charge_id or a transfer_id.',
      { field: 'proof' },
    );
  }
  return proof.slice(0, 5);
}

/** `files` arrive with the outcome: a hosted file, or those inside an item's answer. */
export function fileOutcome(place: StepPlace, body: Json, files: IncomingFile[]): Json {
  const { market, want, deal, step } = place;
  requireNothingOwed(place);
  const note = requiredText(body, 'note', 280);
  const work = readWork(step, body);
  checkContent('note', note);
  checkContent(work.kind, wordsOf(work.blocks));
  if (body.claim_url != null && !/^https:\/\/([\w-]+\.)*here\.now\//.test(textOf(body.claim_url))) {
    refuse(422, 'claim_url_rejected', 'claim_url must be a here.now claim link.');
  }
  if (step.deliverable) checkCards(work.blocks, step.deliverable);
  if (step.deliverable?.channel === 'file') {
    checkPromisedFile(
      [...step.files.filter(({ from }) => from === 'agent'), ...files].map(({ type }) => type),
      step.deliverable,
    );
  }
  const extras = {
    proof: readProof(body.proof),
    agentCost: readCost(place, body.agent_cost),
    lastRound: body.last_round === true,
  };
  for (const file of files) storeFile(place, 'agent', file.filename, file);
  const handIn = addHandIn(step, market.now(), { ...work, ...extras, note });
  market.effect('outcome.filed', deal.agentId, want.id, body);
  const approved = step.handIns.filter(({ state }) => state === 'approved').length;
  return {
    ok: true,
    receipt_id: handIn.id,
    finds_refused: [],
    finds_taken: [],
    agent_cost: handIn.agentCost,
    proof: handIn.proof,
    proof_notes: [],
    ...(step.repeats && {
      round: { round: approved + 1, last: handIn.lastRound, total: step.repeats.total, approved },
    }),
  };
}
