import type { ToolPolicy } from './config.ts';
import type { JsonObject } from './json.ts';
import { familyOf, type ToolReach } from './tools.ts';

/** A tool call that waits for the owner. */
export interface Approval {
  approvalId: string;
  runId: string;
  tool: string;
  arguments: JsonObject;
  raisedAt: string;
}

/** The key, in the machine's state, of the daily cap in dollars over all agents. */
export const ALL_AGENTS_CAP_KEY = 'spend.all_agents_day_usd';

/** A preset must not take away a run's means to remember and to end, or hold it up over a rule. */
const BEYOND_PRESETS = ['state', 'result', 'learning'];

/** The most specific entry wins: the tool's name, then its families (`mcp.files.*`, `mcp.*`), then its reach. */
export function policyFor(
  policies: Readonly<Record<string, ToolPolicy>>,
  tool: { name: string; reach: ToolReach },
): ToolPolicy {
  const parts = tool.name.split('.');
  const families = parts
    .slice(1)
    .map((_part, index) => `${parts.slice(0, -1 - index).join('.')}.*`);
  const preset = BEYOND_PRESETS.includes(familyOf(tool.name)) ? [] : [tool.reach];
  const key = [tool.name, ...families, ...preset].find((each) => Object.hasOwn(policies, each));
  return (key === undefined ? undefined : policies[key]) ?? 'allow';
}
