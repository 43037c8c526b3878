import { policyFor } from '../../../src-shared/controls.ts';
import type { Capability } from '../../runtime/capability.ts';
import type { Equipment, SourceContext } from '../work.ts';

/** The tools and equipment that the agent can use on a step. */
export interface Means extends Equipment {
  /** Those that the owner's policies do not deny. */
  tools: Capability[];
  has(toolName: string): boolean;
}

/** `offered` are the ordinary tools that a run of this line is given. */
export async function meansOf(
  context: SourceContext,
  offered: readonly Capability[],
): Promise<Means> {
  const policies = context.config().controls.tools;
  const tools = offered.filter(
    ({ name, policyName = name, reach }) =>
      policyFor(policies, { name: policyName, reach }) !== 'deny',
  );
  const has = (toolName: string): boolean => tools.some(({ name }) => name === toolName);
  return { ...(await context.equipment()), tools, has };
}
