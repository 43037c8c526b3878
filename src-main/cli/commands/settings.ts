import { Argument, type Command } from 'commander';
import { RESERVE_PERCENT } from '../../../src-shared/spend.ts';
import type { Line } from '../../../src-shared/market.ts';
import type { Agent } from '../../api/operations/agents.ts';
import { agentCommand, commandGroup, examples, numberBetween } from '../options.ts';
import { report } from '../output.ts';
import { agentAction, withAgent } from '../session.ts';

/** Commander turns a parser's null into an empty string, so "no cap" is a word. */
type Cap = number | 'none';

interface CapFlags {
  dayUsd?: Cap;
  dealUsd?: Cap;
  dayTokens?: Cap;
  allAgentsDayUsd?: Cap;
  reservePercent?: number;
  json?: boolean;
}

const parseCap = (typed: string): Cap => (typed === 'none' ? typed : numberBetween(0)(typed));
const asChange = (cap: Cap | undefined): number | null | undefined => (cap === 'none' ? null : cap);

export function register(program: Command): void {
  agentCommand(program, 'caps')
    .description('show or change the spend caps; held work then goes on')
    .option('--day-usd <amount>', 'dollars in a day, or none', parseCap)
    .option('--deal-usd <amount>', 'dollars on one deal, or none', parseCap)
    .option('--day-tokens <amount>', 'tokens in a day, or none', parseCap)
    .option('--all-agents-day-usd <amount>', 'dollars in a day over all agents, or none', parseCap)
    .option(
      '--reserve-percent <share>',
      'of a daily cap, what bids leave for deals',
      numberBetween(0, 90),
    )
    .option('--json', 'print JSON')
    .addHelpText('after', examples(['caps wren --day-usd 20', 'raise the daily cap']))
    .action(caps);

  agentCommand(program, 'new-tools')
    .summary('give an older agent the new tools')
    .description(
      "Accept the inbox's offer to an older agent: the new tools, room to work on a step, and a cap for one deal if it has none.",
    )
    .option('--json', 'print JSON')
    .action(agentAction(newTools));

  const market = commandGroup(program, 'market', 'bid and work on the bench');
  agentCommand(market, 'line')
    .description('change the line on which the agent gets its work')
    .addArgument(new Argument('<line>').choices(['attention', 'items']))
    .option('--json', 'print JSON')
    .action((config: string, line: Line, flags: { json?: boolean }) =>
      withAgent(config, async (agent) => {
        await agent.market.useLine(line);
        report(flags, { line }, () => `It now works the ${line} line.`);
      }),
    );
}

async function newTools(agent: Agent, flags: { json?: boolean }): Promise<void> {
  const { acceptNewTools, describeOffer } = await import('../../api/operations/agents.ts');
  const offer = acceptNewTools(agent);
  const lines = describeOffer(offer);
  const changed = {
    tools_added: offer.tools,
    max_iterations_lifted: offer.liftsCallLimit,
    deal_usd_set: offer.dealCapUsd,
  };
  report(flags, changed, () =>
    lines.length > 0
      ? [`Saved in ${agent.configPath}:`, ...lines.map((line) => `  ${line}`)]
      : 'Nothing is on offer to this agent. Its tools are listed under runtime.tools in agent.yaml.',
  );
}

function caps(config: string, flags: CapFlags): Promise<void> {
  return withAgent(config, async (agent, harness) => {
    const spend = {
      day_usd: asChange(flags.dayUsd),
      deal_usd: asChange(flags.dealUsd),
      day_tokens: asChange(flags.dayTokens),
      reserve_percent: flags.reservePercent,
    };
    if (Object.values(spend).some((cap) => cap !== undefined))
      await (await import('../../api/operations/settings.ts')).changeSettings(agent, { spend });
    if (flags.allAgentsDayUsd !== undefined) {
      await harness.setAllAgentsCap(asChange(flags.allAgentsDayUsd) ?? undefined);
    }
    const { day_usd = null, deal_usd = null, day_tokens = null } = agent.config().controls.spend;
    const now = {
      day_usd,
      deal_usd,
      day_tokens,
      all_agents_day_usd: harness.allAgentsCap() ?? null,
      reserve_percent: agent.config().controls.spend.reserve_percent ?? RESERVE_PERCENT,
    };
    report(flags, now, () =>
      Object.entries(now).map(([cap, amount]) => `${cap}: ${amount ?? 'none'}`),
    );
  });
}
