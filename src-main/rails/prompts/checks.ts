import { randomUUID } from 'node:crypto';
import type { ModelRequest, Picture, ToolDefinition } from '../../../src-shared/model.ts';
import { STEP_TOKENS } from '../../../src-shared/rails.ts';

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

const FILLER = 'The red fox ran up a big hill and sat. '.repeat(STEP_TOKENS / 10);

const REPORT_TOOL: ToolDefinition = {
  name: 'report',
  version: '1.0',
  description: 'Reports the colour of the picture.',
  input_schema: {
    type: 'object',
    properties: { colour: { type: 'string' } },
    required: ['colour'],
  },
};

const LOOK_TOOL: ToolDefinition = {
  name: 'look',
  version: '1.0',
  description: 'Shows the picture, and has been called already.',
  input_schema: { type: 'object', properties: {} },
};

/** It holds at least `STEP_TOKENS` words, and starts with an id so that no cache shortens the count. */
export function stepCheck(picture?: Picture): ModelRequest {
  const call = { id: 'call_look', name: LOOK_TOOL.name };
  const task = 'Call report with the colour of the picture, or with "none" if you can see none.';
  const request = check(`Test ${randomUUID()}. Ignore this padding: ${FILLER}\n\n${task}`, [
    LOOK_TOOL,
    REPORT_TOOL,
  ]);
  const result = { call_id: call.id, name: call.name, output: { task }, is_error: false };
  return {
    ...request,
    messages: [
      ...request.messages,
      { role: 'assistant', content: [{ type: 'tool_call', ...call, arguments: {} }] },
      {
        role: 'user',
        content: [{ type: 'tool_result', ...result, pictures: picture && [picture] }],
      },
    ],
  };
}

export const CHECKPOINT_GOAL =
  'Save a checkpoint recording the number 42, then complete with that number.';
