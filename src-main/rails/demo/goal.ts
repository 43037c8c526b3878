import type { Move, Wake } from './wake.ts';
import { quotable, SAMPLE } from './wording.ts';

/** Any goal goes the same way: save a checkpoint, then complete. A number in it is carried along. */
export function workOnGoal({ goal, tools, results, expects }: Wake): Move {
  const number = /-?\d+(?:\.\d+)?/.exec(goal)?.[0];
  const summary = [
    number === undefined ? `Noted the goal “${quotable(goal, 160)}”.` : `The number is ${number}.`,
    SAMPLE,
  ].join(' ');
  if (expects === 'text') return { text: summary };
  if (expects === 'object') return { answer: { summary } };

  const canSave = tools.some(({ name }) => name === 'state.save');
  if (canSave && !results.some(({ name }) => name === 'state.save')) {
    const checkpoint = { scripted: true, ...(number !== undefined && { number: Number(number) }) };
    return { calls: [{ name: 'state.save', arguments: { checkpoint } }] };
  }
  return { calls: [{ name: 'result.complete', arguments: { summary } }] };
}
