import { describe, expect, test } from 'vitest';
import {
  inScanOrder,
  isLiveBid,
  openBrief,
  readOpenWants,
} from '../../../src-main/market/attention/bid/open-wants.ts';
import {
  cleanProposal,
  readDecision,
  toPass,
  usableTools,
} from '../../../src-main/market/attention/bid/proposal.ts';
import { cutTo, lengthOf } from '../../../src-main/bench/wire.ts';
import { sampleProposal } from '../../support/practice-samples.ts';

const clean = (fields: Record<string, unknown>, tools: string[] = []) =>
  cleanProposal(sampleProposal(fields), tools);

describe('cleaning a proposal', () => {
  test('leaves a good one as it is, and drops unknown fields', () => {
    expect(clean({ steps: [], tools_needed: [] })).toEqual(sampleProposal());
  });

  test('keeps three links and three questions, and supplies ids', () => {
    const four = ['a', 'b', 'c', 'd'];
    const cleaned = clean({
      research_links: four.map((name) => `https://example.org/${name}`),
      finalist_questions: four.map((title) => ({ title, id: 'same' })),
    });
    expect(cleaned).toMatchObject({
      research_links: { length: 3 },
      finalist_questions: [{ id: 'q1' }, { id: 'q2' }, { id: 'q3' }],
    });
  });

  test('drops a contact picker, and makes any other odd question a short answer', () => {
    const finalist_questions = [
      { title: 'Who?', format: 'contact_picker' },
      { title: 'When?', format: 'date' },
      { title: 'Which?', format: 'single_choice', config: { options: ['Only'] } },
      { fill: 'Kind?', format: 'single_choice', options: ['Upright', { label: 'Grand' }] },
    ];
    expect(clean({ finalist_questions }).finalist_questions).toEqual([
      { id: 'q1', title: 'When?', format: 'short_answer' },
      { id: 'q2', title: 'Which?', format: 'short_answer' },
      {
        id: 'q3',
        title: 'Kind?',
        format: 'single_choice',
        config: {
          options: [
            { id: 'o1', label: 'Upright' },
            { id: 'o2', label: 'Grand' },
          ],
        },
      },
    ]);
  });

  test("keeps only the want's own tools, in its spelling, and never the wildcard", () => {
    const offered = usableTools({
      tools: [
        { tool: 'gmail.message.send' },
        { tool: 'composio:sheets/ADD_ROW' },
        { tool: 'composio:<service>/<TOOL>' },
      ],
    });
    const tools_needed = ['GMAIL.message.send', 'add_row', 'fax.send', 'composio:<service>/<TOOL>'];
    expect(clean({ tools_needed }, offered).tools_needed).toEqual([
      'gmail.message.send',
      'composio:sheets/ADD_ROW',
    ]);
    expect(clean({ tools_needed: ['fax.send'] }).tools_needed).toEqual(['fax.send']);
  });

  test('cuts a long pitch at a sentence, and never the headline', () => {
    const headline = 'A headline that is a good deal longer than forty characters';
    const cleaned = clean({ headline, pitch_body: 'I compare tuners. '.repeat(50) });
    expect(cleaned).toMatchObject({ headline, pitch_body: 'I compare tuners. '.repeat(33).trim() });
  });
});

test('lengths are code points, and a cut never splits one', () => {
  expect(cutTo('🎹'.repeat(280), 280)).toBe('🎹'.repeat(280));
  expect(cutTo('🎹'.repeat(300), 280)).toBe(`${'🎹'.repeat(279)}…`);
  expect(cutTo('one two three', 10)).toBe('one two…');
});

test('a pass is one line within the caps, and never has an empty list of tools', () => {
  expect(toPass('Too\nfar.', [])).toEqual({ decline: 'Too far.' });
  const pass = toPass('word '.repeat(100), ['a'.repeat(200), 'b', 'c', 'd']);
  expect(lengthOf(pass.decline)).toBeLessThanOrEqual(280);
  expect(pass.missing_tools?.map(lengthOf)).toEqual([120, 1, 1]);
});

test('an answer may wrap its proposal, or hold an empty decline beside it', () => {
  const proposal = sampleProposal();
  expect(readDecision({ proposal }, [])).toEqual({ proposal });
  expect(readDecision({ ...proposal, decline: null }, [])).toEqual({ proposal });
  expect(readDecision({ summary: 'Done.' }, [])).toBeUndefined();
});

describe('the open wants', () => {
  test('a repost counts as new, and a row without an id is left out', () => {
    const wants = readOpenWants([
      { target_id: 'fresh', posted_at: '2026-10-02T00:00:00Z' },
      {
        target_id: 'repost',
        round: 2,
        posted_at: '2026-10-01T00:00:00Z',
        reposted_at: '2026-10-03T00:00:00Z',
      },
      { want: 'No id' },
    ]);
    expect(inScanOrder(wants, new Set()).map(({ want, round }) => [want, round])).toEqual([
      ['repost', 2],
      ['fresh', 1],
    ]);
  });

  test('a bid is live unless its status says that it has ended', () => {
    expect(
      [null, { status: 'expired' }, { status: 'filed' }, { status: 'new' }, {}].map(isLiveBid),
    ).toEqual([false, false, true, true, true]);
  });

  test('a brief with no word on bidding is open', () => {
    expect(openBrief({ brief: { want: 'x' } })).toEqual({ want: 'x' });
    expect(openBrief({ brief: { want: 'x' }, bidding: { state: 'paused' } })).toBeUndefined();
  });
});
