import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/sdk/types.js';
import type { ToolContext, ToolOutcome } from '../../runtime/capability.ts';
import { saveReceived, withOverflowSaved } from '../text/overflow.ts';

async function asFile(base64: string, context: ToolContext): Promise<string> {
  const { path, media_type } = await saveReceived(Buffer.from(base64, 'base64'), context);
  return `[${media_type}, saved as the file ${path}]`;
}

async function asText(block: ContentBlock, context: ToolContext): Promise<string> {
  switch (block.type) {
    case 'text':
      return block.text;
    case 'resource_link':
      return `[${block.name}](${block.uri})`;
    case 'resource':
      return 'text' in block.resource ? block.resource.text : asFile(block.resource.blob, context);
    default:
      return asFile(block.data, context);
  }
}

/** A server's answer as text for the model. What is not text goes to the run's folder. */
export async function toOutcome(
  result: CallToolResult,
  context: ToolContext,
): Promise<ToolOutcome> {
  const parts: string[] = [];
  for (const block of result.content) parts.push(await asText(block, context));
  if (result.structuredContent && parts.length === 0)
    parts.push(JSON.stringify(result.structuredContent));
  const { text, ...rest } = await withOverflowSaved(parts.join('\n'), context);
  if (result.isError) return { output: { error: text, ...rest }, isError: true };
  return { output: { content: text, ...rest } };
}
