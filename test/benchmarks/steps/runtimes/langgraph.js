import { join } from 'node:path';
import { AIMessage, HumanMessage } from '@langchain/core/messages';
import { tool } from '@langchain/core/tools';
import { END, MessagesDeltaValue, START, StateGraph, StateSchema } from '@langchain/langgraph';
import { SqliteSaver } from '@langchain/langgraph-checkpoint-sqlite';
import { ToolNode, toolsCondition } from '@langchain/langgraph/prebuilt';
import { z } from 'zod';
import { GOAL, LAST_WORDS, TOKENS, TOOL } from '../script.js';

function replyOf(call) {
  const { input, output } = TOKENS;
  const usage_metadata = {
    input_tokens: input,
    output_tokens: output,
    total_tokens: input + output,
  };
  const tool_calls = call ? [{ ...call, name: TOOL.name }] : [];
  return new AIMessage({ content: call ? '' : LAST_WORDS, tool_calls, usage_metadata });
}

export function prepare({ script, steps, folder }) {
  const checkpointer = SqliteSaver.fromConnString(join(folder, 'checkpoints.sqlite3'));
  const noop = tool(script.runTool, { ...TOOL, schema: z.object({ n: z.number() }) });
  const graph = new StateGraph(new StateSchema({ messages: MessagesDeltaValue }))
    .addNode('model', () => ({ messages: [replyOf(script.nextCall())] }))
    .addNode('tools', new ToolNode([noop]))
    .addEdge(START, 'model')
    .addConditionalEdges('model', toolsCondition, ['tools', END])
    .addEdge('tools', 'model')
    .compile({ checkpointer });
  const config = { configurable: { thread_id: 'benchmark' }, recursionLimit: 2 * steps + 2 };
  return {
    async run() {
      const { messages } = await graph.invoke({ messages: [new HumanMessage(GOAL)] }, config);
      return messages.at(-1).content;
    },
    close: () => checkpointer.db.close(),
  };
}
