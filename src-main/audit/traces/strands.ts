import { InputError } from '../../../src-shared/failure.ts';
import type { RuntimeAdapter } from './recorder.ts';

/** A Strands `Agent`, named by shape so that these types stand without the optional peer. */
export interface StrandsAgent {
  addHook(eventType: never, callback: never): () => void;
  invoke(prompt: string): Promise<{ toString(): string }>;
}

function missingPeer(): never {
  throw new InputError(
    'strands_missing',
    'The Strands adapter needs @strands-agents/sdk. Add it with "npm install @strands-agents/sdk".',
  );
}

/** Records a Strands agent through its lifecycle hooks. The application keeps its model and tools. */
export function strandsAdapter(agent: StrandsAgent): RuntimeAdapter<string> {
  return {
    name: 'strands',
    async run(prompt, emit) {
      const strands = await import('@strands-agents/sdk').catch(missingPeer);
      const hooked = agent as InstanceType<typeof strands.Agent>;
      const removers = [
        hooked.addHook(strands.ModelMessageEvent, ({ message, stopReason }) => {
          const texts = message.content.flatMap((block) =>
            block.type === 'textBlock' ? block.text : [],
          );
          emit('model.message', { message: texts.join('\n'), stop_reason: stopReason });
        }),
        hooked.addHook(strands.BeforeToolCallEvent, ({ toolUse }) => {
          emit('tool.call', {
            name: toolUse.name,
            call_id: toolUse.toolUseId,
            arguments: toolUse.input,
          });
        }),
        hooked.addHook(strands.AfterToolCallEvent, ({ toolUse, result, error }) => {
          emit('tool.result', {
            status: result.status === 'success' ? 'ok' : 'error',
            name: toolUse.name,
            call_id: toolUse.toolUseId,
            result: result.content,
            error: error?.message,
          });
        }),
      ];
      try {
        return { output: (await agent.invoke(prompt)).toString() };
      } finally {
        for (const remove of removers) remove();
      }
    },
  };
}
