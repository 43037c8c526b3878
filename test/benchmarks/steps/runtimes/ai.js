import { generateText, stepCountIs, tool } from 'ai';
import { z } from 'zod';
import { GOAL, LAST_WORDS, TOKENS, TOOL } from '../script.js';

// The package's own mock keeps every prompt, which would be counted against it.
function modelOf(script) {
  const usage = { inputTokens: { total: TOKENS.input }, outputTokens: { total: TOKENS.output } };
  const reply = (part, unified) => ({
    content: [part],
    finishReason: { unified },
    usage,
    warnings: [],
  });
  return {
    specificationVersion: 'v4',
    provider: 'benchmark',
    modelId: 'scripted',
    supportedUrls: {},
    async doGenerate() {
      const call = script.nextCall();
      if (!call) return reply({ type: 'text', text: LAST_WORDS }, 'stop');
      const input = JSON.stringify(call.args);
      return reply(
        { type: 'tool-call', toolCallId: call.id, toolName: TOOL.name, input },
        'tool-calls',
      );
    },
  };
}

export function prepare({ script, steps }) {
  const noop = tool({
    description: TOOL.description,
    inputSchema: z.object({ n: z.number() }),
    execute: script.runTool,
  });
  const options = {
    model: modelOf(script),
    tools: { [TOOL.name]: noop },
    prompt: GOAL,
    stopWhen: stepCountIs(steps + 1),
  };
  return { run: async () => (await generateText(options)).text };
}
