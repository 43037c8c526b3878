import type { ToolPolicy } from '../../src-shared/config.ts';
import { policyFor } from '../../src-shared/controls.ts';
import { Failure } from '../../src-shared/failure.ts';
import type { ToolControl } from '../runtime/control.ts';
import type { Approvals } from './approvals.ts';
import { recordDecision, refuse } from './decision.ts';

const NAME = 'tool policy';

/** Allows, denies or asks the owner, by the policies in force when the call is made. */
export function toolPolicy(
  policies: () => Readonly<Record<string, ToolPolicy>>,
  approvals: Approvals,
): ToolControl {
  return {
    name: NAME,
    async wrap(call, next) {
      const { name, policyName = name, reach } = call.tool;
      const policy = policyFor(policies(), { name: policyName, reach });
      if (policy === 'allow') return next(call);
      // An Autonomous run has no operator to ask, and its label must stay true.
      if (policy === 'deny' || call.run.mode !== 'supported') {
        throw refuse(call, NAME, 'tool_denied', `The owner does not allow ${name}. Do without it.`);
      }
      const { id, verdict, comment } = approvals.ask(call);
      if (verdict === null) {
        const message = `Waiting for you to approve or deny a ${name} call (${id}).`;
        throw new Failure('needs-owner', 'approval_pending', message, { scope: 'run' });
      }
      if (verdict === 'denied')
        throw refuse(
          call,
          NAME,
          'tool_denied',
          `The owner denied this call. ${comment ?? ''}`.trim(),
        );
      recordDecision(call, NAME, 'allow', 'The owner approved this call.');
      return next(call);
    },
  };
}
