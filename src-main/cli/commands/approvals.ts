import type { Command } from 'commander';
import { agentCommand, examples } from '../options.ts';
import { report } from '../output.ts';
import { withAgent } from '../session.ts';

const VERDICTS = [
  {
    name: 'approve',
    approved: true,
    description: 'let one waiting tool call run, exactly as the inbox shows it',
  },
  {
    name: 'deny',
    approved: false,
    description: 'refuse one waiting tool call; the model is told and carries on',
  },
];

export function register(program: Command): void {
  for (const { name, approved, description } of VERDICTS) {
    agentCommand(program, name)
      .description(description)
      .argument('<id>', 'the approval id that `inbox` prints')
      .option('--comment <text>', 'a word for the model')
      .option('--json', 'print JSON')
      .addHelpText(
        'after',
        examples([`${name} ./wren 3f9a1c07be52`, 'Answer a call from the inbox']),
      )
      .action((config: string, id: string, flags: { comment?: string; json?: boolean }) =>
        withAgent(config, async (agent) => {
          const runId = agent.approvals().find(({ approvalId }) => approvalId === id)?.runId;
          await agent.decide(id, approved, flags.comment);
          const next =
            agent.summary().runner === 'none'
              ? `Run ${runId} goes on when the agent next runs.`
              : 'The run goes on.';
          report(
            flags,
            { approval_id: id, approved, run_id: runId },
            () => `${approved ? 'Approved' : 'Denied'}. ${next}`,
          );
        }),
      );
  }
}
