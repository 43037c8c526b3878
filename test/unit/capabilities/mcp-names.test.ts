import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { mcpToolName } from '../../../src-main/capabilities/mcp/names.ts';

const name = fc.oneof(
  fc.string({ unit: 'grapheme', maxLength: 90 }),
  fc.string({ unit: fc.constantFrom('_', '.', 'a', '-'), maxLength: 90, size: 'max' }),
);

test('an ordinary name is kept', () => {
  expect(mcpToolName('files', 'read_text_file')).toBe('mcp.files.read_text_file');
});

test('any name fits the vendors and comes back from them unchanged', async () => {
  await fc.assert(
    fc.property(name, name, (server, tool) => {
      const ours = mcpToolName(server, tool);
      const onTheWire = ours.replaceAll('.', '__');
      expect(onTheWire).toMatch(/^[A-Za-z0-9_-]{1,64}$/);
      expect(onTheWire.replaceAll('__', '.')).toBe(ours);
    }),
  );
});

test('names that differ only in what had to change stay apart', () => {
  const tools = ['a.b', 'a_b', 'a__b', 'a b', `${'x'.repeat(80)}1`, `${'x'.repeat(80)}2`];
  expect(new Set(tools.map((tool) => mcpToolName('s', tool))).size).toBe(tools.length);
});
