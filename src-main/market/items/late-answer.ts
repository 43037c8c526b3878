import { InputError, suspends } from '../../../src-shared/failure.ts';
import type { JsonObject } from '../../../src-shared/json.ts';
import { mintKey } from '../../bench/outbox.ts';
import type { SourceContext } from '../work.ts';
import { answerWrite } from './answers.ts';
import type { PackedAnswer } from '../../core/runner-commands.ts';
import { ITEM_ID } from './envelope.ts';

export function checkItemId(itemId: string): void {
  if (!ITEM_ID.test(itemId))
    throw new InputError(
      'item_id_invalid',
      `${JSON.stringify(itemId)} is not an item's id. A program finds its own in TOLL_ITEM_ID.`,
    );
}

/** Sends the answer of a program that took its time. If the bench is away, the answer is kept. */
export async function sendLateAnswer(
  { outbox }: SourceContext,
  itemId: string,
  answer: PackedAnswer,
): Promise<JsonObject> {
  const place = { origin: mintKey('late-answer'), lane: `item:${itemId}` };
  try {
    const { ok, body, code, sentence } = await outbox.send({
      ...answerWrite(itemId, answer),
      ...place,
    });
    return ok ? { ...body, ok } : { error: code, message: sentence, ...body, ok };
  } catch (error) {
    if (!suspends(error)) throw error;
    const message = `${error.message} The answer is saved, and is sent before the agent's next poll.`;
    return { ok: false, saved: true, error: error.code, message };
  }
}
