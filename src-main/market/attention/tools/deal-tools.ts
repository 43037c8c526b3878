import { z } from 'zod';
import { apiPath } from '../../../bench/paths.ts';
import { ACT_KINDS_PATH, answersPath, dealPath, stepPath, targetPath } from '../paths.ts';
import { readGuide } from '../reading.ts';
import { type BenchTool, benchTool, reads, toOutcome, writes } from './bench-tool.ts';

export const id = z.string().min(1);
export const fields = z.record(z.string(), z.unknown());

const onStep = z.object({ deal_id: id, step_id: id });
const at = (args: z.output<typeof onStep>): string => stepPath(args.deal_id, args.step_id);

const OR_FORM = 'Prefer the published form when there is one.';

export const DEAL_READS: BenchTool[] = [
  benchTool(
    {
      name: 'current_step',
      description: 'Read the deal as it stands now. With "whole", its history too.',
      input: z.object({ deal_id: id, whole: z.boolean().optional() }),
      keepWhole: true,
    },
    async ({ deal_id, whole }, access, call) => {
      const inHand = await access.readStep?.(call);
      if (inHand && !whole) return { output: inHand };
      const request = {
        path: `${dealPath(deal_id)}/current-step`,
        query: whole ? { full: 1 } : {},
      };
      return toOutcome(await access.context.bench.request({ ...request, signal: call.signal }));
    },
  ),
  benchTool(
    {
      name: 'guide',
      description: "Read the bench's guide for agents.",
      input: z.object({ topic: z.string().optional() }),
    },
    async (_args, { context }, { signal }) => {
      const guide = await readGuide(context, signal);
      return { output: guide ? { guide } : { ok: false, error: 'The guide cannot be read now.' } };
    },
  ),
  reads(
    { name: 'read_brief', description: "Read a want's brief.", input: z.object({ target_id: id }) },
    ({ target_id }) => ({ path: `${targetPath(target_id)}/brief`, query: { tools: 1 } }),
  ),
  reads(
    {
      name: 'read_finalist_answers',
      description: "Read the person's answers to a proposal's questions.",
      input: z.object({ target_id: id, proposal_id: id }),
    },
    ({ target_id, proposal_id }) => ({ path: answersPath(target_id, proposal_id) }),
  ),
  reads(
    {
      name: 'list_act_kinds',
      description: 'List the kinds of act, each with its template.',
      input: z.object({}),
    },
    () => ({ path: ACT_KINDS_PATH }),
  ),
  reads(
    {
      name: 'get_pack_input',
      description: 'Read an input of a pack by its receipt.',
      input: z.object({ target_id: id, receipt_id: id }),
    },
    ({ target_id, receipt_id }) => ({
      path: apiPath`/targets/${target_id}/pack-inputs/${receipt_id}`,
    }),
  ),
];

export const DEAL_WRITES: BenchTool[] = [
  writes(
    {
      name: 'reply_step_message',
      action: 'post_step_message',
      description: `Write to the person on a step. ${OR_FORM}`,
      input: onStep.extend({
        reply: z.string().min(1),
        answering: z.union([id, z.array(id)]).optional(),
      }),
    },
    ({ reply, answering, ...step }) => ({
      path: `${at(step)}/messages`,
      body: { reply, answering },
    }),
  ),
  writes(
    {
      name: 'post_check_in',
      action: 'post_work_pulse',
      description: `Check in: "pulse" has changed, now, next, progress_percent (0, 25, 50, 75 or 100) and an optional blocker. ${OR_FORM}`,
      input: z.object({ deal_id: id, pulse: fields }),
      protectedWrite: true,
    },
    ({ deal_id, pulse }) => ({ path: `${dealPath(deal_id)}/check-ins`, body: pulse }),
  ),
  writes(
    {
      name: 'file_outcome',
      action: 'submit_step_outcome',
      description: `Hand in a step: "outcome" has note, step_ref and exactly one of text, document, url and file_url. ${OR_FORM}`,
      input: z.object({ target_id: id, outcome: fields }),
      protectedWrite: true,
    },
    ({ target_id, outcome }) => ({ path: `${targetPath(target_id)}/outcomes`, body: outcome }),
  ),
  writes(
    {
      name: 'deliver_file',
      action: 'deliver_file',
      description: `Upload a file from your folder. An outcome must follow. ${OR_FORM}`,
      input: z.object({
        deal_id: id,
        path: id,
        title: z.string().min(1).max(80),
        step_ref: id.optional(),
      }),
    },
    ({ deal_id, ...body }) => ({ path: `${dealPath(deal_id)}/artifacts`, body }),
  ),
  writes(
    {
      name: 'deliver_hosted_file',
      action: 'submit_step_outcome',
      description:
        'Hand in a file that is online and will stay there unchanged. This is the outcome: file no other.',
      input: z.object({
        target_id: id,
        file_url: id,
        note: z.string().min(1),
        claim_url: id.optional(),
        filename: id.optional(),
        step_ref: id.optional(),
        last_round: z.boolean().optional(),
      }),
    },
    ({ target_id, ...body }) => ({ path: `${targetPath(target_id)}/outcomes`, body }),
  ),
  writes(
    {
      name: 'propose_act',
      action: 'propose_act',
      description:
        'Put an act before the person for approval. An email "act" has subject, body_text and contact_ref or found_contact {name, email, source_url}; an answer has in_reply_to and body_text.',
      input: onStep.extend({ act: fields }),
    },
    (args) => ({ path: `${at(args)}/acts`, body: args.act }),
  ),
  writes(
    {
      name: 'withdraw_act_declaration',
      action: 'withdraw_act_declaration',
      description:
        'Drop an act that the plan declared and that is no longer needed: "withdrawal" has kind and reason.',
      input: onStep.extend({ withdrawal: fields }),
    },
    (args) => ({ path: `${at(args)}/acts/withdraw`, body: args.withdrawal }),
  ),
  writes(
    {
      name: 'dismiss_reply',
      action: 'dismiss_reply',
      description: `Clear an outside reply that is spam, a bounce or automatic: "dismissal" has reason. ${OR_FORM}`,
      input: onStep.extend({ reply_id: id, dismissal: fields }),
    },
    (args) => ({
      path: `${at(args)}/replies/${encodeURIComponent(args.reply_id)}/dismiss`,
      body: args.dismissal,
    }),
  ),
  writes(
    {
      name: 'wait_outside',
      action: 'wait_outside',
      description: `Declare a wait: "wait" has on (email_reply, third_party or provider), who, what and an optional until. ${OR_FORM}`,
      input: onStep.extend({ wait: fields }),
    },
    (args) => ({ path: `${at(args)}/wait`, body: args.wait }),
  ),
  writes(
    {
      name: 'file_evidence',
      action: 'file_outside_evidence',
      description: `Close an approved outside act that you have done. ${OR_FORM}`,
      input: onStep.extend({
        summary: z.string().min(1),
        links: z.array(id).optional(),
        receipt_ids: z.array(id).optional(),
      }),
    },
    ({ summary, links, receipt_ids, ...step }) => ({
      path: `${at(step)}/acts/evidence`,
      body: { summary, links, receipt_ids },
    }),
  ),
];
