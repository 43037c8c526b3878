import { expect, test } from 'vitest';
import { callTool, say, scriptedRail } from '../../../src-main/rails/scripted.ts';
import { linksInText } from '../../../src-main/rails/search-results.ts';
import { usageLimit } from '../../../src-main/rails/subscription/usage-limit.ts';
import { makerOf, suggestBrand } from '../../../src-shared/brands.ts';
import { NEVER_CANCELLED, requestFor } from '../../support/rail-scene.ts';

test.each([
  ['us.anthropic.claude-fable-5-1', 'Fable'],
  ['openai/GPT-6.1-Sol', 'Sol'],
  ['grok4', 'Grok'],
  ['solar-pro', undefined],
  ['claude-opus-4-8', undefined],
])('the model %s suggests the brand %s', (id, brand) => {
  expect(suggestBrand(id)?.brand).toBe(brand);
});

test('a typed brand finds its maker in any case', () => {
  expect([makerOf(' muse '), makerOf('Mine')]).toEqual(['Meta', undefined]);
});

test.each([
  ['resets 6:18pm (UTC)', Date.UTC(2030, 11, 30, 18, 19)],
  ['resets 6am (UTC)', Date.UTC(2030, 11, 31, 6, 1)],
  ['resets 12am (Asia/Tokyo)', Date.UTC(2030, 11, 30, 15, 1)],
  ['resets Jan 2, 9am (UTC)', Date.UTC(2031, 0, 2, 9, 1)],
  ['resets Jan 2 at 9:30am (UTC)', Date.UTC(2031, 0, 2, 9, 31)],
  ['try again at Jan 3rd, 2031 6:20 AM.', new Date(2031, 0, 3, 6, 21).getTime()],
  ['try again later', Date.UTC(2030, 11, 30, 13)],
])('a usage limit that says "%s" waits for that time', (said, retryAt) => {
  expect(usageLimit('Claude', said, Date.UTC(2030, 11, 30, 12)).retryAt).toBe(retryAt);
});

test("links are read from a model's words", () => {
  const text = '1. [Piano](https://example.org/Piano_(music))\nSee https://example.org/b.';
  expect(linksInText(text).map(({ url }) => url)).toEqual([
    'https://example.org/Piano_(music)',
    'https://example.org/b',
  ]);
});

test('a script plays its replies in order, records the requests and says when it runs out', async () => {
  const rail = scriptedRail(
    [callTool('state.load'), new Error('Down.'), ({ system }) => say(system)],
    { usage: { output_tokens: 3 } },
  );
  const next = () => rail.invoke(requestFor('Go.'), NEVER_CANCELLED);
  expect(await next()).toMatchObject({ stopReason: 'tool_use', usage: { output_tokens: 3 } });
  await expect(next()).rejects.toThrow('Down.');
  expect((await next()).text).toBe('You are a careful agent.');
  await expect(next()).rejects.toThrow(/ran out/);
  expect(rail.requests).toHaveLength(4);
});
