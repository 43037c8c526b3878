import type { Capability } from '../../../runtime/capability.ts';
import type { Dispatch, SourceContext } from '../../work.ts';
import { allowsTool } from '../allowance.ts';
import type { StepAttempt } from '../step/attempt.ts';
import { mayTake, viewForModel } from '../step/form-tools.ts';
import { makeMove } from '../step/moves.ts';
import { keepForUpload } from '../step/upload.ts';
import { type BenchTool, type BenchAccess, toOutcome } from './bench-tool.ts';
import { DEAL_READS, DEAL_WRITES } from './deal-tools.ts';
import { ENDPOINT_TOOLS } from './endpoint-tools.ts';
import { MARKET_TOOLS } from './market-tools.ts';

const DEAL_TOOLS = [...DEAL_READS, ...DEAL_WRITES, ...ENDPOINT_TOOLS];

function bindAllowed(tools: BenchTool[], access: BenchAccess): Capability[] {
  const config = access.context.config();
  return tools.filter(({ name }) => allowsTool(config, name)).map((tool) => tool.bind(access));
}

/** On a step, a write by one of these tools obeys the same rules as one by a published form. */
export function benchToolsForStep(attempt: StepAttempt): Capability[] {
  const { context, task, state } = attempt;
  const offered = DEAL_TOOLS.filter(({ action }) => !action || mayTake(state.view, action));
  const proposal_id = context.deals.standing(task)?.proposalId ?? undefined;
  return bindAllowed(offered, {
    context,
    ids: { deal_id: task.deal, target_id: task.want, proposal_id, step_id: task.step },
    write: (move, call) => makeMove(move, { attempt, call }),
    async readStep({ signal }) {
      const view = await attempt.reread(signal);
      return view && viewForModel(view);
    },
  });
}

/** Every `toll_bench.*` tool that the agent's settings allow, for a goal that the owner sets. */
export function benchToolsForGoals(context: SourceContext, write: Dispatch['write']): Capability[] {
  return bindAllowed([...MARKET_TOOLS, ...DEAL_TOOLS], {
    context,
    ids: {},
    async write({ schema, body, ...move }, call) {
      const content =
        move.action === 'deliver_file' ? { upload: await keepForUpload(call, body) } : { body };
      return toOutcome(
        await write(call.effectKey, { ...move, ...content, recovery: 'resend', run: call.run.id }),
      );
    },
  });
}
