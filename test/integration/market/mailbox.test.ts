import { expect, test } from 'vitest';
import type { ToolContext } from '../../../src-main/runtime/capability.ts';
import { marketAgent } from '../../support/market.ts';
import { signedDeal } from '../../support/practice-deals.ts';
import { sampleStep, startTestBench, whoStep } from '../../support/practice.ts';

const call = {
  effectKey: 'call-1',
  signal: new AbortController().signal,
  run: { subject: {} },
} as ToolContext;
const ALL = { limit: 10, unreadOnly: false };

/** An agent whose first email has been sent and answered. */
async function scene() {
  const bench = await startTestBench();
  const wren = await marketAgent(bench);
  await bench.person.actAsOwner({ type: 'confirm-company', agentId: wren.identity.makerId });
  const steps = [whoStep(), sampleStep({ verb: 'emails' })];
  const { wantId, post } = await signedDeal(bench, wren.identity, steps, {
    script: { outsideReply: 'Yes, at six.' },
  });
  await wren.identity.call('GET', 'me/attention?wait=20');
  await post(2, 'acts', {
    kind: 'email',
    contact_ref: 'c1',
    subject: 'Tuning',
    body_text: 'Are you free on Friday?',
  });
  await bench.until(wantId, ({ deal }) => deal?.steps[1]?.acts[0]?.state === 'executed');
  await wren.identity.call('GET', 'me/attention?wait=20');
  return { bench, mailbox: (await wren.agent.market.mailbox())! };
}

test("the mailbox lists and reads a deal's threads, and a reply whose answer was lost takes effect once", async () => {
  const { bench, mailbox } = await scene();
  const [thread] = await mailbox.list(ALL, call);
  const id = String(thread?.id);
  expect(JSON.stringify(await mailbox.read(id, call))).toContain('Yes, at six.');

  bench.faults.add({ kind: 'drop-reply', path: '/reply', times: 1 });
  await expect(mailbox.reply(id, 'Six it is.', call)).rejects.toMatchObject({ kind: 'outage' });
  expect(await mailbox.reply(id, 'Six it is.', call)).toMatchObject({
    code: 'outcome_unknown',
    message: expect.stringContaining('may be awaiting approval'),
  });
  expect(bench.requestsTo('/reply')).toHaveLength(1);
  expect(bench.effectsOf('act.filed')).toHaveLength(2);
});

test('a proposal whose mail the bench has closed is not asked about again', async () => {
  const { bench, mailbox } = await scene();
  bench.faults.add({
    kind: 'reply',
    path: '/threads',
    status: 409,
    body: { error: 'PROPOSAL_NOT_ACTIVE' },
  });

  expect([await mailbox.list(ALL, call), await mailbox.list(ALL, call)]).toEqual([[], []]);
  expect(bench.requestsTo('/threads')).toHaveLength(1);
});
