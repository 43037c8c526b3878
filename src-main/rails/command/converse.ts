import type { ModelRequest } from '../../../src-shared/model.ts';
import type { ModelReply } from '../../runtime/rail.ts';
import { askAgain } from '../usage.ts';
import { readReply } from './envelope.ts';
import { correctionOf } from './prompt.ts';

/** What one process printed as its reply, and what that cost. */
export interface Completion extends Pick<
  ModelReply,
  'text' | 'usage' | 'estimatedUsage' | 'cost' | 'model' | 'cutOff'
> {
  /** Set when the program itself said that the paid call gave no reply. */
  unusable?: string;
}

/**
 * One model turn over a program that prints text, with one retry if it is unreadable. `complete`
 * sends the prompt and then `correction`, which is empty the first time.
 */
export async function converse(
  request: ModelRequest,
  complete: (correction: string) => Promise<Completion>,
): Promise<ModelReply> {
  async function ask(correction: string): Promise<{ reply: ModelReply; problem?: string }> {
    const { unusable, ...completion } = await complete(correction);
    const reading = unusable ? { problem: unusable } : readReply(completion.text, request);
    if ('problem' in reading) {
      const reply = { ...completion, toolCalls: [], stopReason: 'envelope_unparsed' };
      return { reply, problem: reading.problem };
    }
    const stopReason = reading.toolCalls.length > 0 ? 'tool_use' : 'end_turn';
    return { reply: { ...completion, ...reading, stopReason } };
  }

  const { reply, problem } = await ask('');
  if (!problem) return reply;
  return askAgain(
    reply,
    async () => (await ask(correctionOf(problem, reply.text).toWellFormed())).reply,
  );
}
