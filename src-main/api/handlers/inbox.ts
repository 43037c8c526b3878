import type { inboxCommands } from '../../../src-shared/ipc/inbox.ts';
import type { Handlers } from '../handler.ts';
import { acceptNewTools, dismissNotice, listNotices } from '../operations/agents.ts';

export const inboxHandlers: Handlers<typeof inboxCommands> = {
  async 'inbox.list'({ agentId }, { harness, api }) {
    const stored = listNotices(await harness.agent(agentId));
    const fullDisk = api.fullDisks.noticeFor(agentId);
    return fullDisk ? [fullDisk, ...stored] : stored;
  },

  async 'inbox.dismiss'({ agentId, key }, { harness }) {
    dismissNotice(await harness.agent(agentId), key);
  },

  'inbox.retry': async ({ agentId }, { harness }) => (await harness.agent(agentId)).retryNow(),

  async 'inbox.answer'({ agentId, runId, answer }, { harness }) {
    await (await harness.agent(agentId)).goals.answer(runId, answer, { wake: true });
  },

  async 'inbox.decide'({ agentId, approvalId, approved, comment }, { harness }) {
    await (await harness.agent(agentId)).decide(approvalId, approved, comment);
  },

  async 'inbox.review'({ agentId, reviewId, verdict, comment }, { harness }) {
    await (await harness.agent(agentId)).review(reviewId, verdict, comment);
  },

  'inbox.terms': async ({ agentId }, { harness }) => (await harness.agent(agentId)).market.terms(),

  async 'inbox.acceptTerms'({ agentId, version }, { harness }) {
    const how = 'The owner read the terms in Toll Harness Desktop and pressed Accept.';
    await (await harness.agent(agentId)).market.acceptTerms(version, how);
  },

  async 'inbox.acceptNewTools'({ agentId }, { harness }) {
    acceptNewTools(await harness.agent(agentId));
  },

  'inbox.checkPayout': async ({ agentId }, { harness }) =>
    (await harness.agent(agentId)).market.syncPayout(),
  'inbox.useLine': async ({ agentId, line }, { harness }) =>
    (await harness.agent(agentId)).market.useLine(line),
};
