import { createDemoBrain } from '../../src-main/rails/demo/index.ts';
import { readWake } from '../../src-main/rails/demo/wake.ts';
import {
  answer,
  callTool,
  complete,
  type ScriptedReply,
  scriptedRail,
} from '../../src-main/rails/scripted.ts';
import type { JsonObject } from '../../src-shared/json.ts';
import type { LearningNotice } from '../../src-shared/learning.ts';
import type { ModelRequest } from '../../src-shared/model.ts';

export const LEARNING_ON = { learning: { enabled: true } };

export const GOOD_RULE = {
  rule: 'Give every proposal at least one research link with a full web address.',
  rationale: 'A proposal without one is refused.',
  scope: 'proposals',
};

/** A repair that reads the trace, proposes this rule, and finishes by what it is told. */
export function repairTurn(request: ModelRequest, proposal: JsonObject): ScriptedReply {
  const { input, results } = readWake(request);
  const { id: notice_id, flagged_traces } = input.notice as LearningNotice & {
    flagged_traces: string[];
  };
  if (results.length === 0)
    return callTool('harness_trace_inspect', { trace_id: flagged_traces[0] });
  if (results.length === 1) return callTool('harness_rule_add', proposal);
  const { created, rule } = results[1]!.output;
  return created
    ? callTool('harness_notice_ack', { notice_id, rule_id: (rule as JsonObject).id })
    : callTool('harness_notice_resolve', {
        notice_id,
        resolution: 'no_proposal',
        note: 'Nothing new.',
      });
}

/**
 * A model that leaves the research links out of a proposal, and fails a goal that says "hard",
 * unless a tool result has told it better. A rule that says "give up" makes it fail any goal.
 */
export function forgetfulModel(mind: { proposes: JsonObject; looksUp?: boolean }) {
  const brain = createDemoBrain();
  return scriptedRail(
    async (request, { signal }) => {
      const { goal, input, results, tools } = readWake(request);
      if (input.task === 'learn') return repairTurn(request, mind.proposes);
      const isGoal = input.task === undefined;
      const isFirstBid = input.task === 'proposal' && !input.problems;
      if (!isGoal && !isFirstBid) return brain.invoke(request, signal);
      const canLook =
        mind.looksUp !== false && tools.some(({ name }) => name === 'harness_rules_read');
      if (canLook && results.length === 0)
        return callTool('harness_rules_read', { scope: isGoal ? 'global' : 'proposals' });
      const told = JSON.stringify(results);
      if (isGoal) {
        const fails =
          told.includes('give up') || (goal.includes('hard') && !told.includes('small parts'));
        return fails
          ? callTool('result.fail', { reason: 'It was too much at once.' })
          : complete('Done.');
      }
      const proposal = JSON.parse((await brain.invoke(request, signal)).text);
      return answer(
        told.includes('research link') ? proposal : { ...proposal, research_links: [] },
      );
    },
    { usage: { input_tokens: 900, output_tokens: 80 }, cost: { usd: 0.01, basis: 'metered' } },
  );
}
