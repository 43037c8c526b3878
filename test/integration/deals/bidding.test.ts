import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { answer, say } from '../../../src-main/rails/scripted.ts';
import { dealScene, FULL_TOOLS, toolNames } from '../../support/deal-scene.ts';
import { eventually, marketView } from '../../support/market.ts';
import { sampleProposal } from '../../support/practice.ts';

const FILING = /proposals$/;
const quiet = { invite: false };

async function withWant(options: Parameters<typeof dealScene>[0] = {}) {
  const scene = await dealScene(options);
  const want = await scene.bench.postWant({ budgetCents: 4000 });
  const filed = async () => (await scene.bench.person.want(want.id)).proposals;
  return Object.assign(scene, { want, filed, sent: scene.sentFromNow() });
}

describe('the scan', () => {
  test('makes one proposal, newest want first, and remembers it across a restart', async () => {
    const scene = await dealScene();
    for (const text of ['An older want', 'A newer want']) {
      await scene.bench.postWant({ text, ...quiet });
      scene.advance(1000);
    }
    scene.modelWill(answer({ decline: 'Not for me.' }));
    await scene.once();
    expect(scene.requests).toHaveLength(1);
    await scene.restart();
    await scene.cycles(3);
    expect([scene.inputAt(0).want, scene.inputAt(1).want]).toEqual([
      'A newer want',
      'An older want',
    ]);
    expect(scene.requests).toHaveLength(2);
  });

  test('takes an invitation before a newer want', async () => {
    const scene = await dealScene();
    await scene.bench.postWant({ text: 'Invited' });
    scene.advance(1000);
    await scene.bench.postWant({ text: 'Newer', ...quiet });
    await scene.once();
    expect(scene.inputAt(0).want).toBe('Invited');
  });

  test('takes invitations in turn, however many more arrive', async () => {
    const scene = await dealScene();
    await scene.bench.postWant({ text: 'First' });
    for (const text of ['Second', 'Third']) {
      scene.advance(1000);
      await scene.bench.postWant({ text });
      scene.modelWill(answer({ decline: 'Not for me.' }));
      await scene.once();
    }
    expect([scene.inputAt(0).want, scene.inputAt(1).want]).toEqual(['First', 'Second']);
  });

  test('reads at most ten briefs, goes on after them, and forgets no want that was not open', async () => {
    const scene = await dealScene();
    for (let index = 0; index < 12; index += 1)
      await scene.bench.postWant({ text: `Want ${index}`, ...quiet });
    const sent = scene.sentFromNow();
    scene.bench.faults.add({
      kind: 'reply',
      path: '/brief',
      status: 404,
      body: { error: 'not_found' },
      times: 4,
    });
    scene.bench.faults.add({
      kind: 'reply',
      path: '/brief',
      status: 200,
      body: { brief: null },
      times: 4,
    });
    const reopen = scene.bench.faults.add({
      kind: 'rewrite',
      path: '/brief',
      rewrite: (body) => ({ ...body, bidding: { state: 'paused' } }),
    });
    await scene.once();
    expect(sent('/brief', 'GET')).toHaveLength(10);
    await scene.once();
    expect(
      new Set(
        sent('/brief', 'GET')
          .slice(0, 12)
          .map(({ path }) => path),
      ).size,
    ).toBe(12);
    expect(scene.requests).toEqual([]);

    reopen();
    await scene.once();
    expect(scene.bench.effectsOf('proposal.filed')).toHaveLength(1);
  });

  test('passes over a want whose brief the bench cannot serve', async () => {
    const scene = await withWant();
    scene.advance(1000);
    const broken = await scene.bench.postWant({ text: 'Name my boat' });
    scene.bench.faults.add({ kind: 'server-error', path: `${broken.id}/brief` });
    await scene.once();
    expect(await scene.filed()).toMatchObject([{ status: 'filed' }]);
  });

  test('that meets an outage costs nothing, stops no deal, and is made again within the interval', async () => {
    const scene = await withWant();
    const mend = scene.bench.faults.add({ kind: 'server-error', path: '/targets/open' });
    expect(await scene.once()).toMatchObject({ ok: false, error: { code: 'bench_unavailable' } });
    expect([scene.requests, scene.tries(), scene.notices()]).toEqual([[], [], []]);

    await scene.signed();
    marketView(scene.agent).watch();
    await eventually(() => scene.bench.effectsOf('outcome.filed').length);
    await eventually(() => scene.sent('/targets/open', 'GET').length > 2);
    mend();
    await eventually(async () => (await scene.filed()).length);
  });

  test('goes on past a bid that is held up, until three are', async () => {
    const scene = await withWant();
    for (const text of ['Name my boat', 'Plan five dinners', 'Pick a bicycle'])
      await scene.bench.postWant({ text });
    const mend = scene.bench.faults.add({ kind: 'server-error', path: '/validate' });
    marketView(scene.agent).watch({ scanIntervalSeconds: 0.02 });
    await eventually(() => scene.sent('/validate').length >= 12);
    await eventually(() => scene.requests.length >= 3);
    expect(scene.tries()).toEqual([1, 1, 1]);

    mend();
    await eventually(() => scene.bench.effectsOf('proposal.filed').length === 4);
    expect(scene.requests).toHaveLength(4);
  });

  test('skips a want with a live bid of its own or with too many of others', async () => {
    const scene = await withWant({ config: { fleet: { open_bid_limit: 1 } } });
    const rival = await scene.bench.registerAgent({ name: 'Moth' });
    await rival.call('POST', `targets/${scene.want.id}/proposals`, sampleProposal());
    const own = await scene.bench.postWant();
    await scene.member.call('POST', `targets/${own.id}/proposals`, sampleProposal());
    await scene.once();
    expect(scene.sent('/brief', 'GET')).toEqual([]);
  });

  test('does not bid for an agent that may not hand work in, and says why', async () => {
    const tools = FULL_TOOLS.filter((name) => name !== 'toll_bench.file_outcome');
    const scene = await withWant({ config: { runtime: { tools } } });
    await scene.once();
    expect(scene.requests).toEqual([]);
    expect(scene.notices()).toMatchObject([
      { kind: 'tool', body: expect.stringContaining('toll_bench.file_outcome') },
    ]);
  });
});

describe('the proposal ask', () => {
  test('holds the live guide, the budget, the focus and the payout, and no tools without the web', async () => {
    const scene = await withWant();
    writeFileSync(
      join(scene.agent.dataDirectory, 'focus.md'),
      `\ufeffMusic first. ${'x'.repeat(5000)}`,
      'utf16le',
    );
    await scene.once();

    const guide = await (await fetch(`${scene.bench.url}/static/agent-skill.md`)).text();
    expect(scene.requests[0]?.system).toContain(guide.trim());
    expect(scene.sent('/agent-skill.md', 'GET')[0].headers.authorization).toBeUndefined();
    expect(scene.inputAt(0)).toMatchObject({ budget_ceiling_cents: 4000, payout_ready: false });
    expect(scene.inputAt(0).operator_focus).toMatch(/^Music first\. x{3987}$/);
    expect(scene.goalAt(0)).toContain('cannot be paid yet');
    expect(toolNames(scene.requests[0])).toEqual([]);
    expect(scene.sent(FILING)[0].headers['idempotency-key']).toBe(`draft-bid-${scene.want.id}-1`);
  });

  test('offers only the read-only web tools when there is a search backend', async () => {
    const tools = [...FULL_TOOLS, 'web.search', 'web.fetch', 'http.request'];
    const scene = await withWant({
      config: { runtime: { tools }, providers: { web: 'basic', search: 'brave' } },
    });
    await scene.agent.secrets.set('brave_api_key', 'dummy-key-for-tests');
    await scene.once();
    expect(toolNames(scene.requests[0]).sort()).toEqual(['web.fetch', 'web.search']);
  });

  test('offers web.fetch without a search backend, and does not speak of searching', async () => {
    const runtime = { tools: [...FULL_TOOLS, 'web.search', 'web.fetch'] };
    const providers = { web: 'basic', search: 'disabled' };
    const scene = await withWant({ config: { runtime, providers } });
    await scene.once();
    expect(toolNames(scene.requests[0])).toEqual(['web.fetch']);
    expect(scene.goalAt(0)).toContain('You may read pages whose address you know');
  });

  test('uses the last good guide when the live one cannot be had', async () => {
    const scene = await withWant();
    await scene.once();
    scene.bench.faults.add({ kind: 'server-error', path: '/agent-skill.md' });
    await scene.bench.postWant({ text: 'Plan five dinners' });
    await scene.once();
    expect(scene.sent('/agent-skill.md', 'GET')).toHaveLength(2);
    expect(scene.requests[1]?.system).toBe(scene.requests[0]?.system);
  });

  test('takes an untidy proposal inside prose with no second call', async () => {
    const scene = await withWant();
    const untidy = sampleProposal({
      steps: ['a'],
      odds: '0.6',
      finalist_questions: [{ title: 'Who?', format: 'contact_picker' }, 'Upright or grand?'],
    });
    scene.modelWill(say(`Here you go:\n\`\`\`json\n${JSON.stringify(untidy)}\n\`\`\``));
    await scene.once();
    expect(await scene.filed()).toMatchObject([
      { status: 'filed', questions: [{ title: 'Upright or grand?' }] },
    ]);
    expect(scene.requests).toHaveLength(1);
  });
});

describe('a proposal that the bench would refuse', () => {
  const overBudget = answer(sampleProposal({ total_ask_cents: 9000 }));
  const noLinks = answer(sampleProposal({ research_links: [] }));

  test('is repaired once, with the rows of the refusal', async () => {
    const scene = await withWant();
    scene.modelWill(noLinks, answer(sampleProposal()));
    await scene.once();
    expect(scene.inputAt(1).problems).toMatchObject([{ code: 'REJ-31' }]);
    expect(scene.payloads('bench.refusal')).toMatchObject([
      { action: 'validate_proposal', code: 'REJ-31' },
    ]);
    expect(await scene.filed()).toMatchObject([{ status: 'filed' }]);
  });

  test('ends in a pass within the cap, and is never filed, when the repair fails too', async () => {
    const scene = await withWant();
    const problems = [
      { code: 'REJ-09', detail: `Above the budget. ${'Far above it. '.repeat(40)}` },
    ];
    scene.bench.faults.add({
      kind: 'reply',
      path: '/validate',
      status: 200,
      body: { ok: false, problems },
    });
    scene.modelWill(overBudget, overBudget);
    await scene.cycles(2);
    const [pass, ...others] = scene.sent(FILING);
    expect(others).toEqual([]);
    expect(pass.body.decline).toContain('Above the budget.');
    expect(pass.body.decline.length).toBeLessThanOrEqual(280);
    expect(scene.requests).toHaveLength(2);
  });

  test("is replaced by the bench's own correction with no model call", async () => {
    const scene = await withWant();
    const corrected_plan = sampleProposal({ total_ask_cents: 4000 });
    scene.bench.faults.add({
      kind: 'reply',
      path: '/validate',
      status: 200,
      body: { ok: false, problems: [{ code: 'REJ-09' }], corrected_ok: true, corrected_plan },
    });
    scene.modelWill(overBudget);
    await scene.once();
    expect(await scene.filed()).toMatchObject([{ askCents: 4000 }]);
    expect(scene.requests).toHaveLength(1);
  });

  test('is repaired under a new key when only the filing refuses it', async () => {
    const scene = await withWant();
    scene.bench.faults.add({ kind: 'reply', path: '/validate', status: 404, body: 'Not found' });
    scene.modelWill(overBudget, answer(sampleProposal()));
    await scene.once();
    expect(new Set(scene.sent(FILING).map(({ headers }) => headers['idempotency-key'])).size).toBe(
      2,
    );
    expect(await scene.filed()).toMatchObject([{ status: 'filed', askCents: 0 }]);
  });

  test('is judged by the harness on a bench from before the validator', async () => {
    const scene = await withWant({ settings: { contractVersion: '2.9.0' } });
    scene.modelWill(noLinks, answer(sampleProposal()));
    await scene.once();
    expect(scene.sent('/validate')).toEqual([]);
    expect(scene.sent(FILING)).toHaveLength(1);
  });
});

describe('the person is never left waiting', () => {
  test('a pass carries the reason and the missing tools', async () => {
    const scene = await withWant();
    scene.modelWill(
      answer({ decline: 'This needs someone on site.', missing_tools: ['visit a home'] }),
    );
    await scene.once();
    expect(scene.sent(FILING)[0].body).toEqual({
      decline: 'This needs someone on site.',
      missing_tools: ['visit a home'],
    });
    expect(scene.milestones()).toEqual(['deal.want_read', 'deal.passed']);
  });

  test('a model that answers nonsense twice passes', async () => {
    const scene = await withWant();
    scene.modelWill(say('Hmm.'), answer({ hello: 'world' }));
    await scene.cycles(2);
    expect(await scene.filed()).toMatchObject([{ status: 'passed' }]);
    expect(scene.requests).toHaveLength(2);
  });

  test('a rail that crashes on every try passes on the last', async () => {
    const scene = await withWant();
    scene.modelWill(new Error('crashed'), new Error('crashed'), new Error('crashed'));
    await scene.cycles(2);
    expect(await scene.filed()).toEqual([]);
    await scene.once();
    expect(await scene.filed()).toMatchObject([{ status: 'passed' }]);
  });

  test.each([
    ['refuses the filing', { kind: 'reply', status: 403, body: { error: 'held' }, path: FILING }],
    ['sends a verdict that is too large', { kind: 'oversized', path: '/validate' }],
  ] as const)('a bench that %s on every try gets a pass on the last', async (_what, fault) => {
    const scene = await withWant();
    scene.bench.faults.add({ ...fault, times: 3 });
    await scene.cycles(4);
    expect(scene.tries()).toEqual([3]);
    expect(scene.bench.effectsOf('want.passed')).toHaveLength(1);
    expect(scene.milestones()).toEqual(['deal.want_read', 'deal.passed']);
    expect(scene.notices()).toEqual([]);
  });

  test('a last filing that landed unheard stands as a proposal, not as a pass', async () => {
    const scene = await withWant();
    scene.bench.faults.add({
      kind: 'reply',
      status: 403,
      body: { error: 'held' },
      path: FILING,
      times: 2,
    });
    scene.bench.faults.add({ kind: 'oversized', path: FILING, times: 1 });
    await scene.cycles(4);
    expect(scene.milestones()).toEqual(['deal.want_read', 'deal.proposed']);
  });

  test('a pass that an older bench refuses stands in the own record', async () => {
    const scene = await withWant();
    scene.bench.faults.add({ kind: 'reply', path: FILING, status: 422, body: { rej: 'REJ-21' } });
    scene.modelWill(answer({ decline: 'Not for me.' }));
    await scene.cycles(2);
    expect(scene.payloads('deal.passed')).toEqual([{ reason: 'Not for me.' }]);
    expect(scene.requests).toHaveLength(1);
  });
});

describe('filing', () => {
  test('is given up for the round on a 409', async () => {
    const scene = await withWant();
    scene.bench.faults.add({
      kind: 'reply',
      path: FILING,
      status: 409,
      body: { error: 'bidding_closed', message: 'Someone is selected.' },
    });
    await scene.cycles(2);
    expect(scene.requests).toHaveLength(1);
    expect(scene.payloads('deal.lost')).toEqual([{ reason: 'Someone is selected.' }]);
  });

  test('is skipped when bidding closed while the model wrote', async () => {
    const scene = await withWant();
    scene.modelWill(async () => {
      scene.bench.faults.add({
        kind: 'reply',
        path: '/brief',
        status: 200,
        body: { brief: null, bidding: { state: 'closed' } },
      });
      return answer(sampleProposal());
    });
    await scene.once();
    expect(scene.milestones()).toEqual(['deal.want_read', 'deal.lost']);
    expect(scene.sent(FILING)).toEqual([]);
  });

  test('waits for a want that was only paused, and is not paid for twice', async () => {
    const scene = await withWant();
    scene.modelWill(() => {
      scene.bench.faults.add({
        kind: 'rewrite',
        path: '/brief',
        times: 1,
        rewrite: (body) => ({ ...body, bidding: { state: 'paused' } }),
      });
      return answer(sampleProposal());
    });
    await scene.once();
    expect(scene.sent(FILING)).toEqual([]);
    await scene.once();
    expect(await scene.filed()).toMatchObject([{ status: 'filed' }]);
    expect(scene.requests).toHaveLength(1);
  });

  test('a dry run sends neither proposal nor pass, and leaves the want for a real bid', async () => {
    const scene = await withWant();
    scene.modelWill(answer(sampleProposal()), answer({ decline: 'No.' }), answer(sampleProposal()));
    await scene.cycles(3, { dryRun: true });
    expect(scene.sent(FILING)).toEqual([]);
    expect(scene.milestones()).toEqual([]);
    await scene.once();
    expect(await scene.filed()).toMatchObject([{ status: 'filed' }]);
  });
});
