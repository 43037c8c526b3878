import { expect, test } from 'vitest';
import { FULL_TOOLS, onStep } from '../../support/deal-scene.ts';
import { sampleStep, whoStep } from '../../support/practice.ts';
import { startToolRun } from '../../support/tool-run.ts';

/** A deal in which an email went out, and its recipient has asked something back. */
async function withThread() {
  const tools = [...FULL_TOOLS, 'email.list', 'email.read', 'email.reply', 'email.send'];
  const config = { runtime: { tools }, providers: { email: 'book_of_houses' } };
  const scene = await onStep({ config, steps: [whoStep(), sampleStep({ verb: 'emails' })] });
  const {
    wantId,
    agent,
    bench: { person },
  } = scene;
  const acts = async () => (await scene.read()).acts;
  await person.act({ type: 'provide', wantId, answers: { who: 'c1' } });
  const email = {
    kind: 'email',
    contact_ref: 'c1',
    subject: 'Lane hire',
    body_text: 'Is a lane free on Friday? Thanks.',
  };
  await scene.post(2, 'acts', email);
  await person.act({ type: 'approve-act', wantId, actId: (await acts())[0].act_id });
  await person.act({ type: 'outside-reply', wantId, text: 'What time?' });

  const run = await startToolRun(agent.store, await agent.tools());
  const { messages } = await run.call<{ messages: { id: string }[] }>('email.list');
  expect(messages).toMatchObject([{ subject: 'Lane hire' }]);
  const confirm = () =>
    person.actAsOwner({ type: 'confirm-company', agentId: scene.member.makerId });
  return { run, acts, confirm, message_id: messages[0]?.id };
}

test("the agent reads a thread in the bench's mailbox, and its reply awaits approval", async () => {
  const { run, acts, confirm, message_id } = await withThread();
  await confirm();
  expect(await run.call('email.read', { message_id })).toMatchObject({
    thread: {
      messages: [{ direction: 'outbound' }, { direction: 'inbound', body_text: 'What time?' }],
    },
  });
  await run.call('email.reply', { message_id, text: 'At six.' });
  expect(await acts()).toHaveLength(2);
});

test("the mailbox's refusals reach the model, and the run goes on", async () => {
  const { run, acts, message_id } = await withThread();
  expect(await run.refusal('email.read', { message_id: 'unknown' })).toMatch(/no such/i);
  expect(await run.refusal('email.reply', { message_id, text: 'At six.' })).toContain(
    'OUTBOUND_DISABLED',
  );
  const email = { to: ['a@example.com'], subject: 'Hi', text: 'Hello' };
  expect(await run.refusal('email.send', email)).toContain('toll_bench.propose_act');
  expect(await acts()).toHaveLength(1);
  expect((await run.finish()).status).toBe('completed');
});
