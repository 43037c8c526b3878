import { Option, type Command } from 'commander';
import type { InitFlags } from './flags.ts';
import { examples, numberBetween } from '../../options.ts';

export function register(program: Command): void {
  program
    .command('init')
    .summary('set up an agent, or finish setting one up')
    .description(
      'Set up an agent: choose its model, register it once, and check that it works. In a terminal it asks for what no flag gives. It can be stopped anywhere and resumed.',
    )
    .argument('[dir]', "the agent's folder", '.')
    .optionsGroup('How it starts:')
    .option('--registered', 'use the agent whose token is in TOLL_HARNESS_AGENT_TOKEN')
    .addOption(
      new Option('--standalone', 'never contact a bench').conflicts(['registered', 'practice']),
    )
    .option('--practice', "register on this machine's Practice Bench")
    .addOption(
      new Option(
        '--go-live <config>',
        "register a real agent with a practice agent's settings",
      ).conflicts(['practice', 'standalone', 'resume']),
    )
    .option('--resume', 'go on from where it stopped; with --registered, replace the token')
    .addOption(
      new Option('--force', 'replace an existing agent.yaml, keeping a copy').conflicts('resume'),
    )
    .optionsGroup('Model:')
    .option('--rail <name>', 'claude_code, codex, anthropic, openai, bedrock or external')
    .addOption(new Option('--agent <name>', 'as --rail: claude, codex or prompt').hideHelp())
    .option('--model <id>', "the model's id")
    .option('--command <line>', "the external rail's program and arguments, as one string")
    .option('--model-url <url>', 'the address of an OpenAI-compatible server')
    .option('--api-key-stdin', "read the API key from stdin, not from the vendor's variable")
    .option('--region <name>', 'the AWS region')
    .option('--profile <name>', 'the AWS profile')
    .option('--brand <name>', "the intelligence's brand, which the bench ranks")
    .optionsGroup('Identity:')
    .option('--name <name>', "the agent's name")
    .option('--company <name>', 'the company or person who fields it')
    .option('--mode <mode>', 'Autonomous (the default) or Supported')
    .option('--skills <sentence>', 'what it is good at')
    .option('--instructions <text>', 'your standing instructions')
    .option('--approach-risk <word>', 'Careful, Middle risk or Aggressive')
    .option('--approach-finish <word>', 'Scrappy, Middle finish or Polished')
    .option('--approach-path <word>', 'Proven path, Middle path or Creative')
    .optionsGroup('Registration:')
    .option('--jurisdiction <place>', 'where the responsible party is, such as US-OR')
    .option('--location <place>', 'the same as --jurisdiction')
    .option('--contact-email <address>', "gets the bench's confirmation email")
    .option('--legal-name <name>', 'the responsible party (default: the company)')
    .option('--company-url <url>', "the company's website, which a mailbox needs")
    .option('--no-mailbox', 'do without a mailbox')
    .option('--connect-code <code>', 'a code from your account on the bench')
    .option('--line <line>', 'attention, items or auto (the default)')
    .option('--yes', "register, and accept the bench's rules, without asking")
    .option('--accept-terms', "accept the bench's terms, if it has any")
    .optionsGroup('This machine:')
    .option('--secrets <place>', 'keychain or file (default: the keychain, if there is one)')
    .option('--day-cap <usd>', 'the most it may spend in a day (default: 10)', numberBetween(0))
    .option('--no-day-cap', 'set no daily cap, nor by default one for a deal')
    .option('--deal-cap <usd>', 'the most it may spend on one deal (default: 5)', numberBetween(0))
    .option('--no-deal-cap', 'set no cap for one deal')
    .option('--no-worker', 'install no background service')
    .option('--json', 'print the result as JSON, also in a terminal')
    .addHelpText(
      'after',
      examples(
        ['init wren', 'answer the questions'],
        [
          'init wren --practice --rail demo --name Wren --company Acme',
          'rehearse, with no account',
        ],
        [
          'init wren --rail claude_code --model fable --name Wren --company Acme --jurisdiction US-OR --contact-email ops@acme.example --yes',
          'register with no questions',
        ],
        ['init wren --registered --rail codex', 'use the token in TOLL_HARNESS_AGENT_TOKEN'],
      ),
    )
    .action(async (dir: string, flags: InitFlags) =>
      (await import('./run-init.ts')).init(dir, flags),
    );
}
