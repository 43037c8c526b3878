import { z } from 'zod';
import type { PayoutReadiness, TermsView } from '../market.ts';
import type { Notice } from '../notice.ts';
import { VERDICTS } from '../review.ts';
import { agentId, command, identifier } from './command.ts';

export const inboxCommands = {
  'inbox.list': command({ agentId }).returns<Notice[]>(),
  'inbox.dismiss': command({ agentId, key: z.string() }).returns(),
  /** Tries held work again now. */
  'inbox.retry': command({ agentId }).returns(),
  'inbox.answer': command({
    agentId,
    runId: identifier,
    answer: z.string().max(100_000),
  }).returns(),
  'inbox.decide': command({
    agentId,
    approvalId: identifier,
    approved: z.boolean(),
    comment: z.string().max(4000).optional(),
  }).returns(),
  'inbox.review': command({
    agentId,
    reviewId: identifier,
    verdict: z.enum(VERDICTS),
    comment: z.string().max(4000).optional(),
  }).returns(),
  'inbox.terms': command({ agentId }).returns<TermsView>(),
  'inbox.acceptTerms': command({ agentId, version: z.string() }).returns(),
  'inbox.acceptNewTools': command({ agentId }).returns(),
  'inbox.checkPayout': command({ agentId }).returns<PayoutReadiness>(),
  'inbox.useLine': command({ agentId, line: z.enum(['attention', 'items']) }).returns(),
};
