import type { Command } from 'commander';
import type { SavedByDeal } from '../../../src-shared/apart.ts';
import type { Agent } from '../../api/operations/agents.ts';
import { agentCommand, commandGroup } from '../options.ts';
import { type JsonFlag, oneLine, report } from '../output.ts';
import { agentAction, withAgent } from '../session.ts';

const VERDICTS = [
  {
    verdict: 'keep',
    description: 'give a fact to every deal and goal',
    done: 'Kept for all work.',
  },
  { verdict: 'forget', description: 'take a fact from its deal', done: 'Forgotten.' },
] as const;

const linesOf = ({ id, deal, key, value, replaces }: SavedByDeal): string[] => [
  oneLine(`${id}  ${key}: ${value}`),
  `  ${oneLine(`From ${deal ?? 'the bench'}`)}${replaces ? ' (keeping it replaces yours)' : ''}`,
];

async function list(agent: Agent, flags: JsonFlag): Promise<void> {
  const saved = (await import('../../api/operations/settings.ts')).savedByDeals(agent);
  report(flags, { saved }, () =>
    saved.length > 0 ? saved.flatMap(linesOf) : 'No deal has saved anything of its own.',
  );
}

export function register(program: Command): void {
  const saved = commandGroup(program, 'saved', 'read, keep or forget the facts that deals saved');
  agentCommand(saved, 'list')
    .description('list the facts that stay with their deal, newest first')
    .option('--json', 'print JSON')
    .action(agentAction(list));
  for (const { verdict, description, done } of VERDICTS)
    agentCommand(saved, verdict)
      .description(description)
      .argument('<id>', 'the id that `saved list` prints')
      .option('--json', 'print JSON')
      .action((config: string, id: string, flags: JsonFlag) =>
        withAgent(config, async (agent) => {
          (await import('../../api/operations/settings.ts')).settleSaved(agent, id, verdict);
          report(flags, { id, verdict }, () => done);
        }),
      );
}
