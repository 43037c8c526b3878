// What a command rail writes to stdin. Owners' programs parse this, so its layout is a contract.
import type { Block, ModelRequest } from '../../../src-shared/model.ts';
import { CONVERSATION_INTRO, correction, howToReply, TOOLS_INTRO } from '../prompts/envelope.ts';

const QUOTED_REPLY_CHARACTERS = 2000;

/** One line with `", "` and `": "` separators. A raw line break never occurs inside a JSON string. */
function spacedJson(value: unknown): string {
  return JSON.stringify(value, null, 1).replace(/(,?)\n */g, (_, comma) => (comma ? ', ' : ''));
}

function onTheWire(block: Block): Block {
  switch (block.type) {
    case 'text':
      return { type: block.type, text: block.text };
    case 'tool_call':
      return { type: block.type, id: block.id, name: block.name, arguments: block.arguments };
    case 'tool_result': {
      const { type, call_id, name, output, is_error } = block;
      return { type, call_id, name, output, is_error };
    }
  }
}

/** All that follows the system text. */
export function promptBody(request: ModelRequest): string {
  const tools = request.tools.map(({ name, version, description, input_schema }) => ({
    name,
    version,
    description,
    input_schema,
  }));
  const messages = request.messages.map(({ role, content }) => ({
    role,
    content: content.map(onTheWire),
  }));
  return [
    ...(tools.length > 0 ? [`# Available tools\n${TOOLS_INTRO}\n${spacedJson(tools)}`] : []),
    `# Conversation so far\n${CONVERSATION_INTRO}\n${spacedJson(messages)}`,
    `# How to reply\n${howToReply(request)}`,
  ].join('\n\n');
}

export function correctedBody(body: string, problem: string, reply: string): string {
  const quoted = reply.slice(0, QUOTED_REPLY_CHARACTERS).toWellFormed();
  return `${body}\n\n${correction(problem)}\n\nYour previous reply was:\n${quoted}`;
}
