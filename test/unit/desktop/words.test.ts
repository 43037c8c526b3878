import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { autostartEntry } from '../../../src-main/desktop/autostart-entry.ts';
import { safeFilename } from '../../../src-main/api/safe-filename.ts';
import { parseDollars } from '../../../src-renderer/lib/parse-dollars.ts';
import { formatCents, formatRelative, formatUsd, oneLine } from '../../../src-shared/format.ts';
import { EVENT_KINDS, sentenceFor } from '../../../src-shared/sentences/event.ts';
import { webLink } from '../../../src-shared/web-link.ts';

test('events read as plain sentences', () => {
  const sentence = (kind: string, payload: object) => sentenceFor({ kind, payload });
  expect(sentence('deal.proposed', { ask_cents: 1500, odds: 0.7 })).toBe(
    'Proposed $15, with odds of 70%',
  );
  expect(sentence('deal.proposed', { ask_cents: 1500, odds: 0 })).toBe('Proposed $15');
  expect(sentence('tool.called', { name: 'web.fetch', arguments: { url: 'example.org' } })).toBe(
    'Set out to read example.org',
  );
  expect(sentence('tool.called', { name: 'mcp.x', arguments: {} })).toBe('Set out to use mcp.x');
  expect(sentence('from.the_future', {})).toBe('From the future');
});

test('any payload of any kind gives one short line', async () => {
  const kind = fc.constantFrom(...EVENT_KINDS, 'constructor');
  await fc.assert(
    fc.property(kind, fc.jsonValue(), (kind, payload) => {
      expect(sentenceFor({ kind, payload })).toMatch(/^.{1,240}$/);
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test('one line of a stranger’s text has no breaks, no direction overrides and no half emoji', () => {
  expect(oneLine('a\n\n\u202Eb\tc', 20)).toBe('a b c');
  expect(oneLine('🎹'.repeat(1_000_000), 6)).toBe('🎹🎹…');
});

test('a small cost never reads as free', () => {
  expect([0, 0.00001, 0.0042, 0.42, 1234.5, -2].map(formatUsd)).toEqual([
    '$0.00',
    '<$0.0001',
    '$0.0042',
    '$0.42',
    '$1,234.50',
    '−$2.00',
  ]);
  expect([1500, 1550].map(formatCents)).toEqual(['$15', '$15.50']);
});

test('times read from now, and text that is no time is shown as it came', () => {
  expect([-300_000, 0, 3 * 86_400_000, 'soon'].map((time) => formatRelative(time, 0))).toEqual([
    '5 min ago',
    'just now',
    'in 3 days',
    'soon',
  ]);
});

test('amounts are read as people type them', () => {
  expect(['$5', ' 12,50 ', '1,200', '1,200.5', '0,125', '.5', ''].map(parseDollars)).toEqual([
    5,
    12.5,
    1200,
    1200.5,
    0.125,
    0.5,
    null,
  ]);
  for (const typed of ['-3', 'ten', '1e9', '1.2.3'])
    expect(() => parseDollars(typed)).toThrow('amount in dollars');
});

test('only plain web addresses are links', () => {
  expect(webLink('HTTPS://Example.org/a b')).toBe('https://example.org/a%20b');
  const others = [
    'javascript:void 0',
    'file:///a',
    'mailto:a@example.org',
    '/a',
    'https://bank.example@other.example',
  ];
  expect(others.map(webLink)).toEqual(others.map(() => null));
});

test('a saved name holds no folder', () => {
  expect(safeFilename('../a\\b\u202E.txt')).toBe('_a_b_.txt');
});

test('the autostart file quotes an awkward path', () => {
  expect(autostartEntry(['/opt/Toll Harness/100% $x', '--hidden'])).toContain(
    String.raw`Exec="/opt/Toll Harness/100%% \\$x" "--hidden"`,
  );
});
