import { Option, type Command } from 'commander';
import type { RunResult } from '../../../src-shared/run.ts';
import type { Agent } from '../../api/operations/agents.ts';
import { agentCommand, examples } from '../options.ts';
import { EXIT, printError, printJson } from '../output.ts';
import { agentAction, untilStopped, withAgentAtWork } from '../session.ts';

export function register(program: Command): void {
  agentCommand(program, 'run')
    .summary('work one goal of your own')
    .description('Work one goal until it ends or waits, and print the result as JSON.')
    .addOption(new Option('--goal <text>', 'what to do').conflicts('resume'))
    .option('--resume <run-id>', 'go on with a run that waits or was cut off')
    .addHelpText(
      'after',
      examples(
        ['run wren --goal "Compare three piano tuners in Portland"', 'start a run'],
        ['run wren --resume RUN_ID', 'go on after answering its question'],
      ),
    )
    .action(run);

  const operator = program.command('operator').description('look into a run, or message it');
  agentCommand(operator, 'observe')
    .description("print a run's status, checkpoint and events as JSON")
    .argument('<run-id>')
    .action(agentAction((agent, runId: string) => printJson(agent.operator.observe(runId))));
  addMessageCommand(
    operator,
    'send a Supported run a message; the run is then reported as Supported',
    (agent, runId, message) => agent.operator.message(runId, message),
  );

  addMessageCommand(
    program.command('human').description("answer a run's question"),
    'reply to a waiting run; `run --resume` then wakes it',
    (agent, runId, message) => agent.goals.answer(runId, message),
  );
}

async function run(config: string, flags: { goal?: string; resume?: string }): Promise<void> {
  const { goal, resume } = flags;
  if (goal === undefined && resume === undefined) {
    throw new Error('Give --goal TEXT to start a run, or --resume RUN_ID to go on with one.');
  }
  const result = await withAgentAtWork(config, (agent) =>
    untilStopped(async (signal) => {
      const ended = await (resume === undefined
        ? agent.goals.run(goal ?? '', signal)
        : agent.goals.resume(resume, signal));
      await agent.sendAlerts(signal);
      return ended;
    }),
  );
  printJson(result);
  if (result.status === 'completed' || result.status === 'waiting') return;
  printError(whyUnfinished(result));
  process.exitCode ??= EXIT.error;
}

function whyUnfinished({ run_id: id, status, result, suspension }: RunResult): string {
  const said = [result?.reason, result?.error].filter((part) => typeof part === 'string');
  if (status === 'failed') return `The run failed: ${said.join(': ')}`;
  return `${suspension?.message ?? `${said.join(': ') || 'It was stopped'}.`} Go on with --resume ${id}`;
}

function addMessageCommand(
  parent: Command,
  description: string,
  send: (agent: Agent, runId: string, message: string) => ReturnType<Agent['operator']['message']>,
): void {
  agentCommand(parent, 'message')
    .description(description)
    .argument('<run-id>')
    .argument('<message>')
    .addHelpText(
      'after',
      examples([`${parent.name()} message wren RUN_ID "Portland, Oregon"`, description]),
    )
    .action(
      agentAction(async (agent, runId: string, message: string) => {
        const event = await send(agent, runId, message);
        const { run_seq: sequence, kind, source, payload, time } = event;
        printJson({ run_id: runId, sequence, kind, source, payload, created_at: time });
      }),
    );
}
