/** Brings a want to a later stage over plain HTTP, for tests that start there. */
import { expect } from 'vitest';
import type { NewWant } from '../../src-shared/practice.ts';
import {
  samplePlan,
  sampleProposal,
  sampleStep,
  type TestAgent,
  type TestBench,
} from './practice.ts';

type Fields = Record<string, unknown>;

/** The agent has proposed and is selected, so it owes a plan. */
export async function selectedWant(
  bench: TestBench,
  agent: TestAgent,
  want: Partial<NewWant> = {},
  proposal: Fields = {},
) {
  const { id: wantId } = await bench.postWant(want);
  const filed = await agent.call('POST', `targets/${wantId}/proposals`, sampleProposal(proposal));
  expect(filed.body).toMatchObject({ ok: true });
  const proposalId: string = filed.body.proposal_id;
  if (want.script) await bench.until(wantId, ({ status }) => status === 'planning');
  else await bench.person.act({ type: 'select', wantId, proposalId });
  const draftPath = `targets/${wantId}/proposals/draft`;
  return {
    wantId,
    proposalId,
    draftPath,
    putForm: (form: Fields) => agent.call('PUT', draftPath, { kind: 'plan', form }),
    filePlan: () => agent.call('PUT', draftPath, { kind: 'plan', file: true, accept_rules: true }),
  };
}

/** The plan is signed and its first step is open. */
export async function signedDeal(
  bench: TestBench,
  agent: TestAgent,
  steps: Fields[] = [sampleStep()],
  want: Partial<NewWant> = {},
) {
  const { wantId, proposalId, putForm, filePlan } = await selectedWant(bench, agent, want);
  expect((await putForm(samplePlan(steps))).body.problems).toEqual([]);
  await filePlan();
  if (!want.script) await bench.person.act({ type: 'accept-plan', wantId });
  const { deal } = await bench.until(wantId, (current) => current.deal);
  const dealId = deal!.id;
  const stepIds = deal!.steps.map(({ id }) => id);
  return {
    wantId,
    proposalId,
    dealId,
    stepIds,
    stepId: stepIds[0]!,
    read: async (query = '') =>
      (await agent.call('GET', `deals/${dealId}/current-step${query}`)).body,
    handIn: (outcome: Fields, headers?: Record<string, string>) =>
      agent.call('POST', `targets/${wantId}/outcomes`, outcome, headers),
    /** Posts to a door of a step, counted from 1. */
    post: (step: number, door: string, body: Fields) =>
      agent.call('POST', `deals/${dealId}/steps/${stepIds[step - 1]}/${door}`, body),
  };
}
