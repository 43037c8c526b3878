import { Argument, InvalidArgumentError, type Command } from 'commander';

const CONFIG_HELP = "the agent's agent.yaml, or its folder";

/** A subcommand whose first argument names the agent. */
export function agentCommand(parent: Command, name: string, config?: Argument): Command {
  return parent.command(name).addArgument(config ?? new Argument('<config>', CONFIG_HELP));
}

/** For commands that may be run inside the agent's folder, or by the agent's own program. */
export function optionalConfigArgument(): Argument {
  return new Argument('[config]', CONFIG_HELP).default(defaultConfig(), 'this folder');
}

export function defaultConfig(): string {
  return process.env.TOLL_AGENT_CONFIG || '.';
}

/** A parser for an option that takes a number. */
export function numberBetween(least: number, most = Infinity): (typed: string) => number {
  return (typed) => {
    const value = typed.trim() === '' ? NaN : Number(typed);
    if (Number.isFinite(value) && value >= least && value <= most) return value;
    const range = most === Infinity ? `of ${least} or more` : `from ${least} to ${most}`;
    throw new InvalidArgumentError(`Give a number ${range}.`);
  };
}

/** The command that holds subcommands, such as `market`, which several files add to. */
export function commandGroup(parent: Command, name: string, description: string): Command {
  const existing = parent.commands.find((command) => command.name() === name);
  return existing ?? parent.command(name).description(description);
}

/** Help text for `addHelpText('after', …)`. */
export function examples(...rows: [commandLine: string, purpose: string][]): string {
  const lines = rows.map(([line, purpose]) => `  # ${purpose}\n  toll-harness ${line}`);
  return `\nExamples:\n${lines.join('\n')}`;
}
