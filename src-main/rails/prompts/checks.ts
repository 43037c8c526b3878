import type { ModelRequest, ToolDefinition } from '../../../src-shared/model.ts';

function check(text: string, tools: ToolDefinition[] = []): ModelRequest {
  return {
    system: 'This is a connection test. Be brief.',
    messages: [{ role: 'user', content: [{ type: 'text', text }] }],
    tools,
    expects: tools.length > 0 ? 'tool-call' : 'text',
  };
}

export const GREETING_CHECK = check('Reply with the one word: ready');

export const TOOL_CHECK = check('Call the tool named ping.', [
  {
    name: 'ping',
    version: '1.0',
    description: 'Shows that a tool can be called.',
    input_schema: { type: 'object', properties: {} },
  },
]);

export const CHECKPOINT_GOAL =
  'Save a checkpoint recording the number 42, then complete with that number.';
