import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { DealBook } from '../../../src-main/market/index.ts';
import { dealWithMail } from '../../support/mail-deal.ts';
import { marketAgent } from '../../support/market.ts';
import { startTestBench } from '../../support/practice.ts';
import { testTerminal } from '../../support/terminal.ts';
import { startToolRun } from '../../support/tool-run.ts';

const tools = ['email.list', 'email.read', 'email.reply'];

/** A bench provider that adds these threads to each proposal's list, or only to that of `under`. */
const addingThreads = (threads: object[]) => `const threads = ${JSON.stringify(threads)};
export default ({ http }) => ({ ...http, async request(call) {
  const thread = threads.find(({ id }) => call.path.endsWith('/threads/' + id));
  if (thread) return { ok: true, status: 200, code: '', sentence: '', body: { thread } };
  const reply = await http.request(call);
  const asked = call.query?.proposal_id;
  if (asked) reply.body.threads.push(...threads.filter(({ under = asked }) => under === asked));
  return reply;
} });`;

async function twoDeals() {
  const bench = await startTestBench();
  const { agent, identity, configPath } = await marketAgent(bench, {
    config: {
      runtime: { tools },
      providers: { email: 'book_of_houses' },
      toll_bench: { module: 'provider.mjs' },
    },
  });
  const ann = await dealWithMail(bench, identity, 'quokka');
  const ben = await dealWithMail(bench, identity, 'axolotl');
  const book = new DealBook(agent.store);
  for (const { wantId: want, dealId: deal_id } of [ann, ben])
    book.record({ want, round: 1 }, 'deal.signed', { deal_id, deadline: null });
  const act = { step_id: 's', act_id: 'act-7', kind: 'email', state: 'executed', summary: '' };
  book.record({ want: ann.wantId, round: 1 }, 'deal.act', act);
  const threads = [
    { id: 'by-act', act_id: 'act-7' },
    { id: 'by-deal', deal_id: ben.dealId },
    { id: 'by-list', under: ben.proposalId },
    { id: 'stray', subject: 'Your invoice' },
    { id: 'of-none', proposal_id: null, under: ann.proposalId },
    { id: 'of-a-past-deal', proposal_id: 'ended-long-ago', under: ann.proposalId },
  ];
  writeFileSync(join(agent.directory, 'provider.mjs'), addingThreads(threads));

  const runOf = async (want?: string) =>
    startToolRun(agent.store, await agent.tools(), undefined, { want });
  async function seenBy(want?: string) {
    const listed = await (await runOf(want)).call<{ messages: { id: string }[] }>('email.list');
    return new Set(listed.messages.map(({ id }) => id));
  }
  return { agent, configPath, ann, ben, runOf, seenBy };
}

test("a thread is a deal's only if its act or the bench ties it there, and goals have all", async () => {
  const { ann, ben, runOf, seenBy } = await twoDeals();
  expect(await seenBy(ann.wantId)).toEqual(new Set([ann.thread, 'by-act']));
  expect(await seenBy(ben.wantId)).toEqual(new Set([ben.thread, 'by-deal', 'by-list']));
  expect(await seenBy(ann.dealId)).toEqual(new Set([ann.thread, 'by-act']));
  expect((await seenBy()).size).toBe(8);

  const run = await runOf(ann.wantId);
  const refusalOf = (message_id: string) => run.refusal('email.read', { message_id });
  expect(await refusalOf(ben.thread)).toBe(await refusalOf('no-such-thread'));
});

test('the owner gives a thread to a deal, and takes one from it, with the command', async () => {
  const { agent, configPath, ann, ben, runOf, seenBy } = await twoDeals();
  const assigned = await testTerminal().run(['mail', 'assign', configPath, 'stray', ann.dealId]);
  expect(assigned).toMatchObject({ code: 0, stdout: expect.stringContaining(ann.wantId) });
  await agent.market.assignMail(ann.thread, null);

  expect(await seenBy(ann.wantId)).toEqual(new Set(['by-act', 'stray']));
  expect(await seenBy(ben.wantId)).not.toContain('stray');
  expect(await (await runOf(ann.wantId)).call('email.read', { message_id: 'stray' })).toMatchObject(
    { thread: { subject: 'Your invoice' } },
  );
  await expect(agent.market.assignMail('stray', 'unknown')).rejects.toThrow(/no open deal/);
  await expect(agent.market.assignMail('unknown', ann.wantId)).rejects.toThrow(/no such/i);
});

test("a mailbox of the owner's own module stays shared, and the inbox says so", async () => {
  const { agent, notices } = await marketAgent(await startTestBench(), {
    config: { runtime: { tools }, providers: { email: 'module', email_module: 'mail.mjs' } },
  });
  const source = `export default { list: async () => [{ id: 'mine' }], read() {}, reply() {} };`;
  writeFileSync(join(agent.directory, 'mail.mjs'), source);
  const run = await startToolRun(agent.store, await agent.tools(), undefined, { want: 'ann' });
  expect(await run.call('email.list')).toEqual({ messages: [{ id: 'mine' }] });
  expect(notices()).toMatchObject([{ title: 'Every deal can read your mailbox' }]);
});
