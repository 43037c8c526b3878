import { Agent } from '@earendil-works/pi-agent-core';
import {
  createAssistantMessageEventStream,
  fauxAssistantMessage,
  fauxToolCall,
} from '@earendil-works/pi-ai';
import { GOAL, LAST_WORDS, TOOL } from '../script.js';

function streamOf(call) {
  const message = call
    ? fauxAssistantMessage(fauxToolCall(TOOL.name, call.args, { id: call.id }), {
        stopReason: 'toolUse',
      })
    : fauxAssistantMessage(LAST_WORDS);
  const stream = createAssistantMessageEventStream();
  stream.push({ type: 'done', reason: message.stopReason, message });
  return stream;
}

export function prepare({ script }) {
  const noop = {
    ...TOOL,
    label: TOOL.name,
    parameters: { type: 'object', properties: { n: { type: 'number' } }, required: ['n'] },
    execute: async (_id, args) => ({
      content: [{ type: 'text', text: JSON.stringify(script.runTool(args)) }],
    }),
  };
  const agent = new Agent({
    initialState: { tools: [noop] },
    streamFn: () => streamOf(script.nextCall()),
  });
  return {
    async run() {
      await agent.prompt(GOAL);
      return agent.state.messages.at(-1).content[0].text;
    },
  };
}
