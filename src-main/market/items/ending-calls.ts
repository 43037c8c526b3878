import { isObject, type JsonObject, parseJson } from '../../../src-shared/json.ts';
import type { ToolCall } from '../../../src-shared/model.ts';
import type { ModelControl } from '../../runtime/control.ts';
import { firstText } from '../../bench/replies.ts';

function answerMeantBy({ name, arguments: args }: ToolCall): JsonObject | undefined {
  if (name === 'result.fail')
    return { failed: firstText(args.reason) ?? 'The agent could not do this item.' };
  if (name !== 'result.complete' || typeof args.summary !== 'string') return undefined;
  const answer = parseJson(args.summary);
  return isObject(answer) ? answer : undefined;
}

/** A program that was written for goals ends an item as it would end a goal, and is understood. */
export const endingCallsAsAnswers: ModelControl = {
  name: 'item-ending-calls',
  ownRunOnly: true,
  async wrap(call, next) {
    const reply = await next(call);
    const [only, ...others] = reply.toolCalls;
    const answer = only && others.length === 0 ? answerMeantBy(only) : undefined;
    return answer ? { ...reply, text: JSON.stringify(answer), toolCalls: [] } : reply;
  },
};
