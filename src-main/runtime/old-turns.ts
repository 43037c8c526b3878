import type { Block, Message } from '../../src-shared/model.ts';
import { picturesOf, sizeOfMessage } from './folded-blocks.ts';
import { isFoldRemark } from './prompts/fold.ts';
import type { Toolset } from './toolset.ts';

/** The model is still working from these. */
const NEWEST_TURNS_KEPT = 5;

/** A reply of the model's with the results of its calls. */
export interface OldTurn {
  /** The reply's place in the conversation. */
  reply: number;
  blocks: Block[];
  characters: number;
}

/** What people said stays in sight, and so does an outside effect, lest the model repeat it. */
function mayLeave(block: Block, tools: Toolset): boolean {
  if (block.type === 'text') return isFoldRemark(block.text);
  const tool = tools.find(block.name);
  return tool?.reach !== 'outside' && !tool?.keepWhole && picturesOf(block).length === 0;
}

/** The oldest turns that may leave the conversation, until they add up to `characters`. */
export function oldestTurns(
  messages: readonly Message[],
  tools: Toolset,
  characters: number,
): OldTurn[] {
  const turns: OldTurn[] = [];
  let left = characters;
  for (let reply = 1; left > 0 && reply < messages.length - 2 * NEWEST_TURNS_KEPT; reply += 1) {
    const [said, answered] = [messages[reply], messages[reply + 1]];
    if (said?.role !== 'assistant' || answered?.role !== 'user') continue;
    if (!answered.content.every((block) => mayLeave(block, tools))) continue;
    const size = sizeOfMessage(said) + sizeOfMessage(answered);
    turns.push({ reply, blocks: [...said.content, ...answered.content], characters: size });
    left -= size;
  }
  return turns;
}
