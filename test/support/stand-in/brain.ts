// The demo brain as a model behind Chat Completions, so that a whole deal can go over that API.
import { createDemoBrain } from '../../../src-main/rails/demo/index.ts';
import type { Block, Message } from '../../../src-shared/model.ts';
import type { SeenRequest, Turn } from './turn.ts';

const ownName = (wire: string) => wire.replaceAll('__', '.');

export async function brainTurn({ body }: SeenRequest): Promise<Turn> {
  const [system, ...turns] = body.messages;
  const names = new Map<string, string>();
  const messages: Message[] = [];
  for (const { role, content, tool_calls = [], tool_call_id: call_id } of turns) {
    const blocks: Block[] = [];
    if (role === 'tool') {
      const output = JSON.parse(content);
      const name = names.get(call_id)!;
      blocks.push({ type: 'tool_result', call_id, name, output, is_error: 'error' in output });
    } else if (typeof content === 'string') blocks.push({ type: 'text', text: content });
    for (const { id, function: called } of tool_calls) {
      const name = ownName(called.name);
      names.set(id, name);
      blocks.push({ type: 'tool_call', id, name, arguments: JSON.parse(called.arguments) });
    }
    const side = role === 'assistant' ? 'assistant' : 'user';
    if (messages.at(-1)?.role === side) messages.at(-1)!.content.push(...blocks);
    else messages.push({ role: side, content: blocks });
  }
  const tools = (body.tools ?? []).map(({ function: tool }) => ({
    name: ownName(tool.name),
    version: '1.0',
    description: tool.description,
    input_schema: tool.parameters,
  }));
  const expects = system.content.includes('Work through tool calls') ? 'tool-call' : 'object';
  const request = { system: system.content, messages, tools, expects } as const;
  const { text, toolCalls } = await createDemoBrain().invoke(request, new AbortController().signal);
  return { text, toolCalls };
}
