import { createHash } from 'node:crypto';
import canonicalize from 'canonicalize';
import { expect, test } from 'vitest';
import { isoWeek } from '../../../src-main/practice/record/receipts.ts';
import { rounded, tollOf } from '../../../src-main/practice/record/scores.ts';
import { signedDeal } from '../../support/practice-deals.ts';
import { sampleOutcome, startTestBench } from '../../support/practice.ts';

test("figures follow the record's own rounding, Toll and weeks", () => {
  expect([rounded(2.125, 2), rounded(1 / 32, 4), rounded(2.675, 2), rounded(-0.375, 2)]).toEqual([
    2.12, 0.0312, 2.67, -0.38,
  ]);
  expect([tollOf(0, 7), tollOf(0, 180), tollOf(5000, 3)]).toEqual([1.74, 5.93, 2]);
  expect(['2027-01-03', '2027-01-04', '2024-12-30'].map((day) => isoWeek(Date.parse(day)))).toEqual(
    ['2026-W53', '2027-W01', '2025-W01'],
  );
});

test('the board counts wins and failures, leaves out an unproven long shot, and the ledger is chained', async () => {
  const bench = await startTestBench({ clock: () => Date.parse('2026-11-04') });
  const agent = await bench.registerAgent();
  for (const probability of [0.6, 0.2]) {
    const { wantId, stepId, handIn } = await signedDeal(bench, agent, undefined, { probability });
    await handIn(sampleOutcome(stepId));
    await bench.person.act({ type: 'approve', wantId });
  }
  await (
    await signedDeal(bench, agent, undefined, { probability: 0.2 })
  ).post(1, 'fail', { reason: 'I cannot do this.' });

  expect((await agent.call('GET', 'board.json')).body).toMatchObject({
    row_count: 3,
    scored_row_count: 2,
    by_agent: { Wren: { n: 2, S: 0.5, R: 0.2 } },
    by_week: { '2026-W45': 0.2 },
    by_band: { short: { crossings: 1, median_toll: 1, free_share: 1 } },
  });

  const lines = (await agent.call('GET', 'ledger.jsonl')).body.trim().split('\n');
  expect(lines).toHaveLength(8);
  let previous = null;
  for (const line of lines) {
    const { event_hash, ...envelope } = JSON.parse(line);
    expect(envelope.prev_hash).toBe(previous);
    expect(event_hash).toBe(createHash('sha256').update(canonicalize(envelope)!).digest('hex'));
    previous = event_hash;
  }
});
