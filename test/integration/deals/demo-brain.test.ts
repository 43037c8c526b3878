import { describe, expect, test } from 'vitest';
import shipped from '../../../assets/practice-wants.json' with { type: 'json' };
import { exerciseWant } from '../../../src-main/practice/index.ts';
import { lastChecks } from '../../../src-shared/practice.ts';
import { testAgent } from '../../support/agent.ts';
import { dealScene, FULL_TOOLS } from '../../support/deal-scene.ts';
import { LINE_MODES } from '../../support/practice.ts';

describe('the demo brain', () => {
  test('saves a checkpoint and completes a goal, for nothing, marked as scripted', async () => {
    const { agent } = await testAgent();
    const run = await agent.goals.run(
      'Save a checkpoint recording the number 42, then complete with that number.',
    );

    expect(run).toMatchObject({
      status: 'completed',
      checkpoint: { data: { number: 42 } },
      result: { summary: expect.stringMatching(/42.*scripted sample/) },
    });
    expect(agent.store.spend.total()).toMatchObject({ usd: 0, unpricedCalls: 0 });
    expect(agent.store.journal.read({ kinds: ['model.response'] })[0]?.marks).toContain('scripted');
  });

  test('delivers any want with no refusal, and says in each piece that it is a sample', async () => {
    const scene = await dealScene({ config: { worker: { max_open_deals: 20 } } });
    const odd = [
      '🎹',
      'ピアノの調律師を探して',
      `A very long want ${'without an end '.repeat(120)}`,
      'Email a@example.org about https://example.org/x <b>now</b>',
      'TBD: reset my password for [name]',
    ];
    const texts = [...shipped.map(({ text }) => text), ...odd];
    const wants = await Promise.all(
      texts.map((text) => scene.bench.postWant({ text, script: {} })),
    );
    const delivered = await scene.workUntil(
      Promise.all(wants.map(({ id }) => scene.bench.untilDelivered(id))),
    );

    expect(scene.payloads('bench.refusal')).toEqual([]);
    for (const { proposals, plan, deal } of delivered) {
      const pieces = [
        proposals[0]?.body,
        plan?.overview,
        ...deal!.steps.flatMap(({ handIns }) => handIns.map(({ note }) => note)),
      ];
      for (const piece of pieces) expect(piece).toContain('scripted sample');
    }
  });
});

describe.each(LINE_MODES)('the demo deal on $mode', ({ line, settings }) => {
  async function priceList(config = {}) {
    const scene = await dealScene({ line, config, settings });
    const script = { ignoreChecks: true };
    const { id } = await scene.bench.postWant({ ...exerciseWant('price-list'), script });
    const want = await scene.workUntil(scene.bench.untilDelivered(id));
    const { files, handIns } = want.deal!.steps.at(-1)!;
    return {
      types: files.map(({ type }) => type),
      said: JSON.stringify(handIns),
      failed: lastChecks(want)?.flatMap(({ name, passed }) => (passed ? [] : name)),
    };
  }

  test('with no renderer it still delivers, and says what it lacks', async () => {
    const { types, said, failed } = await priceList({
      runtime: { tools: [...FULL_TOOLS, 'files.convert'] },
      providers: { browser_path: '/no/such/browser' },
    });
    expect(types).toEqual(['pdf', 'xlsx']);
    expect(said).toContain('could not draw the page');
    expect(failed).toEqual(['The logo is on it']);
  });

  test('with no files.convert it hands in the plain PDF alone', async () => {
    const { types, said } = await priceList();
    expect(types).toEqual(['pdf']);
    expect(said).toContain('lacks the files.convert tool');
  });
});
