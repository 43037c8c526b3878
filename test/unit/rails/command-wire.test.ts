import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { converse } from '../../../src-main/rails/command/converse.ts';
import { readReply } from '../../../src-main/rails/command/envelope.ts';
import { promptBody } from '../../../src-main/rails/command/prompt.ts';
import { defuse } from '../../../src-main/rails/subscription/vendor-cli.ts';
import { Failure } from '../../../src-shared/failure.ts';
import { NO_USAGE } from '../../../src-shared/model.ts';
import { requestFor } from '../../support/rail-scene.ts';

const withTools = requestFor('Go.');
const ask = requestFor('Bid.', { tools: [], expects: 'object' });

function jsonUnder(header: string, prompt: string) {
  const lines = prompt.split('\n');
  return lines[lines.indexOf(header) + 2] ?? '';
}

describe('the prompt', () => {
  test('has each JSON array on the second line after its header', () => {
    const body = promptBody(requestFor('Zürich, a:b'));
    expect(body.match(/^# .*/gm)).toEqual([
      '# Available tools',
      '# Conversation so far',
      '# How to reply',
    ]);
    expect(jsonUnder('# Available tools', body)).toBe(
      '[{"name": "state.save", "version": "1.0", "description": "Saves the checkpoint.", "input_schema": {"type": "object", "properties": {"checkpoint": {"type": "object"}}}}]',
    );
    expect(jsonUnder('# Conversation so far', body)).toBe(
      '[{"role": "user", "content": [{"type": "text", "text": "Zürich, a:b"}]}]',
    );
    expect(body.endsWith('\n')).toBe(false);
  });

  test('without tools asks for the object itself', () => {
    expect(promptBody(ask)).toMatch(/^# Conversation so far/);
    expect(promptBody(ask)).not.toContain('tool_calls');
  });

  test("keeps a stranger's text whole, with @ and $ defused", async () => {
    const pieces = fc.constantFrom('@', '$', '\\', '"', ',\n ', '# How to reply', 'é', '\u2028');
    await fc.assert(
      fc.property(fc.string({ unit: pieces }), (text) => {
        const body = defuse(defuse(promptBody(requestFor(text)), '@'), '$');
        expect(body).not.toMatch(/[@$]/);
        expect(JSON.parse(jsonUnder('# Conversation so far', body))[0].content[0].text).toBe(text);
      }),
    );
  });
});

describe('a reply', () => {
  const call = '{"tool_calls": [{"name": "state.load", "arguments": null}]}';

  test.each([call, `\`\`\`json\n${call}\n\`\`\``, `Sure!\r\n${call}\r\nDone.`, `\uFEFF${call}`])(
    'holds a call: %j',
    (output) => {
      expect(readReply(output, withTools)).toEqual({
        text: '',
        toolCalls: [
          { id: expect.stringMatching(/^cli-[0-9a-f]{12}$/), name: 'state.load', arguments: {} },
        ],
      });
    },
  );

  test.each([
    ['{"price": 1}', '{"price":1}'],
    ['{"text": {"price": 1}}', '{"price":1}'],
    ['{"text": "{\\"price\\":1}", "tool_calls": null}', '{"price":1}'],
    ['{"text": "Hi"}', '{"text":"Hi"}'],
    ['{"text": "Hi", "price": 1}', '{"text":"Hi","price":1}'],
    [
      '{"tool_calls": [{"name": "result.complete", "arguments": {"result": {"price": 1}}}]}',
      '{"price":1}',
    ],
    ['{"tool_calls": [{"name": "result.fail", "arguments": {"reason": "no"}}]}', '{"reason":"no"}'],
  ])('to an ask is its answer: %s', (output, text) => {
    expect(readReply(output, ask)).toEqual({ text, toolCalls: [] });
  });

  test.each([
    '',
    'Hello',
    '[1]',
    '{"tool_calls": {}}',
    '{"tool_calls": [{"name": ""}]}',
    '{"tool_calls": [{"name": "a", "arguments": "{}"}]}',
  ])('is unusable: %j', (output) => expect(readReply(output, withTools)).toHaveProperty('problem'));

  test('in prose is left as it is when prose is wanted', () => {
    const text = 'Send {"text": "hi"} to the server.';
    expect(readReply(text, { ...withTools, expects: 'text' })).toEqual({ text, toolCalls: [] });
  });
});

describe('an unusable reply', () => {
  const paid = (text: string) => ({
    text,
    usage: { ...NO_USAGE, output_tokens: 5 },
    cost: { usd: 0.25, basis: 'metered' as const },
  });

  test('gets one retry that quotes it, and then stands as text', async () => {
    const prompts: string[] = [];
    const rambling = 'x'.repeat(3000);
    const reply = await converse(withTools, async (body) => (prompts.push(body), paid(rambling)));
    expect(prompts).toHaveLength(2);
    expect(prompts[1]?.replace(promptBody(withTools), '')).toMatch(
      /^\n\n.+\n\nYour previous reply was:\nx{2000}$/,
    );
    expect(reply).toMatchObject({
      text: rambling,
      stopReason: 'envelope_unparsed',
      usage: { output_tokens: 10 },
      cost: { usd: 0.5 },
    });
  });

  test('is still counted when the retry fails', async () => {
    let calls = 0;
    const reply = await converse(withTools, async () => {
      if (++calls === 2) throw new Failure('outage', 'usage_limit', 'Later.');
      return paid('Hello');
    });
    expect(reply).toMatchObject({ stopReason: 'envelope_unparsed', cost: { usd: 0.25 } });
  });
});
