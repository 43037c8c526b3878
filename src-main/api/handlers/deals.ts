import { readFile, writeFile } from 'node:fs/promises';
import type { dealCommands } from '../../../src-shared/ipc/deals.ts';
import { listDeals, readDeal } from '../deals.ts';
import type { Handlers } from '../handler.ts';
import { safeFilename } from '../safe-filename.ts';

export const dealHandlers: Handlers<typeof dealCommands> = {
  'deals.list': async ({ agentId, ...query }, { harness, api }) =>
    listDeals(await harness.agent(agentId), api.deals, query),

  'deals.get': async ({ agentId, want, round }, { harness }) =>
    readDeal(await harness.agent(agentId), want, round),

  'deals.commands': async ({ agentId, want, round }, { harness }) =>
    (await harness.agent(agentId)).timeline.commands(want, round),

  async 'deals.withdraw'({ agentId, proposal, reason }, { harness }) {
    await (await harness.agent(agentId)).market.withdraw({ proposal, reason });
  },

  async 'deals.close'({ agentId, deal }, { harness }) {
    await (await harness.agent(agentId)).market.closeDeal(deal);
  },

  async 'deals.note'({ agentId, deal, text }, { harness }) {
    await (await harness.agent(agentId)).note(deal, text);
  },

  async 'files.preview'({ agentId, ...file }, { harness }) {
    const { previewKept } = await import('../file-preview.ts');
    return previewKept((await harness.agent(agentId)).store, file);
  },

  async 'files.save'({ agentId, sha256, filename }, { harness, client }) {
    const kept = (await harness.agent(agentId)).store.artifacts.pathOf(sha256);
    const saved = await client.files.save({ name: safeFilename(filename) }, async (path) =>
      writeFile(path, await readFile(kept)),
    );
    return saved !== null;
  },

  'loopGuard.report': async ({ agentId }, { harness }) =>
    (await harness.agent(agentId)).market.loopGuard(),

  'loopGuard.reset': async ({ agentId, workKey }, { harness }) =>
    (await harness.agent(agentId)).market.resetLoopGuard(workKey),
};
