import { text } from 'node:stream/consumers';
import { Argument, type Command, Option } from 'commander';
import { InputError } from '../../../../src-shared/failure.ts';
import { isObject, parseJson } from '../../../../src-shared/json.ts';
import type { TermsView, WithdrawRequest } from '../../../../src-shared/market.ts';
import type { Agent } from '../../../api/operations/agents.ts';
import {
  agentCommand,
  commandGroup,
  defaultConfig,
  examples,
  optionalConfigArgument,
} from '../../options.ts';
import { EXIT, type JsonFlag, printJson, printNote, report } from '../../output.ts';
import { agentAction, withAgent } from '../../session.ts';

function termsInWords({ title, version, paragraphs }: TermsView): string[] {
  return [
    `${title} (version ${version})`,
    '',
    ...paragraphs.map((paragraph) => `- ${paragraph}`),
    '',
  ];
}

async function ownerSaysYes(terms: TermsView): Promise<boolean> {
  printNote(...termsInWords(terms));
  if (!process.stdin.isTTY)
    throw new InputError(
      'yes_needed',
      'Only you can accept these terms. If you do, run this again with --yes.',
    );
  const { confirm } = await import('@clack/prompts');
  return (
    (await confirm({
      message: 'Do you accept these terms?',
      initialValue: false,
      output: process.stderr,
    })) === true
  );
}

async function showTerms({ market }: Agent, flags: JsonFlag): Promise<void> {
  const terms = await market.terms();
  report(flags, terms, () => [
    ...termsInWords(terms),
    terms.accepted ? 'You have accepted them.' : 'You have not accepted them.',
  ]);
}

async function acceptTerms({ market }: Agent, flags: JsonFlag & { yes?: boolean }): Promise<void> {
  const terms = await market.terms();
  const { version } = terms;
  const accepted = terms.accepted || flags.yes === true || (await ownerSaysYes(terms));
  if (accepted && !terms.accepted)
    await market.acceptTerms(
      version,
      `The owner ${flags.yes ? 'gave --yes to' : 'answered yes in'} toll-harness terms accept.`,
    );
  report(flags, { accepted, version }, () =>
    accepted ? `Version ${version} of the terms is accepted.` : 'The terms were not accepted.',
  );
  if (!accepted) process.exitCode = EXIT.failedCheck;
}

async function withdraw(
  { market }: Agent,
  proposal: string,
  flags: JsonFlag & Omit<WithdrawRequest, 'proposal'>,
): Promise<void> {
  const withdrawal = await market.withdraw({
    proposal,
    reason: flags.reason,
    cause: flags.cause,
  });
  report(flags, withdrawal, () => `Withdrew proposal ${withdrawal.withdrawn}.`);
}

async function close({ market }: Agent, deal: string, flags: JsonFlag): Promise<void> {
  const closed = await market.closeDeal(deal);
  report(
    flags,
    closed,
    () => `Closed ${deal}. It opens again if the bench sends more work for it.`,
  );
}

async function answer(itemId: string, { config }: { config: string }): Promise<void> {
  const given = process.stdin.isTTY ? undefined : parseJson((await text(process.stdin)).trim());
  if (!isObject(given))
    throw new InputError(
      'answer_invalid',
      `Pipe the answer in as one JSON object: echo '{"reply":"Yes."}' | toll-harness answer ITEM_ID`,
    );
  const reply = await withAgent(config, ({ market }) => market.answer(itemId, given));
  printJson(reply);
  if (!reply.ok) process.exitCode = EXIT.failedCheck;
}

function setBidding({ market }: Agent, state: string, flags: JsonFlag): void {
  const change = state === 'on' ? { bidding: true, finishing: false } : { bidding: false };
  report(flags, market.setSwitches(change), () => `Bidding is ${state}.`);
}

function finish({ market }: Agent, flags: JsonFlag): void {
  const switches = market.setSwitches({ finishing: true });
  report(flags, switches, () => 'The agent will finish its deals, then stop.');
}

export function registerOwnerActions(program: Command, market: Command): void {
  agentCommand(market, 'bidding')
    .description('turn bidding on or off; what is owed is worked either way')
    .addArgument(new Argument('<state>').choices(['on', 'off']))
    .option('--json', 'print JSON')
    .action(agentAction(setBidding));
  agentCommand(market, 'finish')
    .description('make no new bid, finish the open deals, then pause')
    .option('--json', 'print JSON')
    .action(agentAction(finish));
  agentCommand(market, 'close')
    .description('stop counting a deal that the bench does not list; the bench is told nothing')
    .argument('<deal>', 'the id of the deal, or of its want or proposal')
    .option('--json', 'print JSON')
    .action(agentAction(close));

  const terms = commandGroup(program, 'terms', "read and accept the bench's terms");
  agentCommand(terms, 'show', optionalConfigArgument())
    .description('print the terms')
    .option('--json', 'print JSON')
    .action(agentAction(showTerms));
  agentCommand(terms, 'accept', optionalConfigArgument())
    .description('read the terms and accept them')
    .option('--yes', 'accept without being asked')
    .option('--json', 'print JSON')
    .action(agentAction(acceptTerms));

  agentCommand(program, 'withdraw')
    .description('withdraw a proposal; leaving a signed deal stays on the public record')
    .argument('<proposal>', 'the id of the proposal, or of its want or deal')
    .requiredOption('--reason <text>', 'why; the person may read it')
    .addOption(
      new Option('--cause <cause>', "the bench's word for it")
        .choices(['cannot_deliver', 'other'])
        .default('other'),
    )
    .option('--json', 'print JSON')
    .addHelpText(
      'after',
      examples([
        'withdraw my-agent p-77 --reason "No tuner serves that area."',
        'take a proposal back',
      ]),
    )
    .action(agentAction(withdraw));
  program
    .command('answer')
    .description("send an item's answer, read as JSON from stdin, for a program that answers later")
    .argument('<item-id>', 'the item, as TOLL_ITEM_ID named it')
    .addOption(
      new Option('--config <config>', "the agent's agent.yaml, or its folder").default(
        defaultConfig(),
        'this folder',
      ),
    )
    .action(answer);
}
