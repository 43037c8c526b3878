// What a command rail writes to stdin. Owners' programs parse this, so its layout is a contract.
import type { Block, Message, ModelRequest, Picture } from '../../../src-shared/model.ts';
import {
  attachedPicture,
  CONVERSATION_INTRO,
  correction,
  howToReply,
  TOOLS_INTRO,
} from '../prompts/envelope.ts';

const QUOTED_REPLY_CHARACTERS = 2000;

/** One line with `", "` and `": "` separators. A raw line break never occurs inside a JSON string. */
function spacedJson(value: unknown): string {
  return JSON.stringify(value, null, 1).replace(/(,?)\n */g, (_, comma) => (comma ? ', ' : ''));
}

function onTheWire(block: Block, attached: readonly Picture[]): Block {
  switch (block.type) {
    case 'text':
      return { type: block.type, text: block.text };
    case 'tool_call':
      return { type: block.type, id: block.id, name: block.name, arguments: block.arguments };
    case 'tool_result': {
      const { type, call_id, name, output, is_error, pictures = [] } = block;
      const shown = pictures
        .filter((picture) => attached.includes(picture))
        .map((picture) => attachedPicture(attached.indexOf(picture) + 1));
      return {
        type,
        call_id,
        name,
        output: shown.length > 0 ? { ...output, shown } : output,
        is_error,
      };
    }
  }
}

function wireMessage({ role, content }: Message, attached: readonly Picture[]): Message {
  return { role, content: content.map((block) => onTheWire(block, attached)) };
}

function toolsSection(request: ModelRequest): string[] {
  const tools = request.tools.map(({ name, version, description, input_schema }) => ({
    name,
    version,
    description,
    input_schema,
  }));
  return tools.length > 0 ? [`# Available tools\n${TOOLS_INTRO}\n${spacedJson(tools)}`] : [];
}

/** All that follows the system text. A result names those of its pictures that are `attached`. */
export function promptBody(request: ModelRequest, attached: readonly Picture[] = []): string {
  const messages = request.messages.map((message) => wireMessage(message, attached));
  return [
    ...toolsSection(request),
    `# Conversation so far\n${CONVERSATION_INTRO}\n${spacedJson(messages)}`,
    `# How to reply\n${howToReply(request)}`,
  ].join('\n\n');
}

/** What follows the prompt when the reply to it could not be used. */
export function correctionOf(problem: string, reply: string): string {
  const quoted = reply.slice(0, QUOTED_REPLY_CHARACTERS).toWellFormed();
  return `\n\n${correction(problem)}\n\nYour previous reply was:\n${quoted}`;
}
