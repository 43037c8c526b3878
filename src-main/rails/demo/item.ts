import { isObject, type JsonObject } from '../../../src-shared/json.ts';
import { type Move, object, type Wake } from './wake.ts';

/** The item, when the wake is about one: it is known by the description of its answer. */
export function itemOf(input: JsonObject): JsonObject | undefined {
  return [object(input.item), input].find((item) => 'kind' in item && isObject(item.answer));
}

export function answerItem(item: JsonObject, _wake: Wake): Move {
  return { answer: object(object(item.answer).example) };
}
