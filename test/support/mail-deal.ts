import { signedDeal } from './practice-deals.ts';
import { sampleStep, type TestAgent, type TestBench, whoStep } from './practice.ts';

/** A signed deal that has sent one email and now owes a piece of work. `word` is in all its text. */
export async function dealWithMail(bench: TestBench, agent: TestAgent, word: string) {
  const steps = [whoStep(), sampleStep({ verb: 'emails' }), sampleStep()];
  const deal = await signedDeal(bench, agent, steps, { text: `Hire a hall for the ${word} club` });
  const { wantId } = deal;
  await bench.person.act({ type: 'provide', wantId, answers: { who: 'c1' } });
  const { body } = await deal.post(2, 'acts', {
    kind: 'email',
    contact_ref: 'c1',
    subject: `A hall for the ${word} club`,
    body_text: `Is the hall free for the ${word} club? Thanks.`,
  });
  await bench.person.act({ type: 'approve-act', wantId, actId: body.act_id });
  return { ...deal, word, actId: body.act_id as string, thread: `${deal.dealId}_${body.act_id}` };
}
