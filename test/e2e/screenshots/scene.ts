// Two weeks of real deals on the Practice Bench, worked by the demo brain at a made-up price.
import { expect } from '@playwright/test';
import { createDemoBrain } from '../../../src-main/rails/demo/index.ts';
import { scriptedRail } from '../../../src-main/rails/scripted.ts';
import { systemClock } from '../../../src-main/system/clock.ts';
import type { PersonScript, PracticeWant } from '../../../src-shared/practice.ts';
import { addAgent, addPracticeAgent, withHarness } from '../support/agents.ts';

const DAY_MS = 86_400_000;

export const FEATURED = 'Find me a piano tuner who can come this month';
export const AWAITING_REVIEW = 'Plan a rainy weekend in Edinburgh for two';

const HISTORY: [daysAgo: number, want: string, script?: PersonScript][] = [
  [12, 'Compare three ways to get from Lisbon to Porto'],
  [10, 'Plan five weeknight dinners for two', { sendBacks: 1 }],
  [9, 'Choose a first telescope under $300'],
  [7, 'Find a dog-friendly cottage by the sea', { failOnce: true }],
  [6, 'Pick a language course for a long commute'],
  [6, 'Shortlist accountants for a small bakery', { sendBacks: 1 }],
  [4, 'Find a quiet dishwasher that fits 45 cm'],
  [2, 'Choose a bike for a hilly city'],
  [2, 'Compare ways to back up family photos'],
  [1, 'Find three beginner pottery classes', { sendBacks: 1 }],
  [0, FEATURED, { sendBacks: 1, midStepMessage: 'It is an upright, last tuned four years ago.' }],
];

export function setScene(env: Record<string, string>) {
  let daysAgo = HISTORY[0][0];
  const clock = { ...systemClock, now: () => Date.now() - daysAgo * DAY_MS };
  const brain = createDemoBrain();
  const rail = scriptedRail(async (request, { signal }) => {
    const tokens = Math.round(JSON.stringify(request).length / 4);
    const usage = { input_tokens: tokens, output_tokens: 320 };
    return {
      ...(await brain.invoke(request, signal)),
      usage,
      cost: { usd: tokens * 1e-5, basis: 'metered' },
    };
  });

  return withHarness(
    env,
    async (harness) => {
      const config = { controls: { spend: { day_usd: 5 } } };
      const agent = await addPracticeAgent(harness, 'Wren', { config });
      (await addAgent(harness, 'Moth')).pause();
      const { person } = await harness.machine.practice.bench();
      const [{ id: agentId }] = (await person.board()).agents;
      await person.actAsOwner({ type: 'confirm-company', agentId });
      await person.actAsOwner({ type: 'set-payout', agentId, ready: true });
      agent.start({ intervalSeconds: 0.02 });

      const until = (wantId: string, reached: (want: PracticeWant) => unknown) =>
        expect
          .poll(async () => reached(await person.want(wantId)), { intervals: [50] })
          .toBeTruthy();
      const post = async (text: string, script?: PersonScript) =>
        (await person.act({ type: 'post-want', want: { text, budgetCents: 2500, script } })).id;

      for (const [day, text, script] of HISTORY) {
        daysAgo = day;
        const want = await post(text, { delayMs: 0, ...script });
        const receipts = () => agent.store.journal.read({ want, kinds: ['deal.receipt'] });
        await until(want, () =>
          receipts().some(({ payload }) => payload.row.resolution === 'delivered'),
        );
      }

      const wantId = await post(AWAITING_REVIEW);
      await until(wantId, (want) => want.can.includes('select'));
      await person.act({
        type: 'select',
        wantId,
        proposalId: (await person.want(wantId)).proposals[0].id,
      });
      await until(wantId, (want) => want.can.includes('accept-plan'));
      await person.act({ type: 'accept-plan', wantId });
      await until(wantId, (want) => want.can.includes('approve'));
      await until(await post('Find a used cargo bike near me'), (want) =>
        want.can.includes('select'),
      );
    },
    { clock, railFor: () => rail },
  );
}
