import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { STEP_FIELDS } from '../../../src-main/practice/plans/vocabulary.ts';
import { selectedWant, signedDeal } from '../../support/practice-deals.ts';
import {
  sampleOutcome,
  samplePlan,
  sampleProposal,
  sampleStep,
  startTestBench,
} from '../../support/practice.ts';

const oddFields = (names: string[]) =>
  fc.dictionary(fc.constantFrom(...names), fc.jsonValue({ maxDepth: 2 }), {
    minKeys: 1,
    maxKeys: 3,
  });
const runs = { numRuns: 40, seed: 1 };

test('a field of any wrong kind gets an answer or a refusal, never a fault of the bench', async () => {
  const bench = await startTestBench();
  const agent = await bench.registerAgent();
  const answered = async (reply: Promise<{ status: number }>) =>
    expect((await reply).status).toBeLessThan(500);
  const { id } = await bench.postWant();
  const { stepId, handIn, post } = await signedDeal(bench, agent);

  await fc.assert(
    fc.asyncProperty(
      oddFields([
        ...Object.keys(sampleProposal()),
        'approach',
        'capabilities',
        'step_estimate',
        'tools_needed',
      ]),
      oddFields(STEP_FIELDS),
      oddFields(['note', 'step_ref', 'document', 'text', 'url', 'proof', 'agent_cost']),
      oddFields(['kind', 'subject', 'found_contact', 'in_reply_to', 'start', 'source_correction']),
      async (proposal, step, outcome, act) => {
        await answered(
          agent.call('POST', `targets/${id}/proposals/validate`, sampleProposal(proposal)),
        );
        await answered((await selectedWant(bench, agent)).putForm(samplePlan([sampleStep(step)])));
        await answered(handIn(sampleOutcome(stepId, { note: '', ...outcome })));
        await answered(post(1, 'acts', act));
      },
    ),
    runs,
  );
});
