import { readFile, writeFile } from 'node:fs/promises';
import { type DealSummary, groupOf, withHeldBid } from '../../../src-shared/deal-view.ts';
import type { dealCommands } from '../../../src-shared/ipc/deals.ts';
import { dealSummaries, readDeal } from '../deals.ts';
import type { Handlers } from '../../desktop/desktop.ts';
import { safeFilename } from '../safe-filename.ts';

function openFirstThenNewest(a: DealSummary, b: DealSummary): number {
  const open = Number(groupOf(b.phase) === 'open') - Number(groupOf(a.phase) === 'open');
  return open || Number(b.updatedAt > a.updatedAt) - Number(b.updatedAt < a.updatedAt);
}

export const dealHandlers: Handlers<typeof dealCommands> = {
  async 'deals.list'({ agentId, groups, limit }, { harness }) {
    const agent = await harness.agent(agentId);
    const summaries = await dealSummaries(agent.store.journal);
    const heldBids = agent.market.heldBids();
    const all = [...summaries.values()].map((deal) => withHeldBid(deal, heldBids));
    const counts = { open: 0, ended: 0, 'no-deal': 0 };
    for (const { phase } of all) counts[groupOf(phase)] += 1;
    const wanted = all.filter(({ phase }) => groups.includes(groupOf(phase)));
    return {
      deals: wanted.sort(openFirstThenNewest).slice(0, limit),
      more: wanted.length > limit,
      counts,
      earnedCents: all.reduce((sum, deal) => sum + deal.earnedCents, 0),
      payout: agent.market.overview().payout,
    };
  },

  async 'deals.get'({ agentId, want, round }, { harness }) {
    const { store, market } = await harness.agent(agentId);
    const deal = readDeal(store.journal, want, round);
    if (!deal) return null;
    const cost = store.spend.total({ want, round: round ?? undefined });
    return { ...withHeldBid(deal, market.heldBids()), cost };
  },

  'deals.commands': async ({ agentId, want, round }, { harness }) =>
    (await harness.agent(agentId)).timeline.commands(want, round),

  async 'deals.withdraw'({ agentId, proposal, reason }, { harness }) {
    await (await harness.agent(agentId)).market.withdraw({ proposal, reason });
  },

  async 'files.preview'({ agentId, ...file }, { harness }) {
    const { previewKept } = await import('../file-preview.ts');
    return previewKept((await harness.agent(agentId)).store, file);
  },

  async 'files.save'({ agentId, sha256, filename }, { harness, dialogs }) {
    const kept = (await harness.agent(agentId)).store.artifacts.pathOf(sha256);
    const path = await dialogs.save({ defaultPath: safeFilename(filename) });
    if (path) await writeFile(path, await readFile(kept));
    return path !== null;
  },

  'loopGuard.report': async ({ agentId }, { harness }) =>
    (await harness.agent(agentId)).market.loopGuard(),

  async 'loopGuard.reset'({ agentId, workKey }, { harness }) {
    (await harness.agent(agentId)).market.resetLoopGuard(workKey);
  },
};
