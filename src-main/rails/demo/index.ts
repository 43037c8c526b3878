import { NO_USAGE } from '../../../src-shared/model.ts';
import type { ModelReply, Rail } from '../../runtime/rail.ts';
import { workOnGoal } from './goal.ts';
import { answerItem, isItem } from './item.ts';
import { replyAboutPlan, writePlan } from './plan.ts';
import { writeProposal } from './proposal.ts';
import { declineRepair } from './repair.ts';
import { workOnStep } from './step.ts';
import { type Move, readWake, type Wake } from './wake.ts';

/** By the `task` that the wake's input names. */
const TASKS: Record<string, (wake: Wake) => Move> = {
  proposal: ({ input }) => ({ answer: writeProposal(input) }),
  plan: ({ input }) => ({ answer: writePlan(input) }),
  conversation: ({ input }) => ({ answer: replyAboutPlan(input) }),
  step: workOnStep,
  learn: declineRepair,
};

function decide(wake: Wake): Move {
  const task = TASKS[String(wake.input.task)];
  if (task) return task(wake);
  return isItem(wake.input) ? answerItem(wake) : workOnGoal(wake);
}

function toReply(move: Move, turn: number): ModelReply {
  const free = { usage: NO_USAGE, cost: { usd: 0, basis: 'metered' } } as const;
  if ('calls' in move) {
    const toolCalls = move.calls.map((call, index) => ({ id: `demo-${turn}-${index}`, ...call }));
    return { ...free, text: '', toolCalls, stopReason: 'tool_use' };
  }
  const text = 'answer' in move ? JSON.stringify(move.answer) : move.text;
  return { ...free, text, toolCalls: [], stopReason: 'end_turn' };
}

/** A script in a model's place. It knows only the request, and its work says that it is a sample. */
export function createDemoBrain(): Rail {
  return {
    name: 'demo',
    model: 'demo-brain',
    scripted: true,
    async invoke(request, signal) {
      signal.throwIfAborted();
      return toReply(decide(readWake(request)), request.messages.length);
    },
    async status() {
      return { installed: true, signedIn: true, detail: 'Built in. A script, for practice only.' };
    },
  };
}
