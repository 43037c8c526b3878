import type { ModelRequest } from '../../../src-shared/model.ts';

export const TOOLS_INTRO =
  'The harness runs these for you when your reply names them. You have no other tools.';

export const CONVERSATION_INTRO = 'The messages so far, oldest first. You are the assistant.';

const ENVELOPE = [
  'To call tools, print one JSON object and nothing else, with no code fence:',
  '{"text": "optional note", "tool_calls": [{"name": "tool.name", "arguments": {}}]}',
  'Use the names exactly as listed, and make "arguments" an object that fits the input_schema.',
  'Calls run in order, and their results come in the next message. Never make up a result.',
].join('\n');

const ENDING_WITH_TOOLS: Record<ModelRequest['expects'], string> = {
  'tool-call': 'Every reply needs at least one tool call: text alone does not finish the work.',
  object: 'When you are ready to answer, print the requested JSON object by itself instead.',
  text: 'When you are ready to answer, print the answer as plain text instead.',
};

const BARE_OBJECT = [
  'Print the JSON object that was asked for, and nothing else.',
  'Put no words, code fence or wrapper around it.',
].join('\n');

export function howToReply({ tools, expects }: ModelRequest): string {
  if (tools.length > 0) return `${ENVELOPE}\n${ENDING_WITH_TOOLS[expects]}`;
  return expects === 'text' ? 'Print your answer as plain text.' : BARE_OBJECT;
}

export function correction(problem: string): string {
  return `That reply could not be used: ${problem}. Reply again as "How to reply" describes.`;
}

export function attachedPicture(position: number): string {
  return `attached picture #${position}`;
}
