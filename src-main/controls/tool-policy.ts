import type { ToolPolicy } from '../../src-shared/config.ts';
import { policyFor } from '../../src-shared/controls.ts';
import { Failure } from '../../src-shared/failure.ts';
import type { ToolControl } from '../runtime/control.ts';
import type { Approvals } from './approvals.ts';
import { recordDecision, refuse } from './decision.ts';

const NAME = 'tool policy';
const STRICTEST_FIRST: readonly ToolPolicy[] = ['deny', 'ask', 'allow'];

/** Allows, denies or asks the owner, by the policies in force when the call is made. */
export function toolPolicy(
  policies: () => Readonly<Record<string, ToolPolicy>>,
  approvals: Approvals,
): ToolControl {
  return {
    name: NAME,
    async wrap(call, next) {
      const { name, policyName = name, reach } = call.tool;
      const further = call.tool.furtherReach?.(call.arguments);
      const applying = [
        policyFor(policies(), { name: policyName, reach }),
        further && policies()[further],
      ];
      const strictest = STRICTEST_FIRST.find((each) => applying.includes(each));
      // A question goes to the very owner who would be asked to allow it.
      const policy = strictest === 'ask' && name === 'human.request' ? 'allow' : strictest;
      // An Autonomous run has no operator to ask, and its label must stay true.
      const canAsk = call.run.mode === 'supported';
      const answer = canAsk ? approvals.answer(call) : undefined;
      if (canAsk && policy !== 'ask') approvals.withdraw(call);

      // A no to this very call stands, whatever the policy has become since.
      if (answer?.verdict === 'denied') {
        const reason = `The owner denied this call. ${answer.comment ?? ''}`.trim();
        throw refuse(call, NAME, 'tool_denied', reason);
      }
      if (policy === 'allow') return next(call);
      if (policy === 'deny' || !canAsk)
        throw refuse(call, NAME, 'tool_denied', `The owner does not allow ${name}. Do without it.`);
      if (!answer) {
        const message = `Waiting for you to approve or deny a ${name} call (${approvals.ask(call)}).`;
        throw new Failure('needs-owner', 'approval_pending', message, { scope: 'run' });
      }
      recordDecision(call, NAME, 'allow', 'The owner approved this call.');
      return next(call);
    },
  };
}
