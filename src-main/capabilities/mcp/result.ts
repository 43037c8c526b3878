import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/sdk/types.js';
import { parseJson } from '../../../src-shared/json.ts';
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

function valuesIn(value: unknown): unknown[] {
  return typeof value === 'object' && value ? Object.values(value).flatMap(valuesIn) : [value];
}

/** Servers are asked to repeat the structured result in the blocks, and many give a summary instead. */
function isRepeated({ content, structuredContent }: CallToolResult): boolean {
  const parsed = content.map((block) => block.type === 'text' && parseJson(block.text));
  const values = new Set(valuesIn([content, parsed]));
  return content.length > 0 && valuesIn(structuredContent).every((value) => values.has(value));
}

/** A server's answer as text for the model. What is not text goes to the run's folder. */
export async function toOutcome(
  result: CallToolResult,
  context: ToolContext,
): Promise<ToolOutcome> {
  const parts: string[] = [];
  for (const block of result.content) parts.push(await asText(block, context));
  if (result.structuredContent && !isRepeated(result))
    parts.push(JSON.stringify(result.structuredContent));
  const { text, ...rest } = await withOverflowSaved(parts.join('\n'), context);
  if (result.isError) return { output: { error: text, ...rest }, isError: true };
  return { output: { content: text, ...rest } };
}
