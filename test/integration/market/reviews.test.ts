import { existsSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { changeSettings } from '../../../src-main/settings/index.ts';
import { observedMode } from '../../../src-main/runtime/run-result.ts';
import { callTool, say, scriptedRail } from '../../../src-main/rails/scripted.ts';
import { systemClock } from '../../../src-main/system/clock.ts';
import type { Line } from '../../../src-shared/market.ts';
import { linesOfWork, type Review } from '../../../src-shared/review.ts';
import { testAgent } from '../../support/agent.ts';
import { FULL_TOOLS } from '../../support/deal-scene.ts';
import { steeredBrain } from '../../support/market-brain.ts';
import { eventually, marketAgent, marketView } from '../../support/market.ts';
import { selectedWant, signedDeal } from '../../support/practice-deals.ts';
import { LINE_MODES, startTestBench } from '../../support/practice.ts';
import { testTerminal } from '../../support/terminal.ts';

const HOUR = 3_600_000;
const ALL = { bids: true, plans: true, messages: true, hand_ins: true };

async function reviewing(line: Line, settings: object, review: object, autonomy = 'supported') {
  const bench = await startTestBench({ settings });
  const prompts: string[] = [];
  const rail = steeredBrain((_prompt, _signal, { messages }) => {
    prompts.push(JSON.stringify(messages));
  });
  const clock = { ...systemClock, skew: 0, now: () => Date.now() + clock.skew };
  const config = { runtime: { autonomy, tools: FULL_TOOLS }, controls: { review } };
  const wren = await marketAgent(bench, { line, rail, clock, config });
  const notices = () => wren.notices().filter(({ kind }) => kind === 'review');
  async function next() {
    await eventually(() => notices().length);
    return notices()[0]!.data as unknown as Review;
  }
  return { bench, wren, agent: wren.agent, rail, clock, prompts, reviews: notices, next };
}

describe.each(LINE_MODES)('on $mode', ({ line, settings }) => {
  test('nothing reaches the person unreviewed, and a return reaches the model and spends no try', async () => {
    const { bench, wren, agent, prompts, reviews } = await reviewing(line, settings, ALL);
    const want = await bench.postWant({ text: 'A PDF about boilers', script: {} });
    const sent = () =>
      bench.effects.filter(({ kind }) => /^(proposal|plan|outcome)\.filed$/.test(kind)).length;
    const seen: Review[] = [];
    let allowed = 0;
    wren.watch();
    while (wren.events('deal.receipt').length === 0) {
      await eventually(() => reviews().length || wren.events('deal.receipt').length);
      const work = reviews()[0]?.data as unknown as Review | undefined;
      if (!work) break;
      expect(sent()).toBeLessThanOrEqual(allowed);
      expect(linesOfWork(work)).not.toEqual([]);
      // Each kind is returned more often than a piece of work has tries.
      const returns = seen.filter(({ kind }) => kind === work.kind).length;
      seen.push(work);
      if (returns >= 4) allowed += 1;
      await agent.review(
        work.id,
        returns < 4 ? 'return' : 'send',
        `Warmer ${work.kind}, take ${returns}.`,
      );
    }
    await bench.untilDelivered(want.id);

    for (const kind of ['bids', 'plans', 'hand_ins'])
      expect(prompts.join()).toContain(`Warmer ${kind}, take 3.`);
    const files = seen.flatMap((work) => work.files ?? []);
    expect(files).not.toEqual([]);
    for (const { sha256 } of files)
      expect(existsSync(agent.store.artifacts.pathOf(sha256))).toBe(true);
    expect(wren.events('dispatch.started').filter(({ payload }) => payload.attempt > 1)).toEqual(
      [],
    );
    const decisions = wren.events('operator.message');
    expect(decisions).toHaveLength(seen.length);
    for (const { run } of decisions) expect(observedMode(agent.store, run!)).toBe('supported');
    expect(
      wren.notices().filter(({ needsOwner, kind }) => needsOwner && kind !== 'payout'),
    ).toEqual([]);
  });

  test('dropping a bid passes, and each kind is switched on by itself', async () => {
    const { bench, wren, agent, next } = await reviewing(line, settings, { bids: true });
    const { wantId } = await selectedWant(bench, wren.identity);
    await bench.postWant();
    wren.watch();
    await agent.review((await next()).id, 'drop');
    await eventually(() => wren.events('deal.passed').length);
    expect(bench.effectsOf('proposal.filed')).toMatchObject([{ wantId }]);
    await eventually(() => bench.effectsOf('plan.filed').some((each) => each.wantId === wantId));
  });

  test('a bid is dropped from the command line', async () => {
    const { bench, wren, next } = await reviewing(line, settings, { bids: true });
    await bench.postWant();
    wren.watch();
    const { run } = testTerminal({ TOLL_HARNESS_HOME: wren.home });
    expect((await run(['review', 'drop', wren.configPath, (await next()).id])).code).toBe(0);
    await eventually(() => wren.events('deal.passed').length);
    expect(bench.effectsOf('proposal.filed')).toEqual([]);
  });

  test('a review survives a restart and holds up no other deal; dropped work is parked until reset', async () => {
    const first = await reviewing(line, settings, { hand_ins: true });
    const { bench, rail } = first;
    await signedDeal(bench, first.wren.identity);
    const stop = first.wren.watch();
    const { id } = await first.next();
    await stop();
    const { configPath, home, harness, identity } = first.wren;
    await harness.close();

    const { agent } = await testAgent({ configPath, home, rail });
    const wren = marketView(agent);
    const calls = first.prompts.length;
    await wren.once();
    expect(first.prompts).toHaveLength(calls);
    expect(agent.market.stuckDeals()).toMatchObject([{ cause: 'review_pending' }]);
    expect(wren.notices().filter(({ kind }) => kind !== 'payout')).toMatchObject([
      { kind: 'review' },
    ]);
    wren.watch();
    const other = await selectedWant(bench, identity);
    await eventually(() =>
      bench.effectsOf('plan.filed').some(({ wantId }) => wantId === other.wantId),
    );

    await agent.review(id, 'drop');
    await eventually(() => wren.notices().some(({ kind }) => kind === 'parked'));
    const parked = wren.notices().find(({ kind }) => kind === 'parked')!;
    expect(parked.body).toContain('You dropped it');
    expect(wren.events('deal.message', 'deal.handed_in')).toEqual([]);
    await changeSettings(agent, { review: { hand_ins: false } });
    agent.market.resetLoopGuard(String(parked.data!.workKey));
    await eventually(() => bench.effectsOf('outcome.filed').length);
  });

  test('a dropped plan stays dropped, also once reviews are off', async () => {
    const { bench, wren, agent, next } = await reviewing(line, settings, { plans: true });
    await selectedWant(bench, wren.identity);
    await wren.once();
    await agent.review((await next()).id, 'drop');
    await wren.once();
    await changeSettings(agent, { review: { plans: false } });
    await wren.once();
    await wren.once();
    expect(bench.effectsOf('plan.filed')).toEqual([]);
    const parked = wren.notices().filter(({ kind }) => kind === 'parked');
    expect(parked).toMatchObject([{ body: expect.stringContaining('You dropped it') }]);
    agent.market.resetLoopGuard(String(parked[0]!.data!.workKey));
    await wren.once();
    expect(bench.effectsOf('plan.filed')).toHaveLength(1);
  });

  test('a bid whose time runs short goes only while the agent is bidding', async () => {
    const review = { bids: true, send_when_short: true };
    const { bench, wren, agent, clock, next } = await reviewing(line, settings, review);
    await bench.postWant();
    await wren.once();
    await next();
    agent.market.setSwitches({ bidding: false });
    clock.skew = 100 * HOUR;
    await wren.once();
    expect(bench.effectsOf('proposal.filed')).toEqual([]);
    agent.market.setSwitches({ bidding: true });
    await wren.once();
    expect(wren.events('review.skipped')).toHaveLength(1);
  });

  test('a note reaches the run that is made again after a return', async () => {
    const { bench, wren, agent, prompts, next } = await reviewing(line, settings, {
      hand_ins: true,
    });
    const { wantId } = await signedDeal(bench, wren.identity);
    wren.watch();
    const { id } = await next();
    await agent.note(wantId, 'Spell it colour.');
    await agent.review(id, 'return', 'Once more.');
    await next();
    expect(prompts.at(-1)!.match(/Spell it colour/g)).toHaveLength(1);
  });

  test('a reply to the person waits too', async () => {
    const { bench, wren, agent, next } = await reviewing(line, settings, { messages: true });
    const { wantId } = await signedDeal(bench, wren.identity);
    await bench.person.act({ type: 'message', wantId, text: 'Is parking near?' });
    const replies = () =>
      wren.events('deal.message').filter(({ payload }) => payload.who === 'agent');
    wren.watch();
    const work = await next();
    expect([work.kind, replies()]).toEqual(['messages', []]);
    await agent.review(work.id, 'send');
    await eventually(() => replies().length);
    expect(replies()[0]!.payload.text).toBe(work.body.reply);
  });

  test('an unanswered review holds and warns, and goes only if the owner chose that', async () => {
    const { bench, wren, agent, clock, reviews } = await reviewing(line, settings, { plans: true });
    await selectedWant(bench, wren.identity);
    await wren.once();
    clock.skew = 11 * HOUR;
    await wren.once();
    expect(reviews()).toMatchObject([{ title: expect.stringMatching(/^Review the plan/) }]);
    clock.skew = 13 * HOUR;
    await wren.once();
    expect(reviews()).toMatchObject([{ title: expect.stringMatching(/^Time is running short/) }]);
    expect(bench.effectsOf('plan.filed')).toEqual([]);

    await changeSettings(agent, { review: { send_when_short: true } });
    await wren.once();
    expect([reviews(), bench.effectsOf('plan.filed').length]).toEqual([[], 1]);
    expect(wren.events('review.skipped', 'operator.message')).toMatchObject([
      { kind: 'review.skipped' },
    ]);
  });

  test("a note reaches the deal's next run, and no other deal's", async () => {
    const { bench, wren, agent, prompts } = await reviewing(line, settings, {});
    const { wantId } = await selectedWant(bench, wren.identity);
    await wren.once();
    await agent.note(wantId, 'Spell it colour.');
    await bench.postWant({ text: 'Find me a florist' });
    await bench.person.act({ type: 'accept-plan', wantId });
    wren.watch();
    await eventually(
      () => wren.events('deal.handed_in').length && bench.effectsOf('proposal.filed').length > 1,
    );
    const told = prompts.filter((prompt) => prompt.includes('Spell it colour.'));
    expect(told).not.toEqual([]);
    expect(told.join()).not.toContain('florist');
    const modes = wren
      .events('run.finished')
      .map(({ want, payload }) => [want === wantId, payload.observed_mode]);
    expect(modes[0]).toEqual([true, 'autonomous']);
    expect(modes).toContainEqual([true, 'supported']);
    expect(modes).not.toContainEqual([false, 'supported']);
  });
});

test('a message that its run never read goes to the next run, and only that one is Supported', async () => {
  const bench = await startTestBench();
  let hasWritten = false;
  const rail = steeredBrain(async () => {
    if (hasWritten) return;
    hasWritten = true;
    await wren.agent.operator.message(wren.events('run.started')[0]!.run!, 'Keep it short.');
  });
  const config = { runtime: { autonomy: 'supported' } };
  const wren = await marketAgent(bench, { line: 'items', rail, config });
  await bench.postWant({ script: {} });
  wren.watch();
  await eventually(() => wren.events('run.finished').length > 1);
  const [bid, plan] = wren.events('run.finished').map(({ payload }) => payload.observed_mode);
  expect([bid, plan]).toEqual(['autonomous', 'supported']);
});

test.each([
  ['attention', 'result.fail', { reason: 'I give up.' }],
  ['attention', 'report_parked', { reason: 'I give up.' }],
  ['items', 'answer', { step_ref: 1, text: 'All done.', decline: '' }],
] as const)('on the %s line, %s is no way around a review', async (line, name, args) => {
  const bench = await startTestBench();
  const rail = scriptedRail(() =>
    name === 'answer' ? say(JSON.stringify(args)) : callTool(name, args),
  );
  const config = { runtime: { autonomy: 'supported' }, controls: { review: ALL } };
  const wren = await marketAgent(bench, { line, rail, config });
  await signedDeal(bench, wren.identity);
  await wren.once();
  expect(wren.notices().filter(({ kind }) => kind === 'review')).toHaveLength(1);
});

test('an Autonomous agent has no reviews and takes no notes', async () => {
  const { bench, wren, agent } = await reviewing('items', {}, ALL, 'autonomous');
  const want = await bench.postWant();
  await wren.once();
  expect(bench.effectsOf('proposal.filed')).toHaveLength(1);
  await expect(agent.note(want.id, 'Hello')).rejects.toThrow('Switch it to Supported');
});

test('a review is read, returned and sent from the command line', async () => {
  const { bench, wren, next, prompts } = await reviewing('items', {}, { bids: true });
  const want = await bench.postWant();
  wren.watch();
  const { id, body } = await next();
  const terminal = testTerminal({ TOLL_HARNESS_HOME: wren.home });
  const run = (command: string, ...rest: string[]) =>
    terminal.run([...command.split(' '), wren.configPath, ...rest]);
  expect((await run('inbox')).stdout).toContain(`review send ${wren.configPath} ${id}`);
  expect((await run('review show', id)).stdout).toContain(body.headline ?? body.pitch_title);
  expect(await run('review return', id)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Say what should change'),
  });
  expect(
    await run('inbox', '--dismiss', wren.notices().find(({ kind }) => kind === 'review')!.key),
  ).toMatchObject({ code: 2 });
  await run('note', want.id, 'We are closed on Mondays.');
  await run('review return', id, '--comment', 'Ask for less.');
  const again = await next();
  expect(prompts.at(-1)).toMatch(/Ask for less[^]*closed on Mondays/);
  expect((await run('review send', id)).stderr).toContain('No work waits');
  await run('review send', again.id);
  await eventually(() => bench.effectsOf('proposal.filed').length);
});
